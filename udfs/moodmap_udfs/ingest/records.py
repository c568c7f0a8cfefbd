"""What the parsers yield, and how files reach them."""

import itertools
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from operator import itemgetter
from pathlib import Path
from typing import BinaryIO, NamedTuple
from urllib.parse import unquote

import pyarrow as pa
import pyarrow.compute as pc

from moodmap_udfs.ingest import MAX_LINE, MAX_TEXT_BYTES
from moodmap_udfs.ingest.containers import as_stream, chunks_of, spool, unpack
from moodmap_udfs.ingest.decoding import UNDECODED, decode, lines_of, mend_stray_bytes, whole_lines

STRAY_BYTES = "stray_bytes"
_RECORDS_A_BATCH, _BYTES_A_BATCH = 5_000, 50_000_000


class BadRecord(NamedTuple):
    """A row that cannot be used, and why."""

    reason: str
    row: str


Record = Sequence[str] | BadRecord
Parser = Callable[[Iterator[bytes]], Iterator[Record | pa.RecordBatch]]  # a batch has records
Members = Mapping[str, Sequence[str | None]]  # by path: what to read in a zip file, or else None


@dataclass(frozen=True)
class FileParser:
    """Gives each record's cells, any reason to reject it, its row, any repair, and its file."""

    parse: Parser
    width: int
    mends_bytes: bool = False

    def read_from_disk(
        self, tasks: Iterator[pa.RecordBatch], *, shares: Sequence[Members]
    ) -> Iterator[pa.RecordBatch]:
        """Take the `id` of each share of the files that is this task's."""
        for share in (shares[number] for batch in tasks for number in batch["id"].to_pylist()):
            for path, members in share.items():
                with Path(path).open("rb") as stream:
                    yield from self._read(f"file://{path}", stream, members)

    def read_pieces(
        self, batches: Iterator[pa.RecordBatch], *, separator: bytes, members: Members
    ) -> Iterator[pa.RecordBatch]:
        """Take each `file` as Spark cut it at `separator`, a `piece` a row."""
        for file, runs in itertools.groupby(_runs(batches), key=itemgetter(0)):
            stream = as_stream(_rejoin((pieces for _, pieces in runs), separator))
            wanted = members.get(re.sub("^file:/+", "/", unquote(file)), [None])
            with spool(stream) if any(wanted) else stream as whole:
                yield from self._read(file, whole, wanted)

    def _read(
        self, file: str, stream: BinaryIO, members: Sequence[str | None]
    ) -> Iterator[pa.RecordBatch]:
        for member in members:
            chunks = chunks_of(unpack(stream, member))
            for arrays in self._parse(chunks):
                source = pa.repeat(f"{file}/{member}" if member else file, len(arrays[0]))
                columns = [*arrays, source]
                yield pa.record_batch(columns, names=list(map(str, range(len(columns)))))

    def _parse(self, chunks: Iterator[bytes]) -> Iterator[list[pa.Array]]:
        for records in _in_batches(self.parse, chunks):
            if isinstance(records, pa.RecordBatch):
                yield [*records.columns, *[pa.nulls(len(records), pa.string())] * 3]
                continue
            try:
                yield [*_as_arrays(records, self.width), pa.nulls(len(records), pa.string())]
            except UnicodeEncodeError:
                mended, notes = zip(*map(self._mend, records), strict=True)
                yield [*_as_arrays(mended, self.width), pa.array(notes, pa.string())]

    def _mend(self, record: Record) -> tuple[Record, str | None]:
        if isinstance(record, BadRecord):
            return record._replace(row=UNDECODED.sub("\ufffd", record.row)), None
        if not any(map(UNDECODED.search, record)):
            return record, None
        mended = list(map(mend_stray_bytes, record)) if self.mends_bytes else record
        if any(map(UNDECODED.search, mended)):
            return BadRecord("wrong_encoding", UNDECODED.sub("\ufffd", " ".join(record))), None
        return mended, STRAY_BYTES


def line_records(chunks: Iterator[bytes], *, encoding: str, line_end: str) -> Iterator[Record]:
    for line in lines_of(decode(chunks, encoding), line_end):
        if len(line) > MAX_LINE:
            yield BadRecord("too_long", line[:MAX_TEXT_BYTES])
        elif filled := line.strip():
            yield (filled,)


def raw_lines(chunks: Iterator[bytes]) -> Iterator[pa.RecordBatch]:
    """Give the lines as they are, for Spark to decode."""
    for block in whole_lines(chunks, b"\n"):
        yield pa.record_batch({"line": pa.array(block.splitlines(), pa.binary()).view(pa.string())})


def _in_batches(parse: Parser, chunks: Iterator[bytes]) -> Iterator[list[Record] | pa.RecordBatch]:
    """A batch ends early where rows are long, so that it has a bounded size."""
    taken = 0

    def count(chunk: bytes) -> bytes:
        nonlocal taken
        taken += len(chunk)
        return chunk

    batch: list[Record] = []
    for record in parse(map(count, chunks)):
        if isinstance(record, pa.RecordBatch):
            yield record
            continue
        batch.append(record)
        if len(batch) == _RECORDS_A_BATCH or taken > _BYTES_A_BATCH:
            yield batch
            batch, taken = [], 0
    if batch:
        yield batch


def _runs(batches: Iterator[pa.RecordBatch]) -> Iterator[tuple[str, pa.Array]]:
    for batch in batches:
        files = pc.run_end_encode(batch["file"])
        edges = itertools.pairwise([0, *files.run_ends.to_pylist()])
        for file, (start, end) in zip(files.values.to_pylist(), edges, strict=True):
            yield file, batch["piece"][start:end]


def _rejoin(runs: Iterable[pa.Array], separator: bytes) -> Iterator[bytes]:
    for number, pieces in enumerate(runs):
        [joined] = pc.binary_join(pa.ListArray.from_arrays([0, len(pieces)], pieces), separator)
        yield (separator if number else b"") + joined.as_py()


def _as_arrays(records: Sequence[Record], columns: int) -> list[pa.Array]:
    nothing = (None,) * columns
    rows = [nothing if type(record) is BadRecord else record for record in records]
    faults = [record if type(record) is BadRecord else None for record in records]
    values = [
        *([row[place] for row in rows] for place in range(columns)),
        [fault and fault.reason for fault in faults],
        [fault and fault.row[:MAX_TEXT_BYTES] for fault in faults],
    ]
    return [pa.array(each, pa.string()) for each in values]
