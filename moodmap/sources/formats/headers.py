"""A table's header, and the columns that are read under it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from moodmap.errors import InputError
from moodmap.options import ReadOptions
from moodmap.sources.schema.column_names import (
    OTHER_NAMES,
    could_be_post,
    ends_like_text,
    is_text_name,
)
from moodmap.sources.schema.discovered import DiscoveredSchema
from moodmap.sources.schema.fields import Fields
from moodmap.sources.schema.mapping import choose_fields
from moodmap.storage.small_csv import CsvTable, HeaderTest, plain_name
from moodmap_udfs.ingest.csv_records import Columns

_LONGEST_NAME = 200


@dataclass(frozen=True)
class Header:
    fields: Fields
    columns: Columns

    @staticmethod
    def of(
        names: Sequence[str],
        rows: Sequence[Sequence[str]],
        options: ReadOptions,
        source: str,
        *,
        is_written: bool = True,
        added: Sequence[str] = (),
    ) -> "Header":
        """`rows` are a sample. `added` names the columns that the reader supplies itself."""
        fields = choose_fields(DiscoveredSchema.of_table([*names, *added], rows), options, source)
        for (name,) in fields.read("text"):
            if [each.lower() for each in names].count(name.lower()) > 1:
                raise InputError(
                    f"{source} has two columns named {name!r}. Rename one, and name the other "
                    "with --text-column."
                )

        def places(*parts: str) -> list[int]:
            return [names.index(name) for (name,) in fields.read(*parts) if name in names]

        wanted = tuple(dict.fromkeys([*places("text"), *places()]))
        least = max(places("text", "id", "time")) + 1
        return Header(fields, Columns(tuple(names), wanted, least, is_written))

    @property
    def names(self) -> list[str]:
        return [self.columns.header[place] for place in self.columns.wanted]


def find_header(
    find: Callable[[HeaderTest], CsvTable | None], options: ReadOptions
) -> CsvTable | None:
    """Look for a usual name of the text, and only then for one that merely ends like it."""
    return find(header_test(options, loosely=False)) or find(header_test(options, loosely=True))


def header_test(options: ReadOptions, loosely: bool) -> HeaderTest:
    """A header has a name for the text. With other usual names too, it beats a title."""

    def is_header(row: list[str]) -> int:
        names = [cell for cell in row if len(cell) <= _LONGEST_NAME]
        has_others = any(plain_name(name) in OTHER_NAMES for name in names)
        is_named = any(is_text_name(name, options) for name in names)
        # "1,my first tweet" is data.
        if loosely and not options.text_column and len(row) > 1 and not any(map(str.isdigit, row)):
            is_named |= any(
                ends_like_text(n) and (has_others or not could_be_post(n)) for n in names
            )
        return 1 + has_others if is_named else 0

    return is_header


def describe_titles(table: CsvTable, source: str) -> list[str]:
    """Name the rows above the header, and fail if one could be a post."""

    def shape(row: Sequence[str]) -> list[bool]:
        """Whether each filled cell starts as an id or a time does."""
        return [cell.strip()[0].isdigit() for cell in row if cell.strip()]

    for title in table.titles:
        is_like_a_row = any(shape(title)) and shape(title) in map(shape, table.rows)
        is_as_wide = len(shape(title)) == len(shape(table.header))
        # Only a text's name makes such a header one, and a post can read like that.
        if is_like_a_row if table.score > 1 else is_as_wide:
            raise InputError(
                f"{source} has {_quote(title)} above its header {_quote(table.header)}, and that "
                "could be a post. Put the header first or, for a post a line, add --plain-text."
            )
    return [f"the title {_quote(title)}" for title in table.titles]


def _quote(row: Sequence[str]) -> str:
    return repr(", ".join(filter(None, row))[:60])
