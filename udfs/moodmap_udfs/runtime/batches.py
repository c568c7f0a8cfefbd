"""Plumbing between Spark's `mapInArrow` and functions of one batch."""

import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from zipimport import zipimporter

import numpy as np
import polars as pl
import pyarrow as pa

Columns = Mapping[str, pa.Array | pl.Series | np.ndarray]
Batches = Iterator[pa.RecordBatch]
Compute = Callable[[pa.RecordBatch], Columns]

# Larger batches repeat more words, so less is done a tweet; past this they outgrow the cache.
_BATCH_BYTES = 4_000_000


def map_batches(batches: Batches, *, compute: Compute, schema: pa.Schema) -> Batches:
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


def regrouped(batches: Batches) -> Batches:
    waiting: list[pa.RecordBatch] = []
    size = 0
    for batch in batches:
        waiting.append(batch)
        size += batch.nbytes
        if size >= _BATCH_BYTES:
            yield _joined(waiting)
            waiting, size = [], 0
    if any(map(len, waiting)):
        yield _joined(waiting)
    _forget_zip_importers()


def chained(batches: Batches, *, steps: Sequence[Callable[[Batches], Batches]]) -> Batches:
    for step in steps:
        batches = step(batches)
    return batches


def rename_batches(batches: Batches, *, names: list[str]) -> Batches:
    return (batch.rename_columns(names) for batch in batches)


def with_valid_strings(batches: Batches) -> Batches:
    """Neither Spark nor Parquet checks that a string is UTF-8. A broken byte becomes U+FFFD."""
    for batch in batches:
        yield pa.record_batch(list(map(_valid_strings, batch.columns)), batch.schema)


def _valid_strings(column: pa.Array) -> pa.Array:
    try:
        column.validate(full=column.type in (pa.string(), pa.large_string()))
    except pa.ArrowInvalid:
        contents = column.cast(pa.large_binary()).to_pylist()
        return pa.array([each and each.decode(errors="replace") for each in contents], column.type)
    return column


def pack_table(rows: pa.Table) -> bytes:
    sink = pa.BufferOutputStream()
    with pa.ipc.new_stream(sink, rows.schema) as writer:
        writer.write_table(rows)
    return sink.getvalue().to_pybytes()


def unpack_table(packed: pa.Buffer | bytes) -> pa.Table:
    return pa.ipc.open_stream(packed).read_all()


def _joined(batches: list[pa.RecordBatch]) -> pa.RecordBatch:
    return pa.concat_batches(batches) if len(batches) > 1 else batches[0]


def _as_arrow(column: pa.Array | pl.Series | np.ndarray) -> pa.Array:
    if isinstance(column, pl.Series):
        return column.to_arrow()
    return pa.array(column) if isinstance(column, np.ndarray) else column
