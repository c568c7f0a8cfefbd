"""Have Arrow parse the plain rows of a CSV file, which is several times faster than Python."""

import codecs
import io
import re
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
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
    """As `csv_records`, which reads the other rows, and all after one that has no clear end."""
    separator, width, rest = dialect["separator"], len(columns.header), b""
    is_utf8 = codecs.lookup(dialect["encoding"]).name.startswith("utf-8")
    is_usual = (dialect["line_end"], dialect["quoting"]) == ("\n", "doubled")
    for chunk in chunks if is_utf8 and is_usual and separator in ",;|\t" else ():
        rest += chunk
        if columns.is_written:
            if not (end := _header_end(rest, separator, columns)):
                break
            columns, rest = replace(columns, is_written=False), rest[end:]
        plain, others, rest = _sort_rows(rest, separator, width)
        if (rows := _parse(plain, separator, width)) is None:
            others += plain
        else:
            yield from _pick(rows, columns)
        yield from csv_records(iter([others]), columns=columns, **dialect)
        if len(rest) > _LONGEST_ROW:
            break
    yield from csv_records(chain([rest], chunks), columns=columns, **dialect)


def _header_end(content: bytes, separator: str, columns: Columns) -> int:
    """Give 0 unless the first row is the header."""
    start = len(codecs.BOM_UTF8) * content.startswith(codecs.BOM_UTF8)
    first = _patterns(separator, len(columns.header))[1].match(content, start)
    rows = _parse(first[0], separator, len(columns.header)) if first else None
    return first.end() if first and rows and columns.is_header(_as_lists(rows)[0]) else 0


def _sort_rows(content: bytes, separator: str, width: int) -> tuple[bytes, bytes, bytes]:
    """Give the plain rows, the other rows that have a clear end, and what follows them all."""
    plain_rows, any_row = _patterns(separator, width)
    plain, others, at = list[bytes](), list[bytes](), 0
    while row := plain_rows.match(content, at) or any_row.match(content, at):
        (plain if row.re is plain_rows else others).append(row[0])
        at = row.end()
    return b"".join(plain), b"".join(others), content[at:]


@cache
def _patterns(separator: str, width: int) -> tuple[re.Pattern[bytes], re.Pattern[bytes]]:
    """A plain row has every cell, none after a space, and no line that could be a row itself."""
    mark, no_bom = re.escape(separator), r"(?!\xef\xbb\xbf)"
    bare = rf'(?:[^" {mark}\r\n][^{mark}\r\n]*+)?'
    line_end = "" if separator == "\t" else rf"|\r?\n(?!\d+{mark}){no_bom}"
    plain = rf'(?:"(?:[^"\r\n]++|""{line_end})*+"|{bare})'
    cell = rf' *+(?:"(?:[^"]++|"")*+"|{bare})'
    return (
        re.compile(rf"(?:{no_bom}{plain}(?:{mark}{plain}){{{width - 1}}}\r?\n)++".encode()),
        re.compile(rf"{no_bom}{cell}(?:{mark}{cell})*+\r?\n".encode()),
    )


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
