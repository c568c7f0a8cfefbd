"""Parquet files, with their partition folders as columns."""

import math
import operator
from collections.abc import Sequence
from contextlib import suppress
from functools import cache, partial, reduce
from itertools import islice
from typing import Any, TypeVar

import pyarrow as pa
import pyarrow.parquet as pq
from py4j.protocol import Py4JJavaError
from pyspark.errors import AnalysisException
from pyspark.sql import Column, Row, SparkSession
from pyspark.sql import functions as F
from pyspark.sql.types import TimestampNTZType

from moodmap.errors import InputError
from moodmap.options import ReadOptions
from moodmap.sources.filters import Filters
from moodmap.sources.formats.sniffing import File
from moodmap.sources.listing import pattern_of
from moodmap.sources.pushdown import Condition, conditions
from moodmap.sources.schema.discovered import DiscoveredSchema, Field
from moodmap.sources.schema.mapping import choose_fields
from moodmap.sources.schema.projection import SOURCE, SourceRows, column_at, select_fields, type_at
from moodmap.storage.paths import locate
from moodmap_udfs.runtime.batches import with_valid_strings

_EXAMPLES = 200
_SAMPLED_PLACES, _ROWS_AT_PLACES, _ONE_ROW_IN = 8, 100_000, 50

_Item = TypeVar("_Item")


def read_parquet(
    spark: SparkSession, source: str, files: Sequence[File], options: ReadOptions
) -> SourceRows:
    # pandas writes nanoseconds, which Spark reads only as numbers.
    spark.conf.set("spark.sql.legacy.parquet.nanosAsLong", "true")
    is_partitioned = all("=" in str(file).rsplit("/", 2)[-2] for file in files)
    # A year such as 1899 stands for no time at all, and is not worth an error about calendars.
    reader = spark.read.options(
        mergeSchema=True, datetimeRebaseMode="CORRECTED", int96RebaseMode="CORRECTED"
    )
    paths = [file.location.pattern for file in files]
    if is_partitioned and (folder := locate(source)).is_folder():
        reader = reader.option("basePath", folder.uri)
    elif is_partitioned:
        paths = [pattern_of(source)]
    try:
        rows = reader.parquet(*paths)
    except (AnalysisException, Py4JJavaError) as error:
        raise InputError(
            f"Cannot read {source} as Parquet: a file is damaged, or the files give one column "
            "different types. Check that each is whole, or read them one at a time."
        ) from error
    found = DiscoveredSchema.of_schema(rows.schema, partial(_sample_column, files))
    fields = choose_fields(found, options, source)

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


def _sample_column(files: Sequence[File], name: str) -> list[dict]:
    """Read some rows of one column, from here and there. Spark would take a job for it."""
    chosen, rows = _spread(files, _SAMPLED_PLACES), []
    for file in chosen:
        with suppress(pa.ArrowException, OverflowError), file.location.open() as stream:
            table = pq.ParquetFile(stream, buffer_size=1 << 16, pre_buffer=False)
            groups = range(table.num_row_groups if name in table.schema_arrow.names else 0)
            places = _spread(groups, _SAMPLED_PLACES // len(chosen))
            for group in places:
                size = _ROWS_AT_PLACES // len(chosen) // len(places)
                batches = table.iter_batches(size, [group], [name], use_threads=False)
                for batch in islice(batches, 1):
                    few = _spread(range(len(batch)), size // _ONE_ROW_IN)
                    [valid] = with_valid_strings(iter([batch.take(list(few))]))
                    rows += valid.to_pylist()
    return rows


def _spread(items: Sequence[_Item], most: int) -> Sequence[_Item]:
    return items[:: max(math.ceil(len(items) / most), 1)]


def _as_column(condition: Condition) -> Column:
    value = column_at(condition.field)
    ranges = (
        (F.lit(True) if low is None else value >= low)
        & (F.lit(True) if high is None else value < high)
        for low, high in condition.ranges
    )
    return reduce(operator.or_, ranges, value.isNull())
