"""Give any source's records the same columns."""

import operator
from collections.abc import Iterable
from dataclasses import dataclass
from functools import reduce

from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F
from pyspark.sql.types import (
    ArrayType,
    DataType,
    DateType,
    LongType,
    StringType,
    StructField,
    StructType,
    TimestampNTZType,
    TimestampType,
)

from moodmap.sources.schema.discovered import EACH, Field
from moodmap.sources.schema.mapping import Choice, Fields, Formula
from moodmap.spark.columns import quoted

REJECT_REASON = "__fault"  # why the row could not be parsed
ROW = "__row"  # the row as written
SOURCE = "__source"
MISSING = ("", "na", "n/a", "nan", "nat", "none", "null", "-")

_POST = "__post"
_FALSE = (*MISSING, "false", "f", "no", "n", "0", "0.0")
_LEAST_NANOSECONDS = 10**17


def string_schema(fields: Iterable[Field]) -> StructType:
    """Ask for just these fields, as strings, so that no id is rounded."""
    children: dict[str, list[Field]] = {}
    for name, *rest in fields:
        children.setdefault(name, []).extend([tuple(rest)] if rest else [])
    return StructType([StructField(name, _type_of(rest)) for name, rest in children.items()])


def select_fields(records: DataFrame, fields: Fields, *, is_json: bool = False) -> DataFrame:
    """`records` has SOURCE, and may have FAULT and ROW. A time to be parsed is `written_time`."""
    nothing = F.lit(None).cast("string")
    fault, row = (
        F.col(name) if name in records.columns else nothing for name in (REJECT_REASON, ROW)
    )
    posts = _Posts(records, fields, is_json)
    text, time = posts.first("text"), posts.typed_time()
    is_notice = text.isNull() & posts.any("is_notice")
    if ROW in records.columns and is_json:
        # Spark reads a byte that is not UTF-8 as U+FFFD, which a text may also rightly hold.
        is_misread = text.contains("\ufffd") & (F.encode(row, "UTF-8") != row.cast("binary"))
        fault = F.coalesce(fault, F.when(is_misread, "wrong_encoding"))
    return posts.frame.select(
        *([F.trim(posts.first("id")).alias("id")] if fields["id"] else []),
        text.alias("text"),
        (nothing if time is None else time).cast("timestamp").alias("created_at"),
        posts.first("lang").alias("lang"),
        posts.first("author").alias("author"),
        (text.startswith("RT @").eqNullSafe(True) | posts.any("is_retweet")).alias("is_retweet"),
        *(posts.kept(field).alias(name) for name, field in fields.kept),
        *([posts.first("time").alias("written_time")] if fields["time"] and time is None else []),
        F.coalesce(fault, F.when(is_notice, "not_a_post")).alias(REJECT_REASON),
        F.when(fault.isNotNull() | text.isNull(), F.decode(row.cast("binary"), "UTF-8")).alias(ROW),
        SOURCE,
    )


def column_at(field: Field) -> Column:
    return reduce(Column.getField, (step for step in field[1:] if step != EACH), quoted(field[0]))


def type_at(schema: StructType, field: Field) -> DataType:
    kind: DataType = schema
    for step in field:
        kind = kind.elementType if isinstance(kind, ArrayType) else kind[step].dataType  # type: ignore[index]
    return kind


@dataclass
class _Posts:
    records: DataFrame
    fields: Fields
    is_json: bool

    @property
    def frame(self) -> DataFrame:
        page = self.fields.page
        return (
            self.records.withColumn(_POST, F.explode_outer(column_at(page)))
            if page
            else self.records
        )

    def first(self, part: str) -> Column:
        values = (self._string(choice, is_text=part == "text") for choice in self.fields[part])
        # An empty text is still a text: it tells a post from a notice.
        last = [self._raw(each).cast("string") for each in self.fields[part][-1:] if part == "text"]
        return F.coalesce(*values, *last, F.lit(None).cast("string"))

    def any(self, part: str) -> Column:
        def is_true(choice: Choice) -> Column:
            value = self._raw(choice)
            if isinstance(self._type(choice), StructType | ArrayType):
                return value.isNotNull()
            return (~F.lower(F.trim(value.cast("string"))).isin(*_FALSE)).eqNullSafe(True)

        return reduce(operator.or_, map(is_true, self.fields[part]), F.lit(False))

    def kept(self, field: Field) -> Column:
        is_list = EACH in self._local(field)
        is_written = isinstance(self._type(field), StringType) and not is_list
        return self._string(field) if is_written else self._raw(field)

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

    def _string(self, choice: Choice, *, is_text: bool = False) -> Column:
        value = self._raw(choice).cast("string")
        if isinstance(choice, Formula):
            return value
        if self.is_json and not is_text:
            # mongoexport wraps ids and times, as in {"$date": {"$numberLong": "1"}}.
            inside = F.regexp_extract(value, r'^(?:\{"\$\w+": ?)+"?([^"}]*)', 1)
            return F.when(value.startswith('{"$'), inside).when(value != "", value)
        return F.when(value != "", value)

    def _raw(self, choice: Choice) -> Column:
        if not isinstance(choice, Formula):
            return column_at(self._local(choice))
        inputs = dict(choice.inputs)

        def post(path: str) -> Column:
            value = self._raw(inputs[path]) if path in inputs else F.lit(None)
            return value.cast("array<string>" if EACH in path else "string")

        return choice.compute(post)

    def _local(self, field: Field) -> Field:
        page = self.fields.page
        return (_POST, *field[len(page) :]) if page and field[: len(page)] == page else field

    def _type(self, choice: Choice) -> DataType | None:
        return None if isinstance(choice, Formula) else type_at(self.records.schema, choice)


def _type_of(fields: list[Field]) -> DataType:
    if elements := [field[1:] for field in fields if field[0] == EACH]:
        return ArrayType(_type_of([field for field in elements if field]))
    return string_schema(fields) if fields else StringType()
