"""Small helpers for DataFrame columns."""

from collections.abc import Sequence
from functools import reduce
from typing import Any

from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F

from moodmap.errors import InputError


def quoted(name: str) -> Column:
    """The column of exactly this name, even if it has a dot in it."""
    return F.col("`" + name.replace("`", "``") + "`")


def require_columns(frame: DataFrame, *names: str, remedy: str) -> None:
    if not isinstance(frame, DataFrame):
        kind = f"{type(frame).__module__.partition('.')[0]}.{type(frame).__name__}"
        raise InputError(
            f"The tweets are a {kind.removeprefix('builtins.')}, not a Spark DataFrame. Make one "
            "with spark.createDataFrame(table) or moodmap.read_tweets(spark, path)."
        )
    for name in names:
        if name not in frame.columns:
            raise InputError(f"The tweets have no column {name!r}; found {frame.columns}. {remedy}")


def with_text_in(tweets: DataFrame, text_column: str) -> DataFrame:
    """Give the column of texts the name `text`. A column of that name takes the other's."""
    require_columns(tweets, text_column, remedy="Name the column of texts with text_column=.")
    return swap_text(tweets, text_column)


def swap_text(frame: DataFrame, text_column: str) -> DataFrame:
    if text_column == "text":
        return frame
    swapped = {text_column: "text", "text": text_column}
    return frame.toDF(*(swapped.get(name, name) for name in frame.columns))


def union_by_name(frames: Sequence[DataFrame]) -> DataFrame:
    return reduce(lambda first, second: first.unionByName(second, allowMissingColumns=True), frames)


def looked_up(key: Column, values: dict) -> Column:
    return F.create_map(*(F.lit(item) for pair in values.items() for item in pair))[key]


def count_by(frame: DataFrame, column: str) -> dict[Any, int]:
    return {row[0]: row[1] for row in frame.groupBy(column).count().collect()}
