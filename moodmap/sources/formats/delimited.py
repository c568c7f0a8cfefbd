"""CSV and TSV, in any usual separator and under any title rows, and plain text."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import get_args

from pyspark.sql import SparkSession

from moodmap.errors import InputError
from moodmap.options import ReadOptions
from moodmap.sources.formats.headers import Header, describe_titles, find_header, header_test
from moodmap.sources.formats.sniffing import File, FileSample
from moodmap.sources.formats.whole_files import parse_files
from moodmap.sources.schema.discovered import DiscoveredSchema
from moodmap.sources.schema.fields import Fields
from moodmap.sources.schema.mapping import choose_fields, no_text_column
from moodmap.sources.schema.projection import SourceRows, select_fields
from moodmap.storage.small_csv import SEPARATORS, CsvTable, find_table, rows_by
from moodmap_udfs.ingest.csv_records import Quoting, csv_rows
from moodmap_udfs.ingest.plain_csv import csv_batches
from moodmap_udfs.ingest.records import BadRecord, line_records

_SENTIMENT140 = ("polarity", "id", "date", "query", "user", "text")
_SENTIMENT140_ROW = re.compile(
    r'\s*"?[0-4]"?([,;\t])"?\d+"?\1"?\w{3} \w{3} \d\d [\d:]{8} \w+ \d{4}'
)
_R_HEADER = re.compile(r'"[^"\n]*"(?: "[^"\n]*")+\r?\n')  # `write.table` parts cells by spaces
_LINES_TO_LOOK_AT = 60
_NO_SEPARATOR = "\x1f"  # a post in a file of one column may hold a comma that nobody quoted


@dataclass(frozen=True)
class CsvLayout:
    header: Header
    separator: str
    quoting: Quoting
    encoding: str
    line_end: str
    mends_bytes: bool

    @staticmethod
    def starts_with_header(sample: FileSample, options: ReadOptions) -> bool:
        first = sample.text[:10_000].lstrip().partition("\n")[0]
        return not first.startswith(("{", "[")) and bool(
            find_header(partial(find_table, first), options)
        )

    @staticmethod
    def of(sample: FileSample, options: ReadOptions, passed_over: list[str]) -> "CsvLayout":
        source, is_written = str(sample.file), True
        if row := _SENTIMENT140_ROW.match(sample.text):
            separator, names, is_written = row[1], list(_SENTIMENT140), False
        elif table := _table(sample, options):
            passed_over += describe_titles(table, source)
            names = [""] * _has_row_names(table, sample) + table.header
            separator = table.separator if len(names) > 1 else _NO_SEPARATOR
        else:
            first = max((rows_by(_start(sample), each)[:1] for each in SEPARATORS), key=_cells)
            found = DiscoveredSchema.of_table(first[0] if first else [])
            remedy = "A table needs a header; for a post a line, add --plain-text."
            raise InputError(f"{no_text_column(found, options, source)} {remedy}")
        quoting, rows = _read_sample(sample.lines, separator, len(names))
        data = rows[len(table.titles) + 1 :] if is_written and table else rows
        header = Header.of(names, data, options, source, is_written=is_written)
        return CsvLayout(
            header, separator, quoting, sample.encoding, sample.line_end, sample.is_guessed_utf8
        )

    def read(self, spark: SparkSession, files: Sequence[File]) -> SourceRows:
        parse = partial(
            csv_batches,
            encoding=self.encoding,
            line_end=self.line_end,
            separator=self.separator,
            quoting=self.quoting,
            columns=self.header.columns,
        )
        names, mends = self.header.names, self.mends_bytes
        records = parse_files(spark, files, parse, names, self.line_end, mends_bytes=mends)
        return select_fields(records, self.header.fields, encoding=self.encoding)


@dataclass(frozen=True)
class PlainLayout:
    fields: Fields
    encoding: str
    line_end: str
    mends_bytes: bool

    @staticmethod
    def recognises(sample: FileSample, options: ReadOptions) -> bool:
        if options.text_column or sample.file.suffix in (".csv", ".tsv"):
            return False
        is_table = _table(sample, options) or _SENTIMENT140_ROW.match(sample.text)
        return not is_table and not any(_has_columns(_start(sample), each) for each in SEPARATORS)

    @staticmethod
    def of(sample: FileSample, options: ReadOptions) -> "PlainLayout":
        found = DiscoveredSchema.of_table(["text"], [[line.strip()] for line in sample.lines])
        named = replace(options, text_column=options.text_column or "text")
        fields = choose_fields(found, named, str(sample.file))
        return PlainLayout(fields, sample.encoding, sample.line_end, sample.is_guessed_utf8)

    def read(self, spark: SparkSession, files: Sequence[File]) -> SourceRows:
        parse = partial(line_records, encoding=self.encoding, line_end=self.line_end)
        records = parse_files(
            spark, files, parse, ["text"], self.line_end, mends_bytes=self.mends_bytes
        )
        return select_fields(records, self.fields, encoding=self.encoding)


def _start(sample: FileSample) -> str:
    return "".join(sample.lines[:_LINES_TO_LOOK_AT])


def _cells(rows: list[list[str]]) -> int:
    return sum(map(len, rows))


def _table(sample: FileSample, options: ReadOptions) -> CsvTable | None:
    """A post can look like a header, so a file that is not named as a table must also be one."""
    separators = " " if _R_HEADER.match(sample.text) else SEPARATORS
    table = find_header(partial(find_table, _start(sample), separators=separators), options)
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


def _has_row_names(table: CsvTable, sample: FileSample) -> bool:
    """R's `write.table` starts each row with its number, and the header with nothing above it."""
    is_from_r = sample.text.startswith('"') or table.separator == "\t"
    # The sample's last row may be cut short.
    rows = table.rows[: max(len(table.rows) - 1, 1)]
    are_numbered = all(len(row) == len(table.header) + 1 and row[0].isdecimal() for row in rows)
    return is_from_r and are_numbered and any(row[-1] for row in rows)


def _read_sample(lines: list[str], separator: str, width: int) -> tuple[Quoting, list[list[str]]]:
    """Spreadsheets double a quote, and Spark and R give it a backslash. Take the one that fits."""

    def count_misfits(quoting: Quoting) -> int:
        # Without a width, no row is read as unquoted.
        return sum(type(row) is BadRecord for row in csv_rows(lines, separator, quoting, 0))

    has_backslashes = any('\\"' in line for line in lines)
    quoting: Quoting = min(get_args(Quoting), key=count_misfits) if has_backslashes else "doubled"
    rows = (row for row in csv_rows(lines, separator, quoting, width) if isinstance(row, list))
    return quoting, [row for row in rows if any(row)]
