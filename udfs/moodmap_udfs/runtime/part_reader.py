"""Read a task's share of some Parquet files, which is far faster than getting it from the JVM."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from moodmap_udfs.runtime.batches import Batches

FILE = "__file"  # ask for a column of this name to get the number of each row's file
IN_LIST = ".list.element."  # parts the name of a list of structs from that of their field
_ROWS_AT_ONCE = 8192


class Part(NamedTuple):
    path: str
    rows: int


def read_shares(
    shares: Batches,
    *,
    parts: Sequence[Part],
    count: int,
    names: Mapping[str, str],
    schema: pa.Schema,
) -> Batches:
    """`shares` numbers some of `count` equal shares of the rows.

    Each column of `schema` is read from the one that `names` gives, and is null in a file without.
    """
    bounds = np.cumsum([0, *(part.rows for part in parts)])
    for share in (number for batch in shares for number in batch["id"].to_pylist()):
        start, end = (int(bounds[-1]) * number // count for number in (share, share + 1))
        for number in _overlapping(bounds, start, end):
            first, last = start - bounds[number], end - bounds[number]
            for batch in _read_rows(parts[number].path, first, last, set(names.values())):
                if FILE in schema.names:
                    batch = batch.append_column(FILE, pa.repeat(number, len(batch)))
                yield pa.record_batch(
                    [_column(batch, names[f.name], f.type) for f in schema], schema
                )


def _read_rows(path: str, start: int, end: int, names: set[str]) -> Batches:
    options = {"buffer_size": 1 << 20, "pre_buffer": False, "coerce_int96_timestamp_unit": "us"}
    with _naming(path), pq.ParquetFile(path, **options) as file:
        sizes = [file.metadata.row_group(group).num_rows for group in range(file.num_row_groups)]
        bounds = np.cumsum([0, *sizes])
        groups = _overlapping(bounds, start, end)
        at = bounds[groups[0]]
        for batch in file.iter_batches(_ROWS_AT_ONCE, groups, list(names), use_threads=False):
            if at + len(batch) > start:
                yield batch[max(start - at, 0) : end - at]
            if (at := at + len(batch)) >= end:
                return


@contextmanager
def _naming(path: str) -> Iterator[None]:
    try:
        yield
    except (OSError, pa.ArrowException) as error:
        cause = str(error).partition("\n")[0]
        raise OSError(f"{cause}, in {path}. Check that it is whole.") from None


def _overlapping(bounds: np.ndarray, start: int, end: int) -> list[int]:
    return np.flatnonzero(np.maximum(bounds[:-1], start) < np.minimum(bounds[1:], end)).tolist()


def _column(batch: pa.RecordBatch, name: str, kind: pa.DataType) -> pa.Array:
    if name in batch.schema.names:
        return batch[name].cast(kind, safe=False)  # as Spark does, it drops nanoseconds
    if IN_LIST in name:
        column, field = name.split(IN_LIST)
        structs = (lists := batch[column]).values
        is_stored = field in structs.type.names
        values = structs.field(field) if is_stored else pa.nulls(len(structs), kind.value_type)
        return pa.ListArray.from_arrays(lists.offsets, values, kind)
    return pa.nulls(len(batch), kind)
