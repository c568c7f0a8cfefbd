"""Annotated tweets as the analysis counts them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import polars as pl
import pyarrow as pa
import pyarrow.compute as pc

from moodmap_udfs.hashing import hash_words
from moodmap_udfs.kernels.hashes import find_first_uses
from moodmap_udfs.runtime.batches import Batches
from moodmap_udfs.text.tokens import offsets_of

NO_GROUP = "(none)"
# The analysis reads each field of `entities` as a list of its own, and only where it is needed.
ENTITY_LISTS = {
    "keys": "key",
    "spellings": "text",
    "types": "type",
    "names": "listed_as",
    "sides": "towards",
    "own_emotions": "emotion",
}


def with_emotions(batches: Batches) -> Batches:
    for batch in batches:
        yield batch.filter(batch["emotion"].is_valid()) if batch["emotion"].null_count else batch


def emotion_numbers(batch: pa.RecordBatch, emotions: Sequence[str]) -> np.ndarray:
    numbers = pc.index_in(batch["emotion"], pa.array(emotions, pa.string()))
    return numbers.fill_null(0).to_numpy().astype(np.uint16)


def authors_of(batch: pa.RecordBatch) -> pl.Series:
    """Hash the authors. A text is credited to its least, who is no retweeter if it has another."""
    names = batch["author"]
    if names.null_count == len(names):
        return pl.Series("author", pa.nulls(len(names), pa.int64()))
    is_retweet = batch["is_retweet"].fill_null(False).to_numpy(zero_copy_only=False)
    hashes = (hash_words(names) >> np.uint64(2)).view(np.int64)
    hashes[is_retweet] += 1 << 62
    is_unknown = pc.binary_length(names).fill_null(0).to_numpy() == 0
    return pl.Series("author", pa.array(hashes, mask=is_unknown))


def groups_of(batch: pa.RecordBatch) -> pa.Array:
    groups = pc.ascii_trim(batch["group"], " ").fill_null("")
    return pc.if_else(pc.equal(groups, ""), NO_GROUP, groups)


def group_numbers(batch: pa.RecordBatch, groups: Sequence[str]) -> pa.Array:
    """Give each tweet its place among some `groups`, or null."""
    return pc.index_in(groups_of(batch), pa.array(groups, pa.string()))


class Uses(NamedTuple):
    """The first use of each key in each tweet that has an emotion."""

    places: np.ndarray  # in any of the batch's ENTITY_LISTS, once that is flattened
    tweets: np.ndarray
    keys: np.ndarray  # hashes

    @staticmethod
    def of(batch: pa.RecordBatch) -> "Uses":
        hashes = hash_words(batch["keys"].flatten())
        places, tweets = find_first_uses(hashes, offsets_of(entities_in(batch)))
        is_counted = np.asarray(batch["emotion"].is_valid())[tweets]
        return Uses(places[is_counted], tweets[is_counted], hashes[places[is_counted]])

    def only(self, chosen: np.ndarray) -> "Uses":
        return Uses(*(each[chosen] for each in self))

    def values(self, batch: pa.RecordBatch, name: str) -> pa.Array:
        return batch[name].flatten().take(self.places)

    def numbers(self, batch: pa.RecordBatch, name: str, choices: Sequence[str]) -> np.ndarray:
        """Give the place of each use's value among some `choices`, or -1."""
        found = pc.index_in(batch[name].flatten(), pa.array(choices, pa.string()))
        return found.fill_null(-1).to_numpy()[self.places]

    def emotion_numbers(self, batch: pa.RecordBatch, emotions: Sequence[str]) -> np.ndarray:
        """A use that has no emotion of its own is counted under its tweet's."""
        own = self.numbers(batch, "own_emotions", emotions)
        if own.min(initial=0) < 0:
            own = np.where(own < 0, emotion_numbers(batch, emotions)[self.tweets], own)
        return own.astype(np.uint16)


def entities_in(batch: pa.RecordBatch) -> np.ndarray:
    return batch["keys"].value_lengths().fill_null(0).to_numpy()


def as_entity_lists(batch: pa.RecordBatch, values: pa.Array) -> pa.Array:
    """Take a value for each entity of the batch."""
    return pa.ListArray.from_arrays(offsets_of(entities_in(batch)), values)


@dataclass(frozen=True)
class Clock:
    """Gives each tweet its period. `starts` are by the clocks of `zone`, and end with the end."""

    zone: str
    starts: np.ndarray

    def periods_of(self, batch: pa.RecordBatch) -> np.ndarray:
        """A tweet that is in none gets -1."""
        times = pl.Series(batch["created_at"]).dt.convert_time_zone(self.zone)
        local = times.dt.replace_time_zone(None).to_numpy()
        periods = np.searchsorted(self.starts, local, side="right") - 1
        return np.where(periods < len(self.starts) - 1, periods, -1)
