"""Small helpers for DataFrame columns."""

from collections.abc import Iterable
from typing import Any

from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F
from pyspark.sql.types import ArrayType, StringType, StructField, StructType

from moodmap.errors import InputError

ENTITIES = ArrayType(StructType([StructField(n, StringType()) for n in ("text", "type", "key")]))


def quoted(name: str) -> Column:
    """The column of exactly this name, even if it has a dot in it."""
    return F.col("`" + name.replace("`", "``") + "`")


def require_columns(frame: DataFrame, *names: str, remedy: str) -> None:
    for name in names:
        if name not in frame.columns:
            raise InputError(f"The tweets have no column {name!r}; found {frame.columns}. {remedy}")


def require_text(tweets: DataFrame) -> None:
    require_columns(tweets, "text", remedy="Rename the column of texts, or use read_tweets.")


def looked_up(key: Column, values: dict) -> Column:
    return F.create_map(*(F.lit(item) for pair in values.items() for item in pair))[key]


def is_among(column: str, values: Iterable[str]) -> Column:
    """As `isin`, which would take a call to the JVM for each value."""
    written = (f"string(X'{value.encode().hex()}')" for value in sorted(set(values)))
    return F.expr(f"`{column}` in ({', '.join(written) or 'null'})")


def count_by(frame: DataFrame, column: str) -> dict[Any, int]:
    return {row[0]: row[1] for row in frame.groupBy(column).count().collect()}
