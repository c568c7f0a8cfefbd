"""The fields that a source's records have, and some of their values."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cache, lru_cache
from typing import Any, Self

from pyspark.sql.types import ArrayType, DataType, StructType

from moodmap.storage.small_csv import plain_name
from moodmap_udfs.ingest import MISSING

Field = tuple[str, ...]  # a path through nested objects
EACH = "[]"  # the step of a path that goes into a list
_DEEPEST = 10


class DiscoveredSchema:
    """Finds fields by name, whatever their case, spaces and underscores."""

    def __init__(
        self,
        values: Iterable[Field],
        empty: Iterable[Field] | None = None,
        sample: Callable[[Field], Iterable[object]] = lambda field: (),
    ) -> None:
        """`empty` fields were null in a sample. Given them, records may have yet other fields."""
        self._sample, self._examples = sample, dict[Field, list[str]]()
        self.is_sample = empty is not None
        values = list(dict.fromkeys(values))
        fields = list(dict.fromkeys([*values, *(empty or ())]))
        self.objects = {field[:end] for field in fields for end in range(1, len(field))}
        self.fields = [field for field in fields if field not in self.objects]
        self._plain_values = set(values) - self.objects
        self._by_spelling: dict[str, list[Field]] = {}
        for field in (*self.fields, *sorted(self.objects)):
            self._by_spelling.setdefault(_spelling(field), []).append(field)

    @classmethod
    def of_table(cls, header: Sequence[str], rows: Sequence[Sequence[str]] = ()) -> Self:
        def cells(field: Field) -> Iterator[str]:
            place = header.index(field[0])
            return (row[place] for row in rows if place < len(row))

        return cls(((name,) for name in header if name), sample=cells)

    @classmethod
    def of_schema(
        cls, schema: StructType, sample_column: Callable[[str], list[dict]] = lambda name: []
    ) -> Self:
        """`sample_column` gives some records that have just that column."""
        by_column = cache(lambda name: _values_by_field(sample_column(name)))
        return cls(_typed_fields(schema), sample=lambda field: by_column(field[0]).get(field, ()))

    @classmethod
    def of_documents(cls, documents: Iterable[Mapping[str, Any]]) -> Self:
        values = _values_by_field(documents)
        filled = (field for field, some in values.items() if some)
        return cls(filled, values, lambda field: values.get(field, ()))

    def examples(self, field: Field) -> list[str]:
        """Give the values that a sample of the records has in a field, as text."""
        if field not in self._examples:
            written = (str(value) for value in self._sample(field))
            self._examples[field] = [each for each in written if each.strip() not in MISSING]
        return self._examples[field]

    def has(self, field: Field) -> bool:
        """Whether just this field was seen, as a value or an object."""
        return field in self.named(field)

    def named(self, field: Field) -> list[Field]:
        """List the values and objects that go by this name, the exact spelling first."""
        found = self._by_spelling.get(_spelling(field), [])
        return sorted(found, key=lambda each: ".".join(each) != ".".join(field))

    def seen(self, field: Field) -> Field | None:
        """Find a value that lies in as many lists as `field` says."""
        alike = (each for each in self.named(field) if each.count(EACH) == field.count(EACH))
        return next((each for each in alike if each not in self.objects), None)

    def possible(self, field: Field) -> Field | None:
        """A rare field can be missing from a sample, so it is asked for unless that would clash."""
        if (found := self.seen(field)) or not self.is_sample or field in self.objects:
            return found
        for end in range(1, len(field)):
            parent, step = field[:end], field[end]
            is_list = (*parent, EACH) in self.objects or (*parent, EACH) in self._plain_values
            is_other_kind = parent in self.objects and is_list != (step == EACH)
            # Spark's schemas cannot hold `User` beside `user`.
            is_respelt = any(each != parent for each in self.named(parent) if each[-1] != EACH)
            if parent in self._plain_values or is_other_kind or (is_respelt and parent[-1] != EACH):
                return None
        return field

    def __str__(self) -> str:
        names = list(dict.fromkeys(field[0][:40] for field in self.fields))
        listed = ", ".join(map(repr, names[:20])) + (" and more" if len(names) > 20 else "")
        return listed or "nothing"


@lru_cache(maxsize=1024)
def field_at(path: str) -> Field:
    """Read a path such as `includes.users[].id`."""
    return tuple(step for step in path.replace(EACH, f".{EACH}").split(".") if step)


def flattened(value: object, field: Field = ()) -> Iterator[tuple[Field, object]]:
    # MongoDB's {"$date": ...} is one value.
    is_object = isinstance(value, dict) and not all(key.startswith("$") for key in value)
    if len(field) == _DEEPEST or value in ({}, []):
        yield field, None
    elif isinstance(value, list):
        for each in value[: 500 if len(field) == 1 else 20]:
            yield from flattened(each, (*field, EACH))
    elif is_object:
        for key, each in value.items():  # type: ignore[attr-defined]
            yield from flattened(each, (*field, key))
    else:
        yield field, value


def _values_by_field(documents: Iterable[Mapping[str, Any]]) -> dict[Field, list[object]]:
    """A field that is always null has an empty list."""
    values: dict[Field, list[object]] = defaultdict(list)
    for field, value in (pair for each in documents if each for pair in flattened(each)):
        values[field] += [] if value is None else [value]
    return values


def _typed_fields(kind: DataType) -> list[Field]:
    if isinstance(kind, StructType):
        return [(entry.name, *inner) for entry in kind for inner in _typed_fields(entry.dataType)]
    if isinstance(kind, ArrayType):
        return [(EACH, *inner) for inner in _typed_fields(kind.elementType)]
    return [()]


@lru_cache(maxsize=65536)
def _spelling(field: Field) -> str:
    return "_id" if field == ("_id",) else plain_name("".join(field))


def dotted(field: Field) -> str:
    return ".".join(step for step in field if step != EACH)
