"""The English tweets that the teacher labels for its students."""

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import polars as pl
import pyarrow as pa
import torch

from corpora import RELEASED_TAGGER, Corpora
from corpora.negations import negated_pairs
from corpora.shape import SEED
from moodmap.console import track
from moodmap.entities.tagger_folders import load_tagger
from moodmap.entities.training.tagged_tweets import tags_by
from moodmap_udfs.model import softmax
from moodmap_udfs.scorers.multitask import Multitask

# How many `accurate` learns from, and how many the smaller students do.
_BY_SOURCE = {
    "keyword-2019": (26_000, 60_000),
    "sentiment140": (8_000, 40_000),
    "keyword-emoji": (6_000, 18_000),
    "tweeteval-emoji": (7_000, 16_000),
    "av-2016": (3_000, 10_000),
    "crisislex": (9_000, 16_000),
    "india-2019": (4_000, 6_000),
    "stocknet": (1_000, 3_000),
}
_BY_CORPUS = {
    "semeval": (40_000, 46_000),
    "goemotions": (16_000, 28_000),
    "crowdflower": (3_000, 12_000),
    "hashtagged": (8_000, 16_000),
    "query_tagged": (6_000, 30_000),
    "targeted": (15_000, 21_000),
}
_NEGATED = (6_000, 40_000)
_TWEETS_A_SHARD = 10_000
_TEACHERS_SAY = 0.7  # on tags, beside the released tagger, which makes other mistakes


def choose_pool(corpora: Corpora) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Give the tweets that every student learns from, and those that `accurate` is spared."""
    unlabelled, is_kept = corpora.train("unlabelled"), pl.col("source") != "sentfin"
    negated = negated_pairs(unlabelled.filter(source="sentiment140").tail(55_000))
    parts = [
        *((corpora.train(name).filter(is_kept), sizes) for name, sizes in _BY_CORPUS.items()),
        *((unlabelled.filter(source=name), sizes) for name, sizes in _BY_SOURCE.items()),
        (negated.sample(fraction=1, shuffle=True, seed=SEED), _NEGATED),
    ]
    tweets = pl.concat(
        part.head(most).with_columns(is_first=pl.int_range(pl.len()) < first)
        for part, (first, most) in parts
    ).unique("text", keep="first", maintain_order=True)
    tweets = tweets[np.random.default_rng(SEED).permutation(len(tweets))]
    first, rest = (tweets.filter(is_first=each).drop("is_first") for each in (True, False))
    return first, rest


def label_in_shards(teacher: Multitask, corpora: Corpora, tweets: pl.DataFrame, stem: Path) -> None:
    """Write each shard that is not yet written."""
    for number, shard in track(list(enumerate(tweets.iter_slices(_TWEETS_A_SHARD))), "Labelling"):
        if not (path := Path(f"{stem}-{number:02}.parquet")).exists():
            labelled = with_teacher_logits(teacher, corpora, shard)
            labelled.write_parquet(draft := path.with_suffix(".new"))
            draft.replace(path)


def with_teacher_logits(teacher: Multitask, corpora: Corpora, tweets: pl.DataFrame) -> pl.DataFrame:
    """Add `teacher_scores`, and for each word `teacher_tags` and `teacher_towards`."""
    tagger = load_tagger(RELEASED_TAGGER)

    def label(some: pl.DataFrame) -> pl.DataFrame:
        seen = corpora.read(some)
        found, offsets = teacher.encode(seen), seen.whole_words.norms.offsets
        second_opinion = tags_by(tagger, seen.whole_words)
        blend = _TEACHERS_SAY * softmax(found.tags) + (1 - _TEACHERS_SAY) * second_opinion
        tags = np.log(blend + 1e-9, dtype=np.float32)
        by_word = {
            f"teacher_{name}": pl.Series(
                pa.ListArray.from_arrays(offsets, pl.Series(logits).to_arrow())
            )
            for name, logits in (("tags", tags), ("towards", found.towards))
        }
        return some.with_columns(teacher_scores=found.scores, **by_word)

    cores = torch.get_num_threads()
    with ThreadPoolExecutor(cores) as threads:
        return pl.concat(threads.map(label, tweets.iter_slices(-(-len(tweets) // cores))))
