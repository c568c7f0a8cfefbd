"""Any input to canonical tweets, with a reason for every row that is dropped."""

import re
from dataclasses import dataclass
from functools import cached_property, reduce
from typing import Any

from py4j.protocol import Py4JJavaError
from pyspark.sql import Column, DataFrame, SparkSession
from pyspark.sql import functions as F

from moodmap.errors import InputError
from moodmap.options import ReadOptions, tuples_of
from moodmap.sources import duplicates, times
from moodmap.sources.duplicates import IS_DUPLICATE, SHARES_ID
from moodmap.sources.filters import Filters
from moodmap.sources.formats import detect
from moodmap.sources.formats.mongodb import read_mongodb
from moodmap.sources.formats.parquet_files import read_parquet
from moodmap.sources.formats.sniffing import File
from moodmap.sources.row_counts import Ingested
from moodmap.sources.schema.mapping import CANONICAL
from moodmap.sources.schema.projection import REJECT_REASON, ROW, SOURCE
from moodmap.spark.columns import quoted
from moodmap.spark.internals import freeze_plan, persist
from moodmap.spark.progress import Stopwatch
from moodmap.storage.fingerprints import digest
from moodmap.storage.mongo_address import is_mongodb
from moodmap_udfs.ingest import MAX_TEXT_BYTES

_ROWS_A_TASK = 500_000
_UNPACKING = re.compile(r"EOFException|ZipException|compress\.")


@dataclass(frozen=True)
class Input:
    """A source that is read when it is first needed."""

    spark: SparkSession
    path: str
    options: ReadOptions
    stopwatch: Stopwatch
    may_be_empty: bool = False  # once it is filtered

    @cached_property
    def ingested(self) -> Ingested:
        with self.stopwatch.stage("read", "Reading and checking ids"):
            return ingest(self.spark, self.path, self.options, self.listed)

    @cached_property
    def listed(self) -> list[File]:
        return _listed(self.spark, self.path)

    @cached_property
    def version(self) -> str:
        """What changes if the input does. A collection has to be read to tell."""
        if self.listed:
            return digest([(str(file), file.location.version()) for file in self.listed])
        rows = self.ingested.unfiltered
        hashes = F.xxhash64(F.to_json(F.struct("*"))).cast("decimal(20, 0)")
        return digest(rows.agg(F.sum(hashes)).collect())


def read_tweets(spark: SparkSession, source: str, **options: Any) -> DataFrame:
    """Read a file, folder, glob or MongoDB collection as canonical tweets, each once.

    The options are those of the command line: `read_tweets(spark, "a.csv", text_column="body")`.
    """
    ingested = ingest(spark, str(source), ReadOptions(**tuples_of(options, "keep", "lang")))
    ingested.count_rows(ingested.tweets.count())
    return ingested.tweets


def ingest(
    spark: SparkSession, source: str, options: ReadOptions, listed: list[File] | None = None
) -> Ingested:
    filters, listed = Filters.of(options), listed or _listed(spark, source)
    try:
        return _ingested(source, _rows(spark, source, listed, options), filters, options)
    except Py4JJavaError as error:
        # Spark does not say which file it could not unpack.
        if _UNPACKING.search(str(error)):
            for file in listed:
                file.check_whole()
        raise


def _listed(spark: SparkSession, source: str) -> list[File]:
    return [] if is_mongodb(source) else detect.list_files(spark, source)


def _ingested(
    source: str, unfiltered: DataFrame, filters: Filters, options: ReadOptions
) -> Ingested:
    rows = unfiltered
    if filters:
        # A row that cannot be parsed may be inside the filters. A notice never is.
        fault = F.col(REJECT_REASON)
        rows = rows.where(F.when(fault.isNull(), filters.admit()).otherwise(fault != "not_a_post"))
    rows = rows.withColumn("_reason", _reason(rows, filters))
    survey = duplicates.survey_ids(rows)
    usable, rejected = rows.where("_reason is null"), rows.where("_reason is not null")
    sharing_an_id = 0
    if survey.repeated is not None:
        judged = persist(duplicates.judge_repeated(usable, survey.repeated))
        sharing_an_id = judged.where(SHARES_ID).count()
        repeats = judged.where(IS_DUPLICATE).withColumn("_reason", F.lit("duplicate"))
        rejected = _union([rejected, repeats])
        usable = duplicates.with_own_id(usable, survey.repeated)
        usable = _union([usable, judged.where(~F.col(IS_DUPLICATE))])
    extra = [name for name in dict.fromkeys(options.keep) if name.lower() not in CANONICAL]
    tweets = usable.select(*CANONICAL, *map(quoted, extra))
    return Ingested(
        source, tweets, _described(rejected), survey.rows, sharing_an_id, filters, unfiltered
    )


def _rows(spark: SparkSession, source: str, listed: list[File], options: ReadOptions) -> DataFrame:
    if is_mongodb(source):
        rows = read_mongodb(spark, source, options)
    elif detect.is_parquet(listed):
        rows = read_parquet(spark, source, listed, options)
        if "written_time" not in rows.columns:
            return duplicates.with_ids(rows, is_columnar=True)
    elif frames := detect.read_files(spark, listed, options):
        rows = _union(frames)
    else:
        raise InputError(f"{source} is empty. Check the path.")
    return duplicates.with_ids(_parsed_once(rows, options.date_order), is_columnar=False)


def _parsed_once(rows: DataFrame, date_order: str | None) -> DataFrame:
    """Later steps scan the rows several times. A lone CSV or gzip file is also shared out."""
    cores = rows.sparkSession.sparkContext.defaultParallelism
    rows = freeze_plan(rows)  # each plan of a MongoDB scan counts its documents again
    if rows.rdd.getNumPartitions() < cores:
        rows = rows.repartition(cores)
    has_times = "written_time" in rows.columns
    rows = persist(times.with_usual_times(rows) if has_times else rows)
    is_unread = times.is_unread() if has_times else F.lit(False)
    total, unread = rows.agg(F.count("*"), F.count_if(is_unread)).collect()[0]
    # A task's worth of JSON leaves few rows, and each task has a price in Python.
    rows = rows.coalesce(cores * (1 + total // (cores * _ROWS_A_TASK)))
    return times.with_other_times(rows, date_order) if unread else rows


def _union(frames: list[DataFrame]) -> DataFrame:
    return reduce(lambda first, second: first.unionByName(second, allowMissingColumns=True), frames)


def _reason(rows: DataFrame, filters: Filters) -> Column:
    text, lacks_time = F.col("text"), F.col("created_at").isNull()
    # Comparing the start is nearly free, and spares most texts the pattern.
    is_blank = ((text < "!") | (text > "~")) & ~text.rlike(r"(?U)\S")
    reason = (
        F.when(F.col(REJECT_REASON).isNotNull(), F.col(REJECT_REASON))
        .when(text.isNull() | is_blank, "empty")
        .when(F.octet_length(text) > MAX_TEXT_BYTES, "too_long")
    )
    if "written_time" in rows.columns:
        reason = reason.when(times.is_unread(), "unreadable_time")
    return reason.when(lacks_time, "no_time") if filters.has_times else reason


def _described(rejected: DataFrame) -> DataFrame:
    time = F.col("written_time") if "written_time" in rejected.columns else F.lit(None)
    bad_time = F.when(F.col("_reason") == "unreadable_time", time)
    return rejected.select(
        F.col("_reason").alias("reason"),
        F.col(SOURCE).alias("source"),
        F.when(~F.col("id").startswith(duplicates.MADE_UP), F.col("id")).alias("id"),
        F.substring("text", 1, MAX_TEXT_BYTES).alias("text"),
        F.substring(F.coalesce(ROW, bad_time), 1, MAX_TEXT_BYTES).alias("row"),
        F.when(F.col(REJECT_REASON).isNull(), F.col("created_at")).alias("created_at"),
    )
