"""Run a function of `moodmap_udfs` over a DataFrame in Arrow batches."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeVar

import polars as pl
import pyarrow as pa
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql.pandas.types import to_arrow_schema
from pyspark.sql.types import DataType, StructField, StructType

from moodmap.spark.session import prepare_workers
from moodmap_udfs.runtime.batches import Compute, Parcel, digest_of, map_batches
from moodmap_udfs.runtime.buckets import gather, scatter
from moodmap_udfs.scorers import Files

# A worker holds a whole bucket at once, so there are many even on few cores.
_LEAST_BUCKETS, _MOST_BUCKETS = 256, 4096

_Model = TypeVar("_Model")


@dataclass(frozen=True)
class Pass:
    """Fills `schema` from what `compute` makes of each batch, and otherwise from the batch."""

    frame: DataFrame
    compute: Compute
    schema: StructType

    @staticmethod
    def adding(frame: DataFrame, compute: Compute, **columns: DataType) -> "Pass":
        kept = [field for field in frame.schema if field.name.lower() not in columns]
        return Pass(frame, compute, StructType(kept + _fields(columns)))

    def result(self) -> DataFrame:
        source, function, schema = self.undotted()
        return source.mapInArrow(function, schema).toDF(*self.schema.names)

    def undotted(self) -> tuple[DataFrame, Any, StructType]:
        """PySpark's `mapInArrow` would take the dot in a column's name for a path into a struct."""
        prepare_workers(self.frame.sparkSession)
        schema = StructType([StructField(_undotted(f.name), f.dataType) for f in self.schema])
        function = partial(map_batches, compute=self.compute, schema=to_arrow_schema(schema))
        return self.frame.toDF(*map(_undotted, self.frame.columns)), function, schema


def with_computed(frame: DataFrame, compute: Compute, **columns: DataType) -> DataFrame:
    """Add `columns`, or replace those of the same name, with what `compute` returns."""
    return Pass.adding(frame, compute, **columns).result()


def select_computed(
    frame: DataFrame, compute: Compute, *kept: str, **columns: DataType
) -> DataFrame:
    """Return only the `kept` columns and the computed ones."""
    fields = [frame.schema[name] for name in kept] + _fields(columns)
    return Pass(frame, compute, StructType(fields)).result()


def reduce_by_key(
    frame: DataFrame,
    combine: Callable[[pa.RecordBatch], pl.DataFrame],
    merge: Callable[[pl.DataFrame], pl.DataFrame],
    condense: Callable[[pl.DataFrame], pl.DataFrame] | None = None,
    /,
    **columns: DataType,
) -> DataFrame:
    """`combine` makes each batch a table with a `key`; `merge` gets all rows of some keys.

    `condense` may shrink the tables of many batches before they are shuffled.
    """
    prepare_workers(frame.sparkSession)
    cores = frame.sparkSession.sparkContext.defaultParallelism
    buckets = min(max(_LEAST_BUCKETS, 2 * cores), _MOST_BUCKETS)
    schema = StructType(_fields(columns))
    scattering: Any = partial(scatter, combine=combine, condense=condense, buckets=buckets)
    gathering: Any = partial(gather, merge=merge, schema=to_arrow_schema(schema))
    packed = frame.mapInArrow(scattering, "bucket int, rows binary")
    return packed.repartition("bucket").sortWithinPartitions("bucket").mapInArrow(gathering, schema)


def collected(frame: DataFrame) -> pl.DataFrame:
    """Bring a bounded table to the driver."""
    batches = frame._collect_as_arrow()
    empty = to_arrow_schema(frame.schema).empty_table()
    return pl.DataFrame(pa.Table.from_batches(batches) if batches else empty)


def ship(spark: SparkSession, files: Files, unpack: Callable[[Files], _Model]) -> Parcel[_Model]:
    return Parcel(digest_of(files), spark.sparkContext.broadcast(files), unpack)


def _fields(columns: dict[str, DataType]) -> list[StructField]:
    return [StructField(name, kind) for name, kind in columns.items()]


def _undotted(name: str) -> str:
    return name.replace(".", "<dot>").replace("`", "<tick>")
