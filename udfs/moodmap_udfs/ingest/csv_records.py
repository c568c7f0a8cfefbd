"""Rows of CSV files, and the cells that we want of any table's rows."""

import csv
import re
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from operator import itemgetter
from typing import Literal

from moodmap_udfs.ingest import MAX_LINE
from moodmap_udfs.ingest.decoding import decode, lines_of
from moodmap_udfs.ingest.records import BadRecord, Record

Quoting = Literal["doubled", "backslash"]
Row = list[str] | BadRecord

csv.field_size_limit(MAX_LINE)


@dataclass(frozen=True)
class Columns:
    header: tuple[str, ...]
    wanted: tuple[int, ...]
    least: int  # cells that a row needs; some programs leave out the empty ones at its end
    is_written: bool = True  # if not, the first row is data

    def pick(self, rows: Iterable[Row], separator: str = ",") -> Iterator[Record]:
        """Pass over titles, empty rows, and the header wherever it is repeated."""
        rows, wanted, width = iter(rows), self.wanted, len(self.header)
        if self.is_written and not any(map(self.is_header, rows)):
            raise ValueError("The file changed while it was read: its header is gone.")
        first, not_data = wanted[0], ("", self.header[wanted[0]])
        cells = itemgetter(*wanted, first)  # of one place, it would give no tuple
        for row in rows:
            if isinstance(row, BadRecord):
                yield row
            elif len(row) == width and row[first].strip() not in not_data:
                yield cells(row)[:-1]
            elif not "".join(row).strip() or self.is_header(row):
                continue
            elif len(row) < self.least or "".join(row[width:]).strip():
                yield BadRecord("malformed", separator.join(row))
            else:
                yield cells(row + [""] * width)[:-1]

    def is_header(self, row: Row) -> bool:
        return not isinstance(row, BadRecord) and _trimmed(row) == _trimmed(self.header)


def csv_records(
    chunks: Iterator[bytes],
    *,
    encoding: str,
    line_end: str,
    separator: str,
    quoting: Quoting,
    columns: Columns,
) -> Iterator[Record]:
    lines = lines_of(decode(chunks, encoding), line_end)
    return columns.pick(csv_rows(lines, separator, quoting, len(columns.header)), separator)


def csv_rows(lines: Iterable[str], separator: str, quoting: Quoting, width: int) -> Iterator[Row]:
    """A stray quote costs its own line at most. The lines that it swallowed are read again."""
    unread = map(_with_doubled_quotes, lines) if quoting == "backslash" else iter(lines)
    again: deque[str] = deque()
    taken: list[str] = []
    credit = 100_000  # of lines to read again, so that a file of stray quotes takes linear time

    def feed() -> Iterator[str]:
        nonlocal credit
        while again:
            taken.append(again.popleft())
            yield taken[-1]
        for line in unread:
            credit += 4
            taken.append(line)
            yield line

    while True:
        reader = csv.reader(
            feed(),
            delimiter=separator,
            skipinitialspace=True,
            strict=True,
        )
        try:
            for row in reader:
                if len(taken) > 1 and _are_whole_rows(taken, separator, width):
                    yield from (line.rstrip("\n").split(separator) for line in taken)
                else:
                    yield row
                taken.clear()
            return
        except csv.Error:
            credit -= len(taken)
        if "\r" in taken[-1]:  # pandas leaves a lone carriage return unquoted
            again.extendleft(line.replace("\r", " ") for line in reversed(taken))
        else:
            lost = 1 if credit > 0 else len(taken)
            again.extendleft(reversed(taken[lost:]))
            written = "".join(taken[:lost]).rstrip("\n")
            if len(written) > MAX_LINE:
                yield BadRecord("too_long", written)
            elif lost == 1 and separator not in ",;" and written.count(separator) == width - 1:
                yield written.split(separator)  # many TSV files quote nothing
            else:
                yield BadRecord("malformed", written)
        taken.clear()


def _are_whole_rows(lines: Sequence[str], separator: str, width: int) -> bool:
    """Whether a quote that opens one post, and another that ends a later one, joined these."""
    if width < 2 or any(line.count(separator) != width - 1 for line in lines):
        return False
    # A text has commas of its own, so there only an id on each line tells.
    return separator == "\t" or all(line.partition(separator)[0].isdecimal() for line in lines)


def _with_doubled_quotes(line: str) -> str:
    if "\\" not in line or '"' not in line:
        return line
    return re.sub(r'\\(["\\])', lambda found: '""' if found[1] == '"' else "\\", line)


def _trimmed(row: Sequence[str]) -> str:
    """R writes no name, or an empty one, above the names of the rows."""
    return "\0".join(cell.strip() for cell in row).strip("\0")
