"""CSV and TSV, in any usual separator and under any title rows, and plain text."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import get_args

from pyspark.sql import DataFrame, SparkSession

from moodmap.errors import InputError
from moodmap.options import ReadOptions
from moodmap.sources.formats.headers import Header, find_header, header_test
from moodmap.sources.formats.sniffing import File, FileSample
from moodmap.sources.formats.whole_files import parse_streams
from moodmap.sources.schema.discovered import DiscoveredSchema
from moodmap.sources.schema.mapping import choose_fields
from moodmap.sources.schema.projection import select_fields
from moodmap.storage.small_csv import SEPARATORS, CsvTable, find_table, rows_by
from moodmap_udfs.ingest.csv_records import Quoting, csv_records, csv_rows
from moodmap_udfs.ingest.decoding import plain_posts
from moodmap_udfs.ingest.records import BadRecord

_SENTIMENT140 = ("polarity", "id", "date", "query", "user", "text")
_SENTIMENT140_ROW = re.compile(
    r'\s*"?[0-4]"?([,;\t])"?\d+"?\1"?\w{3} \w{3} \d\d [\d:]{8} \w+ \d{4}'
)
_LINES_TO_LOOK_AT = 60
_NO_SEPARATOR = "\x1f"  # a post in a file of one column may hold a comma that nobody quoted


@dataclass(frozen=True)
class CsvLayout:
    header: Header
    separator: str
    quoting: Quoting
    encoding: str | None
    line_end: str

    @staticmethod
    def of(sample: FileSample, options: ReadOptions) -> "CsvLayout":
        name = str(sample.file)
        if row := _SENTIMENT140_ROW.match(sample.text):
            separator, header = row[1], Header.of(_SENTIMENT140, options, name, is_written=False)
        elif table := _table(sample, options):
            separator = table.separator if len(table.header) > 1 else _NO_SEPARATOR
            header = Header.of(table.header, options, name)
        else:
            first = max((rows_by(_start(sample), each)[:1] for each in SEPARATORS), key=_cells)
            problem = (
                f"no column {options.text_column!r}" if options.text_column else "no text column"
            )
            found = DiscoveredSchema.of_header(first[0] if first else [])
            raise InputError(
                f"{name} has {problem}; found {found}. "
                "Name it with --text-column. A table needs a header; for a post a line, add "
                "--plain-text."
            )
        quoting = _quoting(sample.lines, separator)
        return CsvLayout(header, separator, quoting, sample.encoding, sample.line_end)

    def read(self, spark: SparkSession, files: Sequence[File]) -> DataFrame:
        parse = partial(
            csv_records,
            encoding=self.encoding,
            line_end=self.line_end,
            separator=self.separator,
            quoting=self.quoting,
            columns=self.header.columns,
        )
        records = parse_streams(spark, files, parse, self.header.names, self.line_end)
        return select_fields(records, self.header.fields)


@dataclass(frozen=True)
class PlainLayout:
    options: ReadOptions
    encoding: str | None
    line_end: str

    @staticmethod
    def recognises(sample: FileSample, options: ReadOptions) -> bool:
        if options.text_column or sample.file.suffix in (".csv", ".tsv"):
            return False
        is_table = _table(sample, options) or _SENTIMENT140_ROW.match(sample.text)
        return not is_table and not any(_has_columns(_start(sample), each) for each in SEPARATORS)

    @staticmethod
    def of(sample: FileSample, options: ReadOptions) -> "PlainLayout":
        return PlainLayout(options, sample.encoding, sample.line_end)

    def read(self, spark: SparkSession, files: Sequence[File]) -> DataFrame:
        fields = choose_fields(DiscoveredSchema.of_header(["text"]), self.options, str(files[0]))
        parse = partial(plain_posts, encoding=self.encoding, line_end=self.line_end)
        return select_fields(parse_streams(spark, files, parse, ["text"], self.line_end), fields)


def _start(sample: FileSample) -> str:
    return "".join(sample.lines[:_LINES_TO_LOOK_AT])


def _cells(rows: list[list[str]]) -> int:
    return sum(map(len, rows))


def _table(sample: FileSample, options: ReadOptions) -> CsvTable | None:
    """A post can look like a header, so a file that is not named as a table must also be one."""
    table = find_header(partial(find_table, _start(sample)), options)
    if table is None or options.text_column or sample.file.suffix in (".csv", ".tsv"):
        return table
    if not table.titles and header_test(options, loosely=False)(table.header):
        return table
    fitting = sum(len(row) == len(table.header) > 1 for row in table.rows)
    return table if 2 * fitting > len(table.rows) else None


def _has_columns(content: str, separator: str) -> bool:
    rows = rows_by(content, separator)
    # Prose has a space after its commas.
    widths = Counter(sum(not cell.startswith(" ") for cell in row[1:]) for row in rows)
    return any(width and count >= max(2, 0.8 * len(rows)) for width, count in widths.items())


def _quoting(lines: list[str], separator: str) -> Quoting:
    """Spreadsheets double a quote, Spark gives it a backslash, and many TSVs quote nothing."""
    faults = {}
    for quoting in get_args(Quoting):
        rows = list(csv_rows(lines, separator, quoting))
        faults[quoting] = sum(isinstance(row, BadRecord) for row in rows)
        if quoting == "none":
            cells = (cell for row in rows if not isinstance(row, BadRecord) for cell in row)
            quoted = sum(len(cell) > 1 and cell[0] == cell[-1] == '"' for cell in cells)
            faults[quoting] += quoted if separator in ("\t", _NO_SEPARATOR) else len(lines)
        if not faults[quoting]:
            break
    return min(faults, key=faults.__getitem__)
