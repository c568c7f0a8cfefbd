"""Say what the reader took each column of an input for."""

import codecs
from collections.abc import Collection

from moodmap.sources.schema.projection import SourceRows
from moodmap.storage.manifest import ReadAs

# Each part's name for the user, and the column that holds it once it is selected.
_PARTS = {
    "text": ("text", "text"),
    "id": ("id", "id"),
    "time": ("time", "written_time"),
    "author": ("author", "author"),
    "lang": ("language", "lang"),
}
_MOST_NAMED = 5


def describe_reading(rows: SourceRows, filled: Collection[str]) -> ReadAs:
    """`filled` names the columns that have a value, where the whole input has been looked at."""
    columns: dict[str, str | None] = {}
    for part, (label, column) in _PARTS.items():
        names = dict.fromkeys(name for each in rows.fields for p, name in each.shown if p == part)
        later = "a field that comes later" if column in filled else None
        columns[label] = " or ".join(list(names)[:_MOST_NAMED]) or later
    others = {name for name in rows.encodings if not codecs.lookup(name).name.startswith("utf-8")}
    passed_over = list(dict.fromkeys(rows.passed_over))
    more = [f"{len(passed_over) - _MOST_NAMED:,} more"] * (len(passed_over) > _MOST_NAMED)
    return ReadAs(
        columns=columns, encodings=sorted(others), passed_over=passed_over[:_MOST_NAMED] + more
    )
