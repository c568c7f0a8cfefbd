"""Annotated tweets as the analysis counts them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl
import pyarrow as pa
import pyarrow.compute as pc

from moodmap_udfs.hashing import hash_words
from moodmap_udfs.kernels.hashes import find_first_uses
from moodmap_udfs.runtime.batches import Batches
from moodmap_udfs.text.tokens import offsets_of

NO_GROUP = "(none)"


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


def first_uses(
    batch: pa.RecordBatch, lists: pa.ListArray, hashes: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Find the first use of each key in each tweet that has an emotion.

    Give their places in the `lists`, and their tweets.
    """
    sizes = lists.value_lengths().fill_null(0).to_numpy()
    places, tweets = find_first_uses(hashes, offsets_of(sizes))
    is_counted = batch["emotion"].is_valid().to_numpy(zero_copy_only=False)[tweets]
    return places[is_counted], tweets[is_counted]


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
