"""Excel workbooks. Every sheet with a text column is read."""

import io
import itertools
import re
import zipfile
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

from pyspark.sql import SparkSession
from python_calamine import CalamineError

from moodmap.errors import InputError
from moodmap.options import ReadOptions
from moodmap.sources.formats.headers import Header, describe_titles, find_header
from moodmap.sources.formats.sniffing import File, FileSample
from moodmap.sources.formats.whole_files import parse_files
from moodmap.sources.schema.discovered import DiscoveredSchema
from moodmap.sources.schema.projection import SourceRows, select_fields
from moodmap.storage.small_csv import table_in
from moodmap_udfs.ingest.sheet_records import sheet_records, sheets_of

MAX_WORKBOOK_BYTES = 2_000_000_000  # unpacked
MAX_CELLS = 100_000_000  # in the rectangle around a sheet's cells, all of which take memory
_SHEET = "sheet"
_SAMPLE_ROWS = 1000


@dataclass(frozen=True)
class SheetLayout:
    header: Header

    @staticmethod
    def recognises(sample: FileSample) -> bool:
        return sample.content.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0"))

    @staticmethod
    def of(sample: FileSample, options: ReadOptions, passed_over: list[str]) -> list["SheetLayout"]:
        layouts, skipped = [], {}
        for name, rows in _first_rows(sample.file).items():
            source = f"{sample.file}, sheet {name},"
            if table := find_header(partial(table_in, rows), options):
                passed_over += describe_titles(table, source)
                names = list(itertools.dropwhile(lambda cell: not cell, table.header[::-1]))[::-1]
                data = [row[: len(names)] for row in table.rows]
                layouts.append(SheetLayout(Header.of(names, data, options, source, added=[_SHEET])))
            elif rows:
                skipped[name] = DiscoveredSchema.of_table(rows[0])
        if skipped and not layouts:
            found = "; ".join(f"{columns} in {name}" for name, columns in skipped.items())
            raise InputError(
                f"{sample.file} has no text column; found {found}. Name it with --text-column."
            )
        passed_over += (f"the sheet {name!r}, which has no text column" for name in skipped)
        # A parser reads every sheet with its header, so each header is listed once.
        by_header = {layout.header.columns.header: layout for layout in reversed(layouts)}
        return list(by_header.values())

    def read(self, spark: SparkSession, files: Sequence[File]) -> SourceRows:
        parse = partial(sheet_records, columns=self.header.columns)
        names = self.header.names
        names.append(_SHEET if _SHEET not in map(str.lower, names) else "__sheet")
        return select_fields(parse_files(spark, files, parse, names, "\n"), self.header.fields)


def _first_rows(file: File) -> dict[str, list[list[str]]]:
    if file.size > MAX_WORKBOOK_BYTES:
        raise InputError(f"{file} is too large for a workbook. Save it as CSV.")
    with file.open() as stream:
        content = stream.read(MAX_WORKBOOK_BYTES)
    try:
        if content.startswith(b"PK"):
            _check_size(zipfile.ZipFile(io.BytesIO(content)), file)
        return {
            name: list(itertools.islice(rows, _SAMPLE_ROWS)) for name, rows in sheets_of(content)
        }
    except (CalamineError, zipfile.BadZipFile) as error:
        raise InputError(
            f"{file} is no whole workbook without a password ({error}). Save it again."
        ) from error


def _check_size(archive: zipfile.ZipFile, file: File) -> None:
    sheets = [entry for entry in archive.infolist() if entry.filename.startswith("xl/")]
    if sum(entry.file_size for entry in sheets) > MAX_WORKBOOK_BYTES:
        raise InputError(f"{file} unpacks to over {MAX_WORKBOOK_BYTES:,} bytes. Save it as CSV.")
    for entry in sheets:
        with archive.open(entry) as sheet:
            corner = re.search(rb'<dimension ref="\w+:([A-Z]+)(\d+)"', sheet.read(4096))
        # Excel's columns count in letters: A is 1, and AA is 27.
        letters = corner[1][::-1] if corner else b""
        columns = sum((letter - ord("@")) * 26**place for place, letter in enumerate(letters))
        if corner and columns * int(corner[2]) > MAX_CELLS:
            raise InputError(
                f"A sheet of {file} reaches to {corner[1].decode()}{int(corner[2])}, past "
                f"{MAX_CELLS:,} cells. Delete the stray cells, or save it as CSV."
            )
