"""Run a function of `moodmap_udfs` over a DataFrame in Arrow batches."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeVar

from pyspark.sql import DataFrame, SparkSession
from pyspark.sql.types import DataType, StructField, StructType

from moodmap.spark.internals import to_arrow_schema
from moodmap.spark.session import prepare_workers
from moodmap_udfs.runtime.batches import Compute, map_batches
from moodmap_udfs.runtime.broadcast import BroadcastModel
from moodmap_udfs.runtime.model_files import Files, digest_of

_Model = TypeVar("_Model")


@dataclass(frozen=True)
class ArrowMap:
    """Fills `schema` from what `compute` makes of each batch, and otherwise from the batch."""

    frame: DataFrame
    compute: Compute
    schema: StructType

    @staticmethod
    def adding(frame: DataFrame, compute: Compute, **columns: DataType) -> "ArrowMap":
        kept = [field for field in frame.schema if field.name.lower() not in columns]
        return ArrowMap(frame, compute, StructType(kept + fields_of(columns)))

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
    return ArrowMap.adding(frame, compute, **columns).result()


def select_computed(
    frame: DataFrame, compute: Compute, *kept: str, **columns: DataType
) -> DataFrame:
    """Return only the `kept` columns and the computed ones."""
    fields = [frame.schema[name] for name in kept] + fields_of(columns)
    return ArrowMap(frame, compute, StructType(fields)).result()


def broadcast(
    spark: SparkSession, files: Files, unpack: Callable[[Files], _Model]
) -> BroadcastModel[_Model]:
    return BroadcastModel(digest_of(files), spark.sparkContext.broadcast(files), unpack)


def fields_of(columns: dict[str, DataType]) -> list[StructField]:
    return [StructField(name, kind) for name, kind in columns.items()]


def _undotted(name: str) -> str:
    return name.replace(".", "<dot>").replace("`", "<tick>")
