"""Run a function of `moodmap_udfs` over a DataFrame in Arrow batches."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeVar

from pyspark.sql import DataFrame, SparkSession
from pyspark.sql.types import DataType, StructField, StructType

from moodmap.spark.scan import Scan
from moodmap_udfs.runtime.batches import Compute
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
        """A column that is made again keeps its place."""
        made = {field.name: field for field in fields_of(columns)}
        kept = [made.pop(field.name.lower(), field) for field in frame.schema]
        return ArrowMap(frame, compute, StructType([*kept, *made.values()]))

    def result(self) -> DataFrame:
        return self.scan().result()

    def scan(self, rows: Scan | None = None) -> Scan:
        """Go over the frame, or over other `rows` that have its columns."""
        return (rows or Scan.of(self.frame)).mapped(self.compute, self.schema)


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
