"""Give any source's records the same columns."""

import operator
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import reduce

from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F
from pyspark.sql.types import (
    ArrayType,
    DataType,
    DateType,
    DoubleType,
    FloatType,
    LongType,
    StringType,
    StructField,
    StructType,
    TimestampNTZType,
    TimestampType,
)

from moodmap.sources.schema.discovered import EACH, Field
from moodmap.sources.schema.fields import Choice, Fields, Formula
from moodmap.sources.schema.values import (
    as_id,
    credits_another,
    damage_in,
    if_plausible,
    unless_missing,
)
from moodmap.spark.columns import quoted, union_by_name
from moodmap_udfs.ingest.repairs import DAMAGE, REPAIRED

REJECT_REASON = "__fault"  # why the row could not be parsed
ROW = "__row"  # the row as written
SOURCE = "__source"
IDENTITY = "__identity"  # what a service gives every version and copy of one post

_POST, _TEXT = "__post", "__text"
_FALSE = ("false", "f", "no", "n", "0", "0.0", "-")
_LEAST_NANOSECONDS = 10**17


@dataclass(frozen=True)
class SourceRows:
    """A source's rows in the same columns as any other's, and how they were read."""

    frame: DataFrame
    fields: Sequence[Fields]
    encodings: Sequence[str] = ()
    passed_over: Sequence[str] = ()

    @staticmethod
    def union(parts: Sequence["SourceRows"]) -> "SourceRows":
        frame = union_by_name([part.frame for part in parts])
        fields = [fields for part in parts for fields in part.fields]
        return SourceRows(frame, fields, [name for part in parts for name in part.encodings])


def string_schema(fields: Iterable[Field]) -> StructType:
    """Ask for just these fields, as strings, so that no id is rounded."""
    children: dict[str, list[Field]] = {}
    for name, *rest in fields:
        children.setdefault(name, []).extend([tuple(rest)] if rest else [])
    return StructType([StructField(name, _type_of(rest)) for name, rest in children.items()])


def select_fields(
    records: DataFrame, fields: Fields, *, encoding: str = "utf-8", is_json: bool = False
) -> SourceRows:
    """`records` has SOURCE, and may have REJECT_REASON, ROW and REPAIRED.

    A time that is still to be parsed is `written_time`.
    """
    frames = [_select(_Posts(records, fields, is_json))]
    if fields.replies:
        replies = _select(_Posts(records, fields.replies, is_json))
        frames.append(replies.where(F.col("text").isNotNull() & F.col(REJECT_REASON).isNull()))
    return SourceRows(union_by_name(frames), [fields], [encoding])


def _select(posts: "_Posts") -> DataFrame:
    fields, nothing = posts.fields, F.lit(None).cast("string")
    fault, row, repaired = (
        F.col(name) if name in posts.records.columns else nothing
        for name in (REJECT_REASON, ROW, REPAIRED)
    )
    # In a step of its own, the text is worked out once however often it is used.
    frame = posts.frame.withColumn(_TEXT, posts.first("text"))
    text, time = F.col(_TEXT), posts.typed_time()
    is_notice = text.isNull() & posts.any("is_notice")
    if ROW in posts.records.columns and posts.is_json:
        # Spark reads a byte that is not UTF-8 as U+FFFD, which a text may also rightly hold.
        is_misread = text.contains("\ufffd") & (F.encode(row, "UTF-8") != row.cast("binary"))
        fault = F.coalesce(fault, F.when(is_misread, "wrong_encoding"))
    return frame.select(
        *([as_id(posts.first("id")).alias("id")] if fields["id"] else []),
        text.alias("text"),
        (nothing.cast("timestamp") if time is None else if_plausible(time)).alias("created_at"),
        F.trim(posts.first("lang")).alias("lang"),
        F.trim(posts.first("author")).alias("author"),
        (credits_another(text) | posts.any("is_retweet")).alias("is_retweet"),
        *(posts.kept(field).alias(name) for name, field in fields.kept),
        *([posts.first("time").alias("written_time")] if fields["time"] and time is None else []),
        F.coalesce(fault, F.when(is_notice, "not_a_post")).alias(REJECT_REASON),
        F.when(fault.isNotNull() | text.isNull(), F.decode(row.cast("binary"), "UTF-8")).alias(ROW),
        SOURCE,
        posts.first("identity").alias(IDENTITY),
        damage_in(text, fields.damage).alias(DAMAGE),
        repaired.alias(REPAIRED),
    )


def column_at(field: Field) -> Column:
    return reduce(Column.getField, (step for step in field[1:] if step != EACH), quoted(field[0]))


def type_at(schema: StructType, field: Field) -> DataType:
    kind: DataType = schema
    for step in field:
        kind = kind.elementType if isinstance(kind, ArrayType) else kind[step].dataType  # type: ignore[index]
    return kind


class _Posts:
    def __init__(self, records: DataFrame, fields: Fields, is_json: bool) -> None:
        self.records, self.fields, self.is_json = records, fields, is_json
        self._inputs: dict[tuple[Field | None, bool], Column] = {}

    @property
    def frame(self) -> DataFrame:
        page = self.fields.page
        return (
            self.records.withColumn(_POST, F.explode_outer(_elements(page)))
            if page
            else self.records
        )

    def first(self, part: str) -> Column:
        values = (self._string(choice, part) for choice in self.fields[part])
        # An empty text is still a text: it tells a post from a notice.
        texts = self.fields[part][-1:] if part == "text" else []
        last = [F.when(self._raw(each).isNotNull(), "") for each in texts]
        return F.coalesce(*values, *last, F.lit(None).cast("string"))

    def any(self, part: str) -> Column:
        def is_true(choice: Choice) -> Column:
            value = self._raw(choice)
            if isinstance(self._type(choice), StructType | ArrayType):
                return value.isNotNull()
            if isinstance(self._type(choice), StringType):
                value = unless_missing(value)
            return (~F.lower(F.trim(value.cast("string"))).isin(*_FALSE)).eqNullSafe(True)

        return reduce(operator.or_, map(is_true, self.fields[part]), F.lit(False))

    def kept(self, field: Field) -> Column:
        kind, value = None if EACH in self._local(field) else self._type(field), self._raw(field)
        if isinstance(kind, FloatType | DoubleType):
            return F.when(~F.isnan(value), value)
        return self._string(field, "keep") if isinstance(kind, StringType) else value

    def typed_time(self) -> Column | None:
        if not (choices := self.fields["time"]):
            return None
        time, kind = self._raw(choices[0]), self._type(choices[0])
        if isinstance(kind, TimestampNTZType | DateType):
            # A time without a zone is UTC, whatever the session's zone is.
            return F.from_utc_timestamp(time.cast("timestamp"), F.current_timezone())
        if isinstance(kind, LongType):
            # pandas writes nanoseconds, which Spark reads only as numbers.
            examples = self.frame.select(time).dropna().head(1)
            if examples and examples[0][0] >= _LEAST_NANOSECONDS:
                microseconds = F.call_function("div", time, F.lit(1000))
                return F.timestamp_micros(F.when(time > 0, microseconds))
        return time if isinstance(kind, TimestampType) else None

    def _string(self, choice: Choice, part: str) -> Column:
        value = self._raw(choice).cast("string")
        if isinstance(choice, Formula):
            return value
        if self.is_json and part != "text":
            # mongoexport wraps ids and times, as in {"$date": {"$numberLong": "1"}}.
            inside = F.regexp_extract(value, r'^(?:\{"\$\w+": ?)+"?([^"}]*)', 1)
            is_usable = F.lit(True) if part == "keep" else ~value.startswith('{"')
            return F.when(value.startswith('{"$'), inside).when(is_usable, unless_missing(value))
        return unless_missing(value)

    def _raw(self, choice: Choice) -> Column:
        if not isinstance(choice, Formula):
            return column_at(self._local(choice))
        inputs = dict(choice.inputs)

        def post(path: str) -> Column:
            key = (inputs.get(path), EACH in path)
            if key not in self._inputs:  # each step of a column is a call to the JVM
                self._inputs[key] = self._input(*key)
            return self._inputs[key]

        return choice.compute(post)

    def _input(self, field: Field | None, is_list: bool) -> Column:
        value = self._raw(field) if field else F.lit(None)
        return value.cast("array<string>") if is_list else unless_missing(value.cast("string"))

    def _local(self, field: Field) -> Field:
        page = self.fields.page
        return (_POST, *field[len(page) :]) if page and field[: len(page)] == page else field

    def _type(self, choice: Choice) -> DataType | None:
        return None if isinstance(choice, Formula) else type_at(self.records.schema, choice)


def _elements(page: Field) -> Column:
    """A list inside a list is laid end to end."""
    lists = column_at(page)
    return F.flatten(F.array_compact(lists)) if page.count(EACH) > 1 else lists


def _type_of(fields: list[Field]) -> DataType:
    if elements := [field[1:] for field in fields if field[0] == EACH]:
        return ArrayType(_type_of([field for field in elements if field]))
    return string_schema(fields) if fields else StringType()
