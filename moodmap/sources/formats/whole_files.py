"""Run a parser over whole files, a task to a few of them."""

import heapq
from collections import defaultdict
from collections.abc import Sequence
from functools import partial
from itertools import islice
from typing import Any

from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as F
from pyspark.sql.types import StringType, StructField, StructType

from moodmap.sources.formats.sniffing import File, endless_line
from moodmap.sources.schema.projection import REJECT_REASON, ROW, SOURCE
from moodmap.spark.internals import freeze_plan
from moodmap.spark.scan import Scan
from moodmap.spark.session import changed_settings
from moodmap_udfs.ingest.containers import chunks_of
from moodmap_udfs.ingest.records import FileParser, Members, Parser
from moodmap_udfs.ingest.repairs import REPAIRED

_TASK_BYTES = 64 * 2**20
# Hadoop's own zstd needs a native library, which PySpark lacks.
_CODECS = "io.airlift.compress.zstd.ZstdCodec,org.apache.parquet.hadoop.codec.ZstandardCodec"
_PROBE_BYTES, _PROBES_AT_A_PLACE = 1 << 16, 1000  # Spark can hold a piece of twice their product


def parse_files(
    spark: SparkSession,
    files: Sequence[File],
    parse: Parser,
    names: Sequence[str],
    separator: str,
    *,
    mends_bytes: bool = False,
) -> DataFrame:
    """Give the parser's columns, REJECT_REASON, ROW, REPAIRED and SOURCE.

    Workers open a file on a disk themselves. Any other, Spark hands over in pieces that it cuts
    at `separator`. Either way, no file need fit in memory.
    """
    parser = FileParser(parse, len(names), mends_bytes)
    fair_share = sum(file.size for file in files) // spark.sparkContext.defaultParallelism + 1
    task_bytes = min(fair_share, _TASK_BYTES)
    read: Any
    if _are_on_disk(files):
        shares = _share_out(files, task_bytes)
        source = spark.range(len(shares), numPartitions=len(shares))
        read = partial(parser.read_from_disk, shares=shares)
    else:
        source = _read_unsplit(spark, files, separator, task_bytes)
        read = partial(parser.read_pieces, separator=separator.encode(), members=_members(files))
    columns = [*names, REJECT_REASON, ROW, REPAIRED, SOURCE]
    schema = StructType([StructField(str(at), StringType()) for at in range(len(columns))])
    return Scan(source, schema, [read]).result().toDF(*columns)


def read_pieces(spark: SparkSession, files: Sequence[File], separator: str | None) -> DataFrame:
    """Give the `value` between each two separators, by default each line, and its SOURCE."""
    for file in files:
        _check_pieces(file, (separator or "\n").encode())
    patterns = list(dict.fromkeys(file.location.pattern for file in files))
    pieces = spark.read.option("io.compression.codecs", _CODECS).text(patterns, lineSep=separator)
    return pieces.withColumn(SOURCE, F.col("_metadata.file_path"))


def _are_on_disk(files: Sequence[File]) -> bool:
    return all(file.location.on_disk for file in files)


def _members(files: Sequence[File]) -> Members:
    members = defaultdict(list)
    for file in files:
        members[str(file.location.on_disk or file.location)].append(file.member)
    return dict(members)


def _share_out(files: Sequence[File], task_bytes: int) -> list[Members]:
    """Give each file, the largest first, to the task that has least so far."""
    tasks = min(len(files), -(-sum(file.size for file in files) // task_bytes))
    shares: list[tuple[int, int, list[File]]] = [(0, number, []) for number in range(tasks)]
    for file in sorted(files, key=lambda file: -file.size):
        size, number, share = heapq.heappop(shares)
        share.append(file)
        heapq.heappush(shares, (size + file.size, number, share))
    return [_members(share) for _, _, share in shares]


def _read_unsplit(
    spark: SparkSession, files: Sequence[File], separator: str, task_bytes: int
) -> DataFrame:
    """Plan the scan under settings that leave each file in one task."""
    pieces = read_pieces(spark, files, separator).select(
        F.col(SOURCE).alias("file"), F.col("value").cast("binary").alias("piece")
    )
    settings = {
        "spark.sql.files.maxPartitionBytes": str(max(task_bytes, *(file.size for file in files))),
        "spark.sql.files.openCostInBytes": "0",
        "spark.sql.files.minPartitionNum": "1",
    }
    with changed_settings(spark, settings):
        return freeze_plan(pieces)


def _check_pieces(file: File, separator: bytes) -> None:
    """Spark holds a whole piece in memory, so look here and there for one that has no end."""
    stride = _PROBE_BYTES * _PROBES_AT_A_PLACE
    if file.size <= stride:
        return
    with file.location.open() as stream:
        for place in range(0, file.size - stride, stride):
            stream.seek(place)
            probes = islice(chunks_of(stream, _PROBE_BYTES), _PROBES_AT_A_PLACE)
            if not any(separator in probe for probe in probes):
                raise endless_line(file)
