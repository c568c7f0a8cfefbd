"""Parquet files, with their partition folders as columns."""

import operator
from collections.abc import Sequence
from functools import cache, reduce
from typing import Any

from py4j.protocol import Py4JJavaError
from pyspark.errors import AnalysisException
from pyspark.sql import Column, DataFrame, Row, SparkSession
from pyspark.sql import functions as F
from pyspark.sql.types import TimestampNTZType

from moodmap.errors import InputError
from moodmap.options import ReadOptions
from moodmap.sources.filters import Filters
from moodmap.sources.formats.detect import pattern_of
from moodmap.sources.formats.sniffing import File
from moodmap.sources.pushdown import Condition, conditions
from moodmap.sources.schema.discovered import DiscoveredSchema, Field
from moodmap.sources.schema.mapping import choose_fields
from moodmap.sources.schema.projection import SOURCE, column_at, select_fields, type_at

_EXAMPLES = 200


def read_parquet(
    spark: SparkSession, source: str, files: Sequence[File], options: ReadOptions
) -> DataFrame:
    # pandas writes nanoseconds, which Spark reads only as numbers.
    spark.conf.set("spark.sql.legacy.parquet.nanosAsLong", "true")
    is_partitioned = all("=" in str(file).rsplit("/", 2)[-2] for file in files)
    paths = [pattern_of(source)] if is_partitioned else [file.pattern for file in files]
    try:
        rows = spark.read.parquet(*paths, mergeSchema=True)
    except (AnalysisException, Py4JJavaError) as error:
        raise InputError(
            f"Cannot read {source} as Parquet: a file is damaged, or the files give one column "
            "different types. Check that each is whole, or read them one at a time."
        ) from error
    fields = choose_fields(DiscoveredSchema.of_schema(rows.schema), options, source)

    @cache
    def examples(first: Field, second: Field) -> list[tuple[Any, Any]]:
        pairs = rows.select(column_at(first).alias("a"), column_at(second).alias("b"))
        found = pairs.limit(_EXAMPLES).dropna().collect()
        return [(a.asDict() if isinstance(a, Row) else a, b) for a, b in found]

    records = rows.withColumn(SOURCE, F.col("_metadata.file_path"))
    for condition in conditions(Filters.of(options), fields, examples):
        # Spark cannot push these down, and would compare them in the session's zone.
        if not isinstance(type_at(rows.schema, condition.field), TimestampNTZType):
            records = records.where(_as_column(condition))
    return select_fields(records, fields)


def _as_column(condition: Condition) -> Column:
    value = column_at(condition.field)
    ranges = (
        (F.lit(True) if low is None else value >= low)
        & (F.lit(True) if high is None else value < high)
        for low, high in condition.ranges
    )
    return reduce(operator.or_, ranges, value.isNull())
