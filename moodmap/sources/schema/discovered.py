"""The fields that a source's records have."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from typing import Any, Self

from pyspark.sql.types import ArrayType, DataType, StructType

from moodmap.storage.small_csv import plain_name

Field = tuple[str, ...]  # a path through nested objects
EACH = "[]"  # the step of a path that goes into a list
_DEEPEST = 7


class DiscoveredSchema:
    """Finds fields by name, whatever their case, spaces and underscores."""

    def __init__(self, values: Iterable[Field], empty: Iterable[Field] | None = None) -> None:
        """`empty` fields were null in a sample. Given them, records may have yet other fields."""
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
    def of_header(cls, header: Sequence[str]) -> Self:
        return cls((name,) for name in header if name)

    @classmethod
    def of_schema(cls, schema: StructType) -> Self:
        return cls(_typed_fields(schema))

    @classmethod
    def of_documents(cls, documents: Iterable[Mapping[str, Any]]) -> Self:
        pairs = [pair for document in documents if document for pair in flattened(document)]
        values = (field for field, value in pairs if value is not None)
        return cls(values, (field for field, value in pairs if value is None))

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
        for each in value[:20]:
            yield from flattened(each, (*field, EACH))
    elif is_object:
        for key, each in value.items():  # type: ignore[attr-defined]
            yield from flattened(each, (*field, key))
    else:
        yield field, value


def _typed_fields(kind: DataType) -> list[Field]:
    if isinstance(kind, StructType):
        return [(entry.name, *inner) for entry in kind for inner in _typed_fields(entry.dataType)]
    if isinstance(kind, ArrayType):
        return [(EACH, *inner) for inner in _typed_fields(kind.elementType)]
    return [()]


@lru_cache(maxsize=65536)
def _spelling(field: Field) -> str:
    return "_id" if field == ("_id",) else plain_name("".join(field))
