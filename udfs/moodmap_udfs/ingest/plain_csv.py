"""Have Arrow parse a CSV file for as long as its rows can be read in only one way."""

import codecs
import io
import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from moodmap_udfs.ingest.csv_records import Columns, csv_records
from moodmap_udfs.ingest.records import Record

_LONGEST_ROW = 1 << 20


def csv_batches(
    chunks: Iterator[bytes], *, columns: Columns, **dialect: Any
) -> Iterator[Record | pa.RecordBatch]:
    """As `csv_records`, which takes over at the first row that is not plain."""
    separator, rest = dialect["separator"], b""
    is_utf8 = codecs.lookup(dialect["encoding"]).name.startswith("utf-8")
    is_usual = (dialect["line_end"], dialect["quoting"]) == ("\n", "doubled")
    if is_utf8 and is_usual and separator in ",;|\t":
        plain_rows = _plain_rows(separator, len(columns.header))
        for chunk in chunks:
            rest += chunk
            start = len(codecs.BOM_UTF8) * rest.startswith(codecs.BOM_UTF8)
            end = plain_rows.match(rest, start).end()  # type: ignore[union-attr]
            if rows := _parse(rest[start:end], separator, len(columns.header)):
                if columns.is_written and not columns.is_header(_as_lists(rows[:1])[0]):
                    break
                columns, rest = replace(columns, is_written=False), rest[end:]
                yield from _pick(rows, columns)
            if len(rest) > _LONGEST_ROW:
                break
    yield from csv_records(chain([rest], chunks), columns=columns, **dialect)


def _plain_rows(separator: str, width: int) -> re.Pattern[bytes]:
    """A plain row has every cell, none after a space, and no line that could be a row itself."""
    mark = re.escape(separator)
    line_end = "" if separator == "\t" else rf"|\r?\n(?!\d+{mark}|\xef\xbb\xbf)"
    cell = rf'(?:"(?:[^"\r\n]++|""{line_end})*+"|[^" {mark}\r\n][^{mark}\r\n]*+|)'
    row = rf"(?!\xef\xbb\xbf)(?:{cell}(?:{mark}{cell}){{{width - 1}}})?\r?\n"
    return re.compile(f"(?:{row})*+".encode())


def _parse(block: bytes, separator: str, width: int) -> pa.RecordBatch | None:
    names = list(map(str, range(width)))
    try:
        table = csv.read_csv(
            io.BytesIO(block.replace(b"\r\n", b"\n")),
            csv.ReadOptions(column_names=names, use_threads=False, block_size=len(block) + 1),
            csv.ParseOptions(delimiter=separator, newlines_in_values=True),
            csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string())),
        )
    except pa.ArrowInvalid:  # it is empty, or not UTF-8
        return None
    return pa.concat_batches(table.to_batches()) if len(table) else None


def _pick(rows: pa.RecordBatch, columns: Columns) -> Iterator[Record | pa.RecordBatch]:
    """Only a row that may be empty, or be the header, is looked at in Python."""
    first = columns.wanted[0]
    not_data = pa.array(["", columns.header[first].strip()])
    is_doubtful = pc.is_in(pc.utf8_trim_whitespace(rows[str(first)]), not_data)
    yield rows.select(columns.wanted).filter(pc.invert(is_doubtful))
    yield from columns.pick(_as_lists(rows.filter(is_doubtful)))


def _as_lists(rows: pa.RecordBatch) -> list[list[str]]:
    return [list(row.values()) for row in rows.to_pylist()]
