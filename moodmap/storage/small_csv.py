"""Small CSV files, and the first lines of large ones, as people save and open them."""

import csv
import io
import re
import unicodedata
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

import polars as pl

from moodmap_udfs.ingest import MAX_LINE, TITLE_ROWS

SEPARATORS = ",;\t|"
_FORMULA_STARTS = "-=+@\t\r"
TEXT_MARK = f"^'(?=[{_FORMULA_STARTS}])"  # keeps a spreadsheet from running a cell
csv.field_size_limit(MAX_LINE)

HeaderTest = Callable[[list[str]], int]  # 0 for no header; of two headers, the higher wins


@dataclass(frozen=True)
class CsvTable:
    separator: str
    titles: list[list[str]]  # the rows above the header
    header: list[str]
    rows: list[list[str]]
    score: int


def plain_name(name: str) -> str:
    """Reduce `Tweet Text`, `tweet_text` and `TweetText` to one spelling."""
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKC", name).casefold())


def find_table(
    content: str, is_header: HeaderTest, separators: str = SEPARATORS
) -> CsvTable | None:
    """Find the separator, and the row that `is_header` likes best."""
    return _best_table(
        table
        for separator in separators
        for table in _tables_in(rows_by(content, separator), is_header, separator)
    )


def table_in(rows: list[list[str]], is_header: HeaderTest) -> CsvTable | None:
    return _best_table(_tables_in(rows, is_header))


def _tables_in(rows: list[list[str]], is_header: HeaderTest, separator: str = "") -> list[CsvTable]:
    return [
        CsvTable(
            separator, rows[:number], [name.strip() for name in row], rows[number + 1 :], score
        )
        for number, row in enumerate(rows[:TITLE_ROWS])
        if (score := is_header(row))
    ]


def _best_table(tables: Iterable[CsvTable]) -> CsvTable | None:
    def flaws(table: CsvTable) -> tuple[int, ...]:
        # A title such as "Tweet" can pass for a header, but fills only one cell.
        is_lone = sum(map(bool, table.header)) < 2
        return is_lone, -table.score, len(table.titles), -len(table.header)

    return min(tables, key=flaws, default=None)


def rows_of(content: str) -> list[list[str]]:
    """Read a file that has no header, by the separator that gives the most cells."""
    readings = (rows_by(content, separator) for separator in SEPARATORS)
    return max(readings, key=lambda rows: sum(map(len, rows)))


def to_csv(header: Sequence[str], rows: Iterable[Sequence[object]]) -> bytes:
    content = io.StringIO()
    cells = ([_as_text(cell) for cell in row] for row in rows)
    csv.writer(content, lineterminator="\n").writerows([header, *cells])
    return content.getvalue().encode()


def from_csv(content: bytes, text_columns: Iterable[str]) -> pl.DataFrame:
    """Read what `to_csv` wrote. A text column stays text, even if it holds only digits."""
    texts = set(text_columns).intersection(pl.read_csv(content, n_rows=0).columns)
    table = pl.read_csv(
        content, schema_overrides=dict.fromkeys(texts, pl.String), infer_schema_length=None
    )
    return table.with_columns(pl.col(pl.String).str.replace(f"^'([{_FORMULA_STARTS}])", "$1"))


def rows_by(content: str, separator: str) -> list[list[str]]:
    reader = csv.reader(io.StringIO(content, newline=None), delimiter=separator)
    return [row for row in reader if any(cell.strip() for cell in row)]


def _as_text(cell: object) -> object:
    """A spreadsheet would run a cell that starts like a formula."""
    is_formula = isinstance(cell, str) and cell.startswith(tuple(_FORMULA_STARTS))
    return f"'{cell}" if is_formula else cell
