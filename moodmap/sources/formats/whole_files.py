"""Run a parser over whole files, read through Hadoop's file systems, a task to a few files."""

from collections.abc import Sequence
from functools import partial
from typing import Any

from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as F

from moodmap.sources.formats.sniffing import CODECS, File
from moodmap.sources.schema.projection import REJECT_REASON, ROW, SOURCE
from moodmap.spark.internals import freeze_plan
from moodmap.spark.session import changed_settings, prepare_workers
from moodmap_udfs.ingest.records import Parser, parse_files

_TASK_BYTES = 64 * 2**20


def read_pieces(spark: SparkSession, files: Sequence[File], separator: str | None) -> DataFrame:
    """Give the `value` between each two separators, by default each line, and its SOURCE."""
    reader = spark.read.option("io.compression.codecs", CODECS)
    pieces = reader.text([file.pattern for file in files], lineSep=separator)
    return pieces.withColumn(SOURCE, F.col("_metadata.file_path"))


def parse_streams(
    spark: SparkSession, files: Sequence[File], parse: Parser, names: Sequence[str], separator: str
) -> DataFrame:
    """Give the parser's columns, FAULT, ROW and SOURCE.

    Spark hands a file over in pieces, cut at `separator`, so that no file need fit in memory.
    """
    prepare_workers(spark)
    pieces = read_pieces(spark, files, separator).select(
        F.col(SOURCE).alias("file"), F.col("value").cast("binary").alias("piece")
    )
    function: Any = partial(
        parse_files, parse=parse, separator=separator.encode(), columns=len(names)
    )
    schema = ", ".join(f"`{number}` string" for number in range(len(names) + 3))
    return (
        _unsplit(pieces, files)
        .mapInArrow(function, schema)
        .toDF(*names, REJECT_REASON, ROW, SOURCE)
    )


def _unsplit(scan: DataFrame, files: Sequence[File]) -> DataFrame:
    """Plan the scan under settings that leave each file in one task."""
    spark, sizes = scan.sparkSession, [file.size for file in files]
    fair_share = sum(sizes) // spark.sparkContext.defaultParallelism + 1
    settings = {
        "spark.sql.files.maxPartitionBytes": str(max(*sizes, min(fair_share, _TASK_BYTES))),
        "spark.sql.files.openCostInBytes": "0",
        "spark.sql.files.minPartitionNum": "1",
    }
    with changed_settings(spark, settings):
        return freeze_plan(scan)
