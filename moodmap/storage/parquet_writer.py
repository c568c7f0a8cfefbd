"""Store a table, and read it back."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pyarrow as pa
from pyspark import TaskContext
from pyspark.sql import DataFrame

from moodmap.spark.arrow import ArrowMap
from moodmap.spark.columns import count_by
from moodmap.storage.paths import Location, has_scheme
from moodmap_udfs.runtime.part_writer import VARIED, write_part


def write_parquet(frame: DataFrame, target: Location) -> DataFrame:
    plain = {f"parquet.enable.dictionary#{name}": "false" for name in VARIED}
    target.delete()  # whatever a failed run left
    frame.write.options(**plain).parquet(target.uri)
    return frame.sparkSession.read.schema(frame.schema).parquet(target.pattern)


def write_tweets(annotating: ArrowMap, target: Location) -> dict[str | None, int]:
    """Store the result of a pass, and count its tweets by `emotion`.

    On a disk the workers write it themselves, which is far faster than handing it back to the JVM.
    """
    if has_scheme(target.path):
        return count_by(write_parquet(annotating.result(), target), "emotion")
    attempts = target / "_attempts"
    target.delete()
    (attempts / ".made").write(b"")
    source, function, _ = annotating.undotted()
    folder, names = Path(attempts.path).resolve(), annotating.schema.names

    def write(batches: Iterator[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        task: Any = TaskContext.get()
        file = folder / f"part-{task.partitionId():05}-{task.taskAttemptId()}.snappy.parquet"
        return write_part((batch.rename_columns(names) for batch in function(batches)), file)

    counts: Counter[str | None] = Counter()
    written = source.mapInArrow(write, "file string, emotion string, tweets long").collect()  # type: ignore[arg-type]
    # Only the attempt that Spark accepts reports its file.
    for file in {row.file for row in written}:
        (attempts / file).move(target / file)
    for row in written:
        counts[row.emotion] += row.tweets
    attempts.delete()
    if not written:
        write_parquet(annotating.result().limit(0), target)
    (target / "_SUCCESS").write(b"")
    return counts
