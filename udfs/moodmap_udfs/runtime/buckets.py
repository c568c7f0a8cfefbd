"""A shuffle of whole tables. Spark moves a few packed buckets much faster than a row a key."""

import itertools
from collections.abc import Callable, Iterable, Iterator

import numpy as np
import polars as pl
import pyarrow as pa

from moodmap_udfs.hashing import buckets_of
from moodmap_udfs.runtime.batches import Batches, as_batch, pack_table, regrouped, unpack_table

_BYTES_TO_PACK = 48_000_000
_BYTES_TO_MERGE = 16_000_000


def scatter(
    batches: Batches,
    *,
    combine: Callable[[pa.RecordBatch], pl.DataFrame],
    condense: Callable[[pl.DataFrame], pl.DataFrame] | None,
    buckets: int,
) -> Batches:
    """Pack what `combine` makes of the batches into buckets, by its column `key` of integers."""
    tables = _gathered(map(combine, regrouped(batches)), _BYTES_TO_PACK)
    for table in map(condense, tables) if condense else tables:
        numbers = buckets_of(table["key"].to_numpy(), buckets).astype(np.uint16)
        rows = table.to_arrow(compat_level=pl.CompatLevel.oldest()).combine_chunks()
        # Four bytes are enough for where a string starts.
        narrow = [
            f.with_type(pa.string()) if f.type == pa.large_string() else f for f in rows.schema
        ]
        rows = rows.cast(pa.schema(narrow)).take(np.argsort(numbers, kind="stable"))
        sizes = np.bincount(numbers)
        ends, filled = np.cumsum(sizes), np.flatnonzero(sizes)
        packed = [
            pack_table(rows[ends[bucket] - sizes[bucket] : ends[bucket]]) for bucket in filled
        ]
        yield pa.record_batch(
            {"bucket": filled.astype(np.int32), "rows": pa.array(packed, pa.binary())}
        )


def gather(
    batches: Batches,
    *,
    merge: Callable[[pl.DataFrame], pl.DataFrame],
    schema: pa.Schema,
) -> Batches:
    """Give `merge` a few whole buckets at a time. They must arrive in order."""
    parts = (
        part
        for batch in batches
        for part in zip(batch["bucket"].to_pylist(), batch["rows"], strict=True)
    )
    whole_buckets = (
        pl.DataFrame(
            pa.concat_tables(unpack_table(rows.as_buffer()) for _, rows in alike).combine_chunks()
        )
        for _, alike in itertools.groupby(parts, key=lambda part: part[0])
    )
    for table in _gathered(whole_buckets, _BYTES_TO_MERGE):
        yield as_batch(merge(table).to_dict(), schema)


def _gathered(tables: Iterable[pl.DataFrame], size: int) -> Iterator[pl.DataFrame]:
    waiting: list[pl.DataFrame] = []
    held = 0.0
    for table in tables:
        waiting.append(table)
        held += table.estimated_size()
        if held >= size:
            yield pl.concat(waiting, rechunk=True)
            waiting, held = [], 0
    if any(map(len, waiting)):
        yield pl.concat(waiting, rechunk=True)
