"""Small tables that workers make of their batches, and that the driver puts together."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import polars as pl
import pyarrow as pa

from moodmap_udfs.runtime.batches import Batches, pack_table, regrouped

_TABLES_TO_MERGE = 16


@dataclass(frozen=True)
class Summary:
    """`merge` shrinks any rows that it or `of_batch` gave, and keeps their columns."""

    of_batch: Callable[[pa.RecordBatch], pl.DataFrame]
    merge: Callable[[pl.DataFrame], pl.DataFrame]


def summarise(batches: Batches, *, summaries: Sequence[Summary]) -> Batches:
    """Give one packed table for each summary, or nothing if there are no rows."""
    waiting: list[list[pl.DataFrame]] = [[] for _ in summaries]
    for batch in regrouped(batches):
        for summary, tables in zip(summaries, waiting, strict=True):
            tables.append(summary.of_batch(batch))
            if len(tables) == _TABLES_TO_MERGE:
                tables[:] = [summary.merge(pl.concat(tables))]
    if all(waiting):
        merged = (s.merge(pl.concat(t)) for s, t in zip(summaries, waiting, strict=True))
        yield pa.record_batch({"tables": [[pack_table(table.to_arrow()) for table in merged]]})
