"""What the parsers yield, and how Spark's pieces of files reach them."""

import itertools
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from operator import itemgetter
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from moodmap_udfs.ingest import MAX_TEXT_BYTES

_RECORDS_A_BATCH = 5_000


class BadRecord(NamedTuple):
    """A row that cannot be used, and why."""

    reason: str
    row: str


Record = Sequence[str] | BadRecord
Parser = Callable[[Iterator[bytes]], Iterator[Record]]


def parse_files(
    batches: Iterator[pa.RecordBatch], *, parse: Parser, separator: bytes, columns: int
) -> Iterator[pa.RecordBatch]:
    """Take `file` and `piece`, in order. Give the record's columns, a fault, its row, the file."""
    for file, runs in itertools.groupby(_runs(batches), key=itemgetter(0)):
        records = parse(_rejoined((pieces for _, pieces in runs), separator))
        while some := list(itertools.islice(records, _RECORDS_A_BATCH)):
            try:
                arrays = _as_arrays(some, columns)
            except UnicodeEncodeError:
                arrays = _as_arrays(list(map(_if_decoded, some)), columns)
            arrays.append(pa.repeat(file, len(some)))
            yield pa.record_batch(arrays, names=list(map(str, range(len(arrays)))))


def _runs(batches: Iterator[pa.RecordBatch]) -> Iterator[tuple[str, pa.Array]]:
    for batch in batches:
        files = pc.run_end_encode(batch["file"])
        edges = itertools.pairwise([0, *files.run_ends.to_pylist()])
        for file, (start, end) in zip(files.values.to_pylist(), edges, strict=True):
            yield file, batch["piece"][start:end]


def _rejoined(runs: Iterable[pa.Array], separator: bytes) -> Iterator[bytes]:
    for number, pieces in enumerate(runs):
        [joined] = pc.binary_join(pa.ListArray.from_arrays([0, len(pieces)], pieces), separator)
        yield (separator if number else b"") + joined.as_py()


def _as_arrays(records: list[Record], columns: int) -> list[pa.Array]:
    nothing = (None,) * columns
    rows = [nothing if type(record) is BadRecord else record for record in records]
    faults = [record if type(record) is BadRecord else None for record in records]
    values = [
        *([row[place] for row in rows] for place in range(columns)),
        [fault and fault.reason for fault in faults],
        [fault and fault.row[:MAX_TEXT_BYTES] for fault in faults],
    ]
    return [pa.array(each, pa.string()) for each in values]


def _if_decoded(record: Record) -> Record:
    row = record.row if isinstance(record, BadRecord) else " ".join(record)
    shown, undecoded = re.subn("[\ud800-\udfff]", "\ufffd", row)
    return BadRecord("wrong_encoding", shown) if undecoded else record
