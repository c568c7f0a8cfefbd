"""A table's header, and the columns that are read under it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from moodmap.errors import InputError
from moodmap.options import ReadOptions
from moodmap.sources.schema.discovered import DiscoveredSchema
from moodmap.sources.schema.mapping import OTHER_NAMES, Fields, choose_fields, is_text_name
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
        options: ReadOptions,
        source: str,
        *,
        is_written: bool = True,
        added: Sequence[str] = (),
    ) -> "Header":
        """`added` names the columns that the reader supplies itself."""
        fields = choose_fields(DiscoveredSchema.of_header([*names, *added]), options, source)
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
        # "1,my first tweet" is data.
        may_guess = loosely and len(row) > 1 and not any(cell.strip().isdigit() for cell in row)
        names = [cell for cell in row if len(cell) <= _LONGEST_NAME]
        if not any(is_text_name(name, options, loosely=may_guess) for name in names):
            return 0
        return 1 + any(plain_name(name) in OTHER_NAMES for name in names)

    return is_header
