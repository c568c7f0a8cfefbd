"""Rows as Arrow batches on the workers, where several functions can follow one another."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import starmap
from typing import Any

import polars as pl
import pyarrow as pa
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql.types import ArrayType, BinaryType, DataType, StructField, StructType

from moodmap.spark.internals import to_arrow_schema
from moodmap.spark.session import prepare_workers
from moodmap_udfs.runtime.batches import (
    Batches,
    Compute,
    chained,
    map_batches,
    rename_batches,
    unpack_table,
    with_valid_strings,
)
from moodmap_udfs.runtime.part_reader import Part, read_shares
from moodmap_udfs.runtime.summaries import Summary, summarise

Step = Callable[[Batches], Batches]

_PACKED = StructType([StructField("tables", ArrayType(BinaryType()))])
_LEAST_ROWS_A_TASK, _MOST_ROWS_A_TASK = 50_000, 1_000_000


@dataclass(frozen=True)
class Scan:
    """The rows, of `schema`, that `steps` make of the batches of `source`."""

    source: DataFrame
    schema: StructType
    steps: Sequence[Step] = ()

    @staticmethod
    def of(frame: DataFrame) -> "Scan":
        """PySpark's `mapInArrow` would take the dot in a column's name for a path into a struct."""
        source = frame.toDF(*map(_undotted, frame.columns))
        return Scan(
            source, frame.schema, [partial(rename_batches, names=frame.columns), with_valid_strings]
        )

    @staticmethod
    def of_parts(
        spark: SparkSession, parts: Sequence[Part], schema: StructType, names: Mapping[str, str]
    ) -> "Scan":
        """Have workers read Parquet files on a disk that they all see. Any value may be null."""
        rows, cores = sum(part.rows for part in parts), spark.sparkContext.defaultParallelism
        rounds = math.ceil(rows / cores / _MOST_ROWS_A_TASK)
        count = max(min(rounds * cores, rows // _LEAST_ROWS_A_TASK), 1)
        schema = StructType([StructField(column.name, column.dataType) for column in schema])
        columns = {"names": names, "schema": to_arrow_schema(schema)}
        read = partial(read_shares, parts=parts, count=count, **columns)
        return Scan(spark.range(count, numPartitions=count), schema, [read])

    def then(self, step: Step, schema: StructType) -> "Scan":
        return Scan(self.source, schema, [*self.steps, step])

    def mapped(self, compute: Compute, schema: StructType) -> "Scan":
        """Fill `schema` from what `compute` makes of each batch, and otherwise from the batch."""
        step = partial(map_batches, compute=compute, schema=to_arrow_schema(schema))
        return self.then(step, schema)

    def adding(self, compute: Compute, **columns: DataType) -> "Scan":
        """A column that is made again is moved to the end."""
        kept = [field for field in self.schema if field.name not in columns]
        return self.mapped(compute, StructType([*kept, *starmap(StructField, columns.items())]))

    def select(self, *columns: str) -> "Scan":
        return self.mapped(lambda _: {}, StructType([self.schema[name] for name in columns]))

    def result(self) -> DataFrame:
        """Hand the rows to the JVM."""
        prepare_workers(self.source.sparkSession)
        schema = StructType([StructField(_undotted(f.name), f.dataType) for f in self.schema])
        function: Any = partial(
            chained, steps=[*self.steps, partial(rename_batches, names=schema.names)]
        )
        frame = self.source.mapInArrow(function, schema)
        return frame if schema.names == self.schema.names else frame.toDF(*self.schema.names)

    def summarise(self, *summaries: Summary) -> list[pl.DataFrame]:
        """Make some bounded tables in one pass."""
        # What reaches the driver grows with the number of tasks.
        few = self.source.coalesce(2 * self.source.sparkSession.sparkContext.defaultParallelism)
        packing = Scan(few, self.schema, self.steps).then(
            partial(summarise, summaries=summaries), _PACKED
        )
        if not (by_task := packing.result().collect()):
            nothing = pa.RecordBatch.from_pylist([], to_arrow_schema(self.schema))
            return [summary.merge(summary.of_batch(nothing)) for summary in summaries]
        return [
            summary.merge(pl.concat(pl.DataFrame(unpack_table(row.tables[at])) for row in by_task))
            for at, summary in enumerate(summaries)
        ]


def _undotted(name: str) -> str:
    return name.replace(".", "<dot>").replace("`", "<tick>")
