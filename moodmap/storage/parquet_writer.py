"""Store a table, and read it back."""

import io
from collections import Counter
from pathlib import Path
from typing import Any

import pyarrow.parquet as pq
from pyspark import TaskContext
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql.types import ArrayType, LongType, StringType, StructType

from moodmap.spark.arrow import fields_of
from moodmap.spark.internals import to_arrow_schema
from moodmap.spark.scan import Scan
from moodmap.storage.paths import Location, has_scheme
from moodmap_udfs.runtime.batches import Batches
from moodmap_udfs.runtime.part_writer import VARIED, write_part, write_whole

_WRITTEN = StructType(
    fields_of({"file": StringType(), "values": ArrayType(StringType()), "rows": LongType()})
)


class Tally(Counter[tuple[tuple[str, str | None], ...]]):
    """Rows, by pairs of a column's name and its value."""

    def by(self, column: str) -> Counter:
        totals: Counter = Counter()
        for pairs, rows in self.items():
            totals[dict(pairs).get(column)] += rows
        return totals


def write_parquet(frame: DataFrame, target: Location) -> DataFrame:
    plain = {f"parquet.enable.dictionary#{name}": "false" for name in VARIED}
    target.delete()  # whatever a failed run left
    frame.write.options(**plain).parquet(target.uri)
    return read_back(frame.sparkSession, frame.schema, target)


def read_back(spark: SparkSession, schema: StructType, target: Location) -> DataFrame:
    return spark.read.schema(schema).parquet(target.pattern)


def write_scan(rows: Scan, target: Location, *by: str) -> Tally:
    """Store some rows, and count them by their values in some columns of strings.

    On a disk the workers write them, which is far faster than handing them back to the JVM, and
    they are added to what `target` holds.
    """
    if has_scheme(target.path):
        stored = write_parquet(rows.result(), target)
        counted = stored.groupBy(*by).count().collect()
        return Tally({tuple(zip(by, values, strict=True)): rows for *values, rows in counted})
    attempts = target / "_attempts"
    (attempts / ".made").write(b"")
    folder = Path(attempts.path).resolve()

    def write(batches: Batches) -> Batches:
        task: Any = TaskContext.get()
        name = f"part-{task.partitionId():05}-{task.taskAttemptId()}.zstd.parquet"
        return write_part(batches, folder / name, by)

    counts = Tally()
    written = rows.then(write, _WRITTEN).result().collect()
    # Only the attempt that Spark accepts reports its file.
    for file in {row.file for row in written}:
        (attempts / file).move(target / file)
    for row in written:
        counts[tuple(zip(by, row["values"], strict=True))] += row.rows
    attempts.delete()
    if not written and not (target / "_SUCCESS").exists():
        write_empty(rows.schema, target)
    (target / "_SUCCESS").write(b"")
    return counts


def write_in_passing(rows: Scan, target: Location, *columns: str) -> Scan:
    """Store some columns of the rows. On a disk that happens when they are next scanned."""
    chosen = rows.select(*columns)
    if has_scheme(target.path):
        write_scan(chosen, target)
        return rows
    write_empty(chosen.schema, target)  # in case there is no row
    folder = Path(target.path).resolve()

    def write(batches: Batches) -> Batches:
        task: Any = TaskContext.get()
        # A second attempt at the task writes the same rows under the same name.
        with write_whole(folder / f"part-{task.partitionId():05}.parquet") as store:
            for batch in batches:
                store(batch.select(columns))
                yield batch

    return rows.then(write, rows.schema)


def write_empty(schema: StructType, target: Location) -> None:
    """Store a table without rows, which needs no Spark job."""
    pq.write_table(
        to_arrow_schema(schema).empty_table(), content := io.BytesIO(), store_schema=False
    )
    (target / "part-00000.parquet").write(content.getvalue())
    (target / "_SUCCESS").write(b"")
