"""Tell the rows that are tweets as they lie from those that the reader has to judge or change."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import reduce

import numpy as np
import polars as pl
import pyarrow as pa
import pyarrow.compute as pc

from moodmap_udfs.hashing import HashIndex, hash_words
from moodmap_udfs.ingest import MAX_TEXT_BYTES, MISSING, RETWEET_START
from moodmap_udfs.ingest.repairs import repair_column
from moodmap_udfs.ingest.time_formats import PLAUSIBLE_TIMES
from moodmap_udfs.runtime.batches import Batches, as_batch, regrouped
from moodmap_udfs.runtime.broadcast import Broadcast

# The reader may change an id such as `12.0` into another row's, so all of them have this key.
ODD_ID = 0


def id_keys(batch: pa.RecordBatch) -> pl.DataFrame:
    """Hash the ids. ODD_ID comes twice or not at all, so that it is among the repeated keys."""
    ids = batch["id"]
    is_odd = ids.null_count or pc.any(pc.ends_with(ids, ".0")).as_py()
    keys = np.full(2, ODD_ID) if is_odd or not _is_bare(ids).all() else hash_words(ids)
    return pl.DataFrame({"key": keys.view(np.int64)})


@dataclass(frozen=True)
class Screen:
    schema: pa.Schema  # of canonical tweets
    damage: Sequence[str]
    repeated_ids: Broadcast[np.ndarray]

    def plain_rows(
        self, batches: Batches, set_aside: Callable[[pa.RecordBatch], None], repairs: Counter[str]
    ) -> Batches:
        """Give the plain rows, mended, and count their `repairs` by kind."""
        repeated = HashIndex.of(self.repeated_ids.value)
        for batch in regrouped(batches):
            is_plain, texts = _is_text(batch["text"]) & _are_bare(batch), batch["text"]
            wanted = texts if is_plain.all() else pc.if_else(is_plain, texts, None)
            texts, damage = repair_column(wanted, self.damage)
            is_plain[list(damage)] &= _is_text(texts.take(pa.array(damage, pa.int64())))
            if len(repeated.keys):
                is_plain &= ~repeated.has(hash_words(batch["id"]))
            repairs.update(kind for row, kinds in damage.items() if is_plain[row] for kind in kinds)
            is_retweet = _marks(pc.starts_with(texts, RETWEET_START)) | _marks(batch["is_retweet"])
            tweets = as_batch({"text": texts, "is_retweet": is_retweet}, self.schema, batch)
            if not is_plain.all():
                set_aside(batch.filter(~is_plain))
                tweets = tweets.filter(is_plain)
            yield tweets


def _is_text(texts: pa.Array) -> np.ndarray:
    sizes = pc.binary_length(texts).fill_null(0).to_numpy()
    return (sizes > 0) & (sizes <= MAX_TEXT_BYTES) & ~_is_missing(pc.utf8_trim_whitespace(texts))


def _are_bare(batch: pa.RecordBatch) -> np.ndarray:
    """Whether the other columns hold nothing to trim, or to take for missing."""
    first, last = (pa.scalar(time, batch["created_at"].type) for time in PLAUSIBLE_TIMES)
    is_stray = pc.or_(pc.less(batch["created_at"], first), pc.greater(batch["created_at"], last))
    others = batch.drop_columns(["id", "text"]).columns
    strings = (each for each in others if each.type == pa.string() and each.null_count < len(each))
    return reduce(np.logical_and, map(_is_bare, strings), ~_marks(is_stray))


def _is_bare(strings: pa.Array) -> np.ndarray:
    return ~(
        _marks(pc.not_equal(pc.ascii_trim_whitespace(strings), strings)) | _is_missing(strings)
    )


def _is_missing(strings: pa.Array) -> np.ndarray:
    is_missing = _marks(pc.less_equal(pc.binary_length(strings), max(map(len, MISSING))))
    is_missing[is_missing] = _marks(pc.is_in(strings.filter(is_missing), pa.array(MISSING)))
    return is_missing


def _marks(flags: pa.Array) -> np.ndarray:
    return flags.fill_null(False).to_numpy(zero_copy_only=False)
