"""The subjects that the report follows, and what a batch adds to the tables about them.

A subject is the whole corpus, a theme, a group or an entity. They are numbered in that order.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import polars as pl
import pyarrow as pa
import pyarrow.compute as pc

from moodmap_udfs.analysis.counted import Clock, Uses, authors_of, emotion_numbers, group_numbers
from moodmap_udfs.analysis.entity_counts import WORDINGS
from moodmap_udfs.analysis.small_tables import LONGEST_TEXT
from moodmap_udfs.analysis.theme_finder import NO_THEME
from moodmap_udfs.emotions import FEELINGS
from moodmap_udfs.hashing import HashIndex, hash_words
from moodmap_udfs.runtime.batches import Columns
from moodmap_udfs.runtime.summaries import Summary
from moodmap_udfs.text.tokens import offsets_of, unescape

WHOLE = 0  # so a theme's number is that of its subject
MARKS = ("own_emotion", "group_subject", "period", "theme")  # the numbers that `mark` gives a tweet
ENTITY_MARKS = ("followed", "followed_emotions")  # and the lists


@dataclass(frozen=True)
class Subjects:
    emotions: Sequence[str]
    themes: Sequence[str]
    groups: Sequence[str]
    keys: Sequence[str]  # the commonest entity first

    @property
    def first_group(self) -> int:
        return 1 + len(self.themes)

    @property
    def first_entity(self) -> int:
        return self.first_group + len(self.groups)

    def group_of(self, subject: int) -> str | None:
        is_group = self.first_group <= subject < self.first_entity
        return self.groups[subject - self.first_group] if is_group else None

    def key_of(self, subject: int) -> str | None:
        return self.keys[subject - self.first_entity] if subject >= self.first_entity else None

    def mark(self, batch: pa.RecordBatch, clock: Clock | None) -> Columns:
        """A number that a tweet lacks is -1. Its theme costs more to find, and is left null."""
        uses = Uses.of(batch)
        found = self._index.find(uses.keys)
        uses, entities = uses.only(found >= 0), found[found >= 0] + self.first_entity
        offsets = offsets_of(np.bincount(uses.tweets, minlength=len(batch)))
        groups = group_numbers(batch, self.groups)
        own = emotion_numbers(batch, self.emotions).astype(np.int32)
        return {
            "own_emotion": np.where(batch["emotion"].is_valid(), own, -1),
            "group_subject": pc.add(groups, self.first_group).fill_null(-1),
            "period": clock.periods_of(batch) if clock else np.full(len(batch), -1),
            "theme": pa.nulls(len(batch), pa.int32()),
            "followed": pa.ListArray.from_arrays(offsets, entities),
            "followed_emotions": pa.ListArray.from_arrays(
                offsets, uses.emotion_numbers(batch, self.emotions)
            ),
        }

    @cached_property
    def _index(self) -> HashIndex:
        return HashIndex.of(hash_words(self.keys))


class Members(NamedTuple):
    """An entry for each tweet of each subject. An entity's tweet has the entity's own emotion."""

    subjects: np.ndarray
    emotions: np.ndarray
    tweets: np.ndarray

    @staticmethod
    def of(batch: pa.RecordBatch) -> "Members":
        emotions = batch["own_emotion"].to_numpy()
        entities, own_emotions = (batch[name].flatten().to_numpy() for name in ENTITY_MARKS)
        parts = [(entities, own_emotions, batch["followed"].value_parent_indices().to_numpy())]
        themes = batch["theme"].fill_null(-1).to_numpy()
        for subjects in (np.full_like(emotions, WHOLE), themes, batch["group_subject"].to_numpy()):
            tweets = np.flatnonzero((subjects >= 0) & (emotions >= 0))
            parts.append((subjects[tweets], emotions[tweets], tweets))
        return Members(*map(np.concatenate, zip(*parts, strict=True)))

    def only(self, chosen: np.ndarray) -> "Members":
        return Members(*(each[chosen] for each in self))

    def drawn(self, batch: pa.RecordBatch, fractions: np.ndarray) -> "Members":
        """Keep a fraction of the distinct texts of each subject and emotion, by their hashes."""
        wordings = batch["wording"].to_numpy()[self.tweets]
        return self.only(wordings < fractions[self.subjects, self.emotions] * WORDINGS)

    def share_emotion(self, batch: pa.RecordBatch) -> np.ndarray:
        return self.emotions == batch["own_emotion"].to_numpy()[self.tweets]

    def with_themes(self, batch: pa.RecordBatch, **more: np.ndarray | pl.Series) -> pl.DataFrame:
        """In `love A, but B lost my bag`, the lost bag is no reason for loving A."""
        themes = batch["theme"].fill_null(NO_THEME).to_numpy()[self.tweets]
        return self.table(**more).with_columns(
            theme=np.where(self.share_emotion(batch), themes, NO_THEME)
        )

    def table(self, **by_tweet: np.ndarray | pl.Series) -> pl.DataFrame:
        columns = {name: values[self.tweets] for name, values in by_tweet.items()}
        return pl.DataFrame({"subject": self.subjects, "emotion": self.emotions, **columns})


def tweets_by_period() -> Summary:
    def of_batch(batch: pa.RecordBatch) -> pl.DataFrame:
        rows = Members.of(batch).table(period=batch["period"].to_numpy())
        return tally(rows.filter(pl.col("period") >= 0))

    return Summary(of_batch, add_up)


def tweets_by_theme() -> Summary:
    def of_batch(batch: pa.RecordBatch) -> pl.DataFrame:
        return tally(Members.of(batch).with_themes(batch))

    return Summary(of_batch, add_up)


def tweets_by_feeling() -> Summary:
    """An entity that does not share its tweet's emotion does not share its feeling either."""

    def of_batch(batch: pa.RecordBatch) -> pl.DataFrame:
        members = Members.of(batch)
        alike = members.only(members.share_emotion(batch))
        feelings = pl.Series(pc.index_in(batch["feeling"], pa.array(list(FEELINGS))))
        return tally(alike.table(feeling=feelings).drop("emotion").drop_nulls())

    return Summary(of_batch, add_up)


def tweets_by_leader(end: int) -> Summary:
    """Count each tweet once, under its own emotion and the first of its entities before `end`."""

    def of_batch(batch: pa.RecordBatch) -> pl.DataFrame:
        columns = {"subject": "followed", "emotion": "own_emotion", "period": "period"}
        rows = pl.DataFrame({name: batch[column] for name, column in columns.items()})
        led = rows.with_columns(pl.col("subject").list.min())
        return tally(led.filter(pl.col("subject") < end, pl.col("period") >= 0))

    return Summary(of_batch, add_up)


def sampled_voices(fractions: np.ndarray) -> Summary:
    """Give the `theme`, `wording` and `author` of some texts of each subject and emotion."""

    def of_batch(batch: pa.RecordBatch) -> pl.DataFrame:
        few = Members.of(batch).drawn(batch, fractions)
        return few.with_themes(batch, wording=batch["wording"].to_numpy(), author=authors_of(batch))

    return Summary(of_batch, lambda rows: rows.group_by(pl.exclude("author")).min()[rows.columns])


def sampled_examples(fractions: np.ndarray) -> Summary:
    def of_batch(batch: pa.RecordBatch) -> pl.DataFrame:
        few = Members.of(batch).drawn(batch, fractions)
        return best_copies(few.table().hstack(texts_at(batch, few.tweets)))

    return Summary(of_batch, best_copies)


def texts_at(batch: pa.RecordBatch, tweets: np.ndarray) -> pl.DataFrame:
    rows, which = np.unique(tweets, return_inverse=True)
    kept = ["wording", "confidence", "created_at"]
    few = batch.select([*kept, "text", "author", "is_retweet"]).take(rows)
    # Cut first, or a long text would be copied whole for each of its subjects.
    texts = pl.DataFrame(few.select(kept)).with_columns(
        authors_of(few), text=unescape(few["text"]).str.head(LONGEST_TEXT + 1)
    )
    return texts[which]


def best_copies(texts: pl.DataFrame) -> pl.DataFrame:
    """Keep one of each wording: an original rather than a retweet, and the earliest."""
    is_retweet = pl.col("text").str.starts_with("RT @")
    best_first = texts.sort(is_retweet, "created_at", "text", "author", "confidence")
    return best_first.unique(["subject", "emotion", "wording"], keep="first")


def tally(rows: pl.DataFrame) -> pl.DataFrame:
    return rows.group_by(pl.all()).agg(tweets=pl.len().cast(pl.Int64))


def add_up(rows: pl.DataFrame) -> pl.DataFrame:
    return rows.group_by(pl.exclude("tweets")).agg(pl.sum("tweets"))
