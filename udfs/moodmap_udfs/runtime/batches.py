"""Plumbing between Spark's `mapInArrow` and functions of one batch."""

import sys
from collections.abc import Callable, Iterator, Mapping
from zipimport import zipimporter

import numpy as np
import polars as pl
import pyarrow as pa

Columns = Mapping[str, pa.Array | pl.Series | np.ndarray]
Compute = Callable[[pa.RecordBatch], Columns]

# Larger batches repeat more words, so less is done a tweet; past this they outgrow the cache.
_BATCH_BYTES = 7_000_000


def map_batches(
    batches: Iterator[pa.RecordBatch], *, compute: Compute, schema: pa.Schema
) -> Iterator[pa.RecordBatch]:
    """Fill `schema` from what `compute` returns, and otherwise from the batch's own columns."""
    for batch in regrouped(batches):
        yield as_batch(compute(batch), schema, batch)


def as_batch(
    computed: Columns, schema: pa.Schema, given: pa.RecordBatch | None = None
) -> pa.RecordBatch:
    columns = [
        given.column(field.name)
        if given is not None and field.name not in computed
        else _as_arrow(computed[field.name]).cast(field.type)
        for field in schema
    ]
    return pa.record_batch(columns, names=schema.names)


def _forget_zip_importers() -> None:
    """Before each task Spark has every one of these reread its archive, which takes 60 ms."""
    for path, importer in list(sys.path_importer_cache.items()):
        if isinstance(importer, zipimporter):
            del sys.path_importer_cache[path]


def regrouped(batches: Iterator[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
    waiting: list[pa.RecordBatch] = []
    size = 0
    for batch in batches:
        waiting.append(batch)
        size += batch.nbytes
        if size >= _BATCH_BYTES:
            yield pa.concat_batches(waiting)
            waiting, size = [], 0
    if any(map(len, waiting)):
        yield pa.concat_batches(waiting)
    _forget_zip_importers()


def _as_arrow(column: pa.Array | pl.Series | np.ndarray) -> pa.Array:
    if isinstance(column, pl.Series):
        return column.to_arrow()
    return pa.array(column) if isinstance(column, np.ndarray) else column
