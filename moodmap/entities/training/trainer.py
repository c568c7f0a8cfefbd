"""Train a tagger in steps that each leave their result in a work folder."""

import tempfile
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from pathlib import Path

import numpy as np
import polars as pl

from moodmap.console import console, track
from moodmap.entities.training.folds import hold_out, with_copy_keys
from moodmap.entities.training.scores import Scorer
from moodmap.entities.training.student import distil
from moodmap.entities.training.tagged_tweets import (
    TaggedTweets,
    as_tagged,
    pack_probabilities,
    tags_by,
    unpack_probabilities,
)
from moodmap.entities.training.teacher import Teacher, tune_teacher
from moodmap.entities.training.word_vectors import WordVectors
from moodmap.errors import InputError
from moodmap.neural.encoder_options import EncoderOptions
from moodmap.options import TaggerOptions
from moodmap.storage.paths import to_json
from moodmap_udfs.entities.tagger import Tagger
from moodmap_udfs.runtime.model_files import digest_of
from moodmap_udfs.text.tokens import split
from moodmap_udfs.text.words import words_of

_TWEETS_A_PART = 4000
# The teacher's first round is drawn at random; each later one is what the student most doubts.
_ROUNDS = (0.25, 0.6, 1)
GOLD_TIMES, _SURE_TIMES = 4, 0.4  # how often an epoch shows such a tweet
_TAGGED = {"text": pl.String, "probabilities": pl.Binary}


@dataclass
class TaggerTrainer:
    gold: pl.DataFrame
    options: TaggerOptions
    work: Path

    def __post_init__(self) -> None:
        given = self.options
        counts = (given.frozen_layers, given.teacher_tweets, given.seed)
        if min(given.teacher_epochs, given.teacher_rate, given.epochs) <= 0 or min(counts) < 0:
            raise InputError("Give epochs and a rate above zero, and no number below zero.")
        self.training, self.validation = hold_out(self.gold)
        if self.training.is_empty() or self.validation.is_empty():
            raise InputError(
                f"The CoNLL files hold {len(self.gold)} tweets, too few to both learn from and "
                "hold out. Give more, with an empty line after each."
            )
        self.tuning = EncoderOptions(
            model=self.options.teacher,
            epochs=self.options.teacher_epochs,
            batch_size=24,
            learning_rate=self.options.teacher_rate,
            frozen_layers=self.options.frozen_layers,
        )
        identity = {
            "tweets": self.training.write_json().encode(),
            "options": to_json([self.tuning.model_dump(), self.options.seed]),
        }
        self.folder = self.work / digest_of(identity)
        # Loaded now, so that a wrong name fails before the teacher is tuned.
        self._pretrained = WordVectors([given.teacher, *given.word_vectors])

    def train(self, texts: pl.Series) -> Tagger:
        """Learn from the gold tweets, and from the teacher's tags of untagged `texts`."""
        pool = with_copy_keys(texts.to_frame("text")).unique(
            "dedup_key", keep="first", maintain_order=True
        )
        pool = pool.join(self.gold_groups, on="prefix_group", how="anti", maintain_order="left")
        pool = pool.sample(fraction=1, shuffle=True, seed=self.options.seed)
        tagged = [self._gold_tweets().with_columns(times=pl.lit(float(GOLD_TIMES)))]
        taught = self._teach_in_rounds(pool, tagged[0])
        tagged.append(taught.with_columns(times=1.0))
        rest = pool.join(taught, on="text", how="anti", maintain_order="left")
        if len(rest):
            sure = _tagged_by(self._distil(tagged, epochs=2), rest)
            tagged.append(sure.select(*_TAGGED, times=_SURE_TIMES))
        tagger = self._distil(tagged, self.options.epochs)
        tweets = {
            "gold": len(self.training),
            "tagged_by_teacher": len(taught),
            "tagged_by_student": len(rest),
            "validation": len(self.validation),
        }
        return self._validated(tagger, tweets)

    @cached_property
    def teacher_folder(self) -> Path:
        folder = self.folder / "teacher"
        if not folder.exists():
            console.print(f"Tuning {self.options.teacher} on {len(self.training):,} tweets")
            self.folder.mkdir(parents=True, exist_ok=True)
            with tempfile.TemporaryDirectory(dir=self.folder) as scratch:
                tune_teacher(self.training, self.tuning, self.options.seed, Path(scratch, "tuned"))
                Path(scratch, "tuned").rename(folder)
        return folder

    @property
    def gold_groups(self) -> pl.DataFrame:
        return pl.concat([self.training, self.validation]).select("prefix_group")

    def _teach_in_rounds(self, pool: pl.DataFrame, gold: pl.DataFrame) -> pl.DataFrame:
        for share in _ROUNDS:
            taught = self._stored().join(pool, on="text", how="semi", maintain_order="left")
            rest = pool.join(taught, on="text", how="anti", maintain_order="left")
            wanted = round(share * self.options.teacher_tweets) - len(taught)
            if share != _ROUNDS[0] and 0 < wanted < len(rest):
                student = self._distil([gold, taught.with_columns(times=1.0)], epochs=2)
                # Tweets that begin alike would all be doubted, and teach the same.
                doubt = pl.col("doubt") / pl.col("doubt").rank("ordinal", descending=True).over(
                    "prefix_group"
                )
                rest = _tagged_by(student, rest).sort(doubt, descending=True, maintain_order=True)
            self._taught(rest.head(max(wanted, 0)))
        return self._stored().join(pool, on="text", how="semi", maintain_order="left")

    def _gold_tweets(self) -> pl.DataFrame:
        return as_tagged(self.training, unpack_probabilities(self._taught(self.training)) / 255)

    def _taught(self, tweets: pl.DataFrame) -> pl.Series:
        """Return the teacher's packed probabilities, asking it only for those not stored yet."""
        texts = tweets.select("text")
        new = texts.unique(maintain_order=True).join(
            self._stored(), on="text", how="anti", maintain_order="left"
        )
        parts = list(new.iter_slices(_TWEETS_A_PART))
        for part in track(parts, f"The teacher tags {len(new):,} tweets"):
            words = words_of(split(part["text"].to_arrow()))
            tagged = part.with_columns(
                probabilities=pack_probabilities(self._teacher.probabilities(words), words.norms)
            )
            name = self.folder / f"tags-{len(list(self.folder.glob('tags-*.parquet'))):05}"
            tagged.write_parquet(name)
            name.rename(name.with_suffix(".parquet"))
        return texts.join(self._stored(), on="text", how="left", maintain_order="left")[
            "probabilities"
        ]

    def _stored(self) -> pl.DataFrame:
        files = sorted(self.folder.glob("tags-*.parquet"))
        # Versions up to 0.2 stored the column under another name.
        parts = (
            pl.read_parquet(f).rename({"chances": "probabilities"}, strict=False) for f in files
        )
        return pl.concat([pl.DataFrame(schema=_TAGGED), *parts])

    def _distil(self, tagged: list[pl.DataFrame], epochs: int) -> Tagger:
        return distil(
            TaggedTweets(pl.concat(tagged)), self._pretrained, epochs=epochs, seed=self.options.seed
        )

    def _validated(self, tagger: Tagger, tweets: dict[str, int]) -> Tagger:
        scorer = Scorer(self.validation)
        least, scores = scorer.tuned(*tagger.probabilities(scorer.words))
        taught = unpack_probabilities(self._taught(self.validation)) / 255
        metrics = {
            "tagger": scores,
            "teacher": scorer.tuned(np.arange(len(taught)), taught)[1],
            "tweets": tweets,
            "options": asdict(self.options),
        }
        return replace(tagger, least_chance=least, reports={"metrics.json": to_json(metrics)})

    @cached_property
    def _teacher(self) -> Teacher:
        return Teacher(self.teacher_folder)


def _tagged_by(student: Tagger, tweets: pl.DataFrame) -> pl.DataFrame:
    """Add the student's packed `probabilities`, and its `doubt` for each word of text."""
    parts = []
    for part in tweets.iter_slices(50_000):
        words = words_of(split(part["text"].to_arrow()))
        probabilities = tags_by(student, words)
        owners = np.repeat(np.arange(len(part)), words.norms.lengths)
        doubts = np.bincount(owners, 1 - probabilities.max(axis=1), len(part))
        parts.append(
            part.with_columns(
                probabilities=pack_probabilities(probabilities, words.norms),
                doubt=doubts / (words.norms.lengths + 8),
            )
        )
    return pl.concat(parts)
