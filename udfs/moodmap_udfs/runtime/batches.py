"""Plumbing between Spark's `mapInArrow` and functions of one batch."""

import hashlib
import sys
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any, Generic, Protocol, TypeVar
from zipimport import zipimporter

import numpy as np
import polars as pl
import pyarrow as pa

Columns = Mapping[str, pa.Array | pl.Series | np.ndarray]
Compute = Callable[[pa.RecordBatch], Columns]

# Larger batches repeat more words, so less is done a tweet; past this they outgrow the cache.
_BATCH_BYTES = 7_000_000

_Value_co = TypeVar("_Value_co", covariant=True)


class Shipped(Protocol[_Value_co]):
    """A value that is sent to each worker once, such as a Spark broadcast."""

    @property
    def value(self) -> _Value_co: ...


@dataclass(frozen=True)
class Parcel(Generic[_Value_co]):
    """A model on its way to the workers, each of which opens it once."""

    id: str
    files: Shipped[Mapping[str, bytes]]
    unpack: Callable[[Mapping[str, bytes]], _Value_co]

    def opened(self) -> _Value_co:
        # A worker outlives a job, and keeps only the latest model of each kind.
        if _opened.get(self.unpack, (None,))[0] != self.id:
            _opened[self.unpack] = self.id, self.unpack(self.files.value)
        return _opened[self.unpack][1]


_opened: dict[Callable, tuple[str, Any]] = {}


def digest_of(files: Mapping[str, bytes]) -> str:
    digest = hashlib.sha256()
    for name, content in sorted(files.items()):
        digest.update(name.encode() + content)
    return digest.hexdigest()[:16]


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
