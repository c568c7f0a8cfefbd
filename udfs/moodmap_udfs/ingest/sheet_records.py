"""The sheets of a workbook, as rows of text."""

import io
import itertools
from collections.abc import Iterator

from python_calamine import CalamineWorkbook

from moodmap_udfs.ingest import TITLE_ROWS
from moodmap_udfs.ingest.csv_records import Columns
from moodmap_udfs.ingest.records import Record


def sheets_of(content: bytes) -> Iterator[tuple[str, Iterator[list[str]]]]:
    """Yield each sheet's name, and its rows that are not empty."""
    workbook = CalamineWorkbook.from_filelike(io.BytesIO(content))
    for name in workbook.sheet_names:
        sheet = workbook.get_sheet_by_name(name, load_merged_cells=False)
        if sheet.height:
            rows = ([_as_text(cell) for cell in row] for row in sheet.iter_rows())
            yield name, (row for row in rows if "".join(row).strip())


def sheet_records(chunks: Iterator[bytes], *, columns: Columns) -> Iterator[Record]:
    """Read the sheets that have this header, and end each record with the sheet's name."""
    for name, rows in sheets_of(b"".join(chunks)):
        first = list(itertools.islice(rows, TITLE_ROWS))
        if any(map(columns.is_header, first)):
            # A note to the right of the table does not spoil its row.
            within = (row[: len(columns.header)] for row in itertools.chain(first, rows))
            yield from ([*record, name] for record in columns.pick(within))


def _as_text(cell: object) -> str:
    is_exact = isinstance(cell, float) and cell.is_integer() and abs(cell) < 1e15
    return f"{cell:.0f}" if is_exact else str(cell)
