"""Fine-tune RoBERTa on the labelled corpora, and have it label many more tweets."""

import numpy as np
import polars as pl
import torch

from corpora import Corpora
from corpora.shape import ANGRY, CALM, EXCITED, HAPPY, SAD, SEED, UNHAPPY
from moodmap.neural.encoder_options import EncoderOptions
from moodmap.neural.fine_tuning import fine_tune
from moodmap_udfs.runtime.model_files import Files
from moodmap_udfs.scorers.encoder import Encoder, readable_texts

_OPTIONS = EncoderOptions(epochs=1, batch_size=48, learning_rate=5e-5, frozen_layers=4)
_POOL_SIZE = 200_000
_POOL = {
    "keyword-2019": 55_000,
    "sentiment140": 36_000,
    "keyword-emoji": 14_000,
    "tweeteval-emoji": 16_000,
    "crisislex": 10_000,
    "india-2019": 4_000,
    "stocknet": 2_000,
}
_NEGATIONS = {
    r"(?i)\b(is|am|i'?m|it'?s|that'?s|you'?re|feeling) (?:so )?": "$1 not ",
    r"(?i)\b(was|are|were) (?:so )?": "${1}n't ",
    r"(?i)\b(i) (love|like|hate|feel|miss|want|enjoy|have)\b": "$1 don't $2",
    r"(?i)\b(good|great|happy|bad|fun|nice|cool|awesome|excited|sad|worried|impressed)\b": "not $1",
}


def targets(tweets: pl.DataFrame) -> tuple[torch.Tensor, torch.Tensor]:
    """Return the allowed quadrants (all, where unknown), and `neutral` (NaN where unknown)."""
    allowed = tweets["quadrants"].fill_null([1.0] * 4).list.to_array(4).to_numpy()
    neutral = tweets["neutral"].to_numpy()
    return torch.tensor(allowed, dtype=torch.float32), torch.tensor(neutral, dtype=torch.float32)


def label_loss(logits: torch.Tensor, allowed: torch.Tensor, neutral: torch.Tensor) -> torch.Tensor:
    """Loss a tweet, for four quadrant logits and one for Neutral. Unknowns cost nothing."""
    quadrant_loss = -(logits[:, :4].softmax(1) * allowed).sum(1).log()
    neutral_loss = torch.nn.functional.binary_cross_entropy_with_logits(
        logits[:, 4], neutral.nan_to_num(), reduction="none"
    )
    return quadrant_loss + neutral_loss * ~neutral.isnan()


def train_teacher(corpora: Corpora) -> Files:
    def take(tweets: pl.DataFrame, *quotas: tuple[list[float], int]) -> pl.DataFrame:
        return pl.concat(tweets.filter(pl.col("quadrants") == q).head(n) for q, n in quotas)

    calm = corpora.train("hashtagged").filter(pl.col("quadrants") == CALM)
    tweets = pl.concat(
        [
            take(corpora.train("semeval"), (HAPPY, 7000), (UNHAPPY, 7000)),
            corpora.train("semeval").filter(neutral=1).head(13000),
            take(corpora.train("hashtagged"), (EXCITED, 5000), (ANGRY, 4500), (SAD, 4500)),
            *[calm] * 3,
            take(corpora.train("cued"), (CALM, 2200), (SAD, 500)),
            take(corpora.train("query_tagged"), (EXCITED, 1000), (ANGRY, 1200), (SAD, 1000)),
            corpora.train("tweeteval"),
            take(corpora.train("crowdflower"), (HAPPY, 700), (SAD, 600), (ANGRY, 300)),
            corpora.train("crowdflower").filter(neutral=1).head(1600),
        ]
    )
    allowed, neutral = targets(tweets)
    return fine_tune(
        readable_texts(corpora.read(tweets)),
        lambda logits, rows: label_loss(logits, allowed[rows], neutral[rows]).mean(),
        outputs=5,
        options=_OPTIONS,
        seed=SEED,
    )


def teacher_logits(corpora: Corpora, teacher: Encoder, tweets: pl.DataFrame) -> pl.Series:
    return pl.Series("teacher", teacher.scores(corpora.read(tweets), batch_size=16))


def pool(corpora: Corpora) -> pl.DataFrame:
    """The tweets for the teacher to label: news, politics, chat, photos, and negations."""
    by_source = [
        corpora.train("unlabelled").filter(source=name).head(n) for name, n in _POOL.items()
    ]
    tweets = pl.concat(
        [
            *by_source,
            corpora.train("query_tagged").filter(pl.col("quadrants").is_null()).head(20_000),
            corpora.train("unlabelled").filter(source="av-2016").head(16_000),
            corpora.train("semeval").head(25_000),
            corpora.train("hashtagged").head(20_000),
            negated_pairs(corpora.train("unlabelled").filter(source="sentiment140").tail(55_000)),
        ]
    ).unique("text", keep="first", maintain_order=True)
    return tweets[np.random.default_rng(SEED).permutation(len(tweets))].head(_POOL_SIZE)


def negated_pairs(tweets: pl.DataFrame) -> pl.DataFrame:
    """Give short sentences as they are and negated, so that only the negation tells them apart."""
    sentence = pl.col("text").str.extract_all(r"[^.!?]+[.!?]*").list.first()
    plain = tweets.with_columns(sentence).filter(
        pl.col("text").str.len_chars() < 70, ~pl.col("text").str.contains(r"(?i)\bnot?\b|n'?t\b")
    )
    pairs = []
    for pattern, negation in _NEGATIONS.items():
        chosen = plain.filter(pl.col("text").str.contains(pattern))
        pairs += [chosen, chosen.with_columns(pl.col("text").str.replace(pattern, negation))]
    return pl.concat(pairs)
