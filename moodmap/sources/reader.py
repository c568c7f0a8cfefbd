"""Any input to canonical tweets, with a reason for every row that is dropped."""

import re
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from py4j.protocol import Py4JJavaError
from pyspark.errors import PySparkException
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
from moodmap.sources.guesses import describe_reading
from moodmap.sources.listing import Listing, list_files
from moodmap.sources.repair import count_repairs, repair_texts
from moodmap.sources.row_counts import Ingested
from moodmap.sources.schema.fields import CANONICAL
from moodmap.sources.schema.projection import REJECT_REASON, ROW, SOURCE, SourceRows
from moodmap.spark.columns import quoted, union_by_name
from moodmap.spark.internals import freeze_plan, persist
from moodmap.spark.session import useful_cores
from moodmap.storage.fingerprints import digest
from moodmap.storage.mongo_address import is_mongodb
from moodmap_udfs.ingest import MAX_TEXT_BYTES
from moodmap_udfs.ingest.repairs import REPAIRED

_ROWS_A_TASK = 500_000
_UNPACKING = re.compile(r"EOFException|ZipException|compress\.|containers\.py")


@dataclass(frozen=True)
class Input:
    """A source that is read when it is first needed."""

    spark: SparkSession
    path: str
    options: ReadOptions
    may_be_empty: bool = False  # once it is filtered

    @cached_property
    def ingested(self) -> Ingested:
        try:
            return ingest_rows(self.path, self.rows, self.options, is_parquet=self.is_parquet)
        except (Py4JJavaError, PySparkException) as error:
            if _UNPACKING.search(str(error)):
                detect.check_whole(self.listing.files)  # Spark does not say which file it was
            raise

    @cached_property
    def rows(self) -> SourceRows:
        spark, path, files, options = self.spark, self.path, self.listing.files, self.options
        rows: SourceRows | None
        if is_mongodb(path):
            rows = read_mongodb(spark, path, options)
        elif self.is_parquet:
            rows = read_parquet(spark, path, files, options)
        elif not (rows := detect.read_files(spark, files, options)):
            raise InputError(f"{path} is empty. Check the path.")
        return replace(rows, passed_over=[*self.listing.passed_over, *rows.passed_over])

    @cached_property
    def listing(self) -> Listing:
        return Listing() if is_mongodb(self.path) else list_files(self.spark, self.path)

    @cached_property
    def is_parquet(self) -> bool:
        return bool(self.listing.files) and detect.is_parquet(self.listing.files)

    @cached_property
    def version(self) -> str:
        """What changes if the input does. A collection has to be read to tell."""
        if files := self.listing.files:
            return digest([(str(file), file.location.version()) for file in files])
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


def ingest(spark: SparkSession, source: str, options: ReadOptions) -> Ingested:
    return Input(spark, source, options).ingested


def ingest_rows(
    source: str, read: SourceRows, options: ReadOptions, *, is_parquet: bool
) -> Ingested:
    filters = Filters.of(options)
    # Parquet is cheap to scan again, unless its times have to be parsed.
    is_columnar = is_parquet and "written_time" not in read.frame.columns
    parsed, filled = (read.frame, set[str]()) if is_columnar else _parse_once(read, options)
    is_damaged = any(fields.damage for fields in read.fields)
    # Spark would copy a column's whole expression into each test of it.
    projected = freeze_plan(parsed) if is_columnar else parsed
    mended = repair_texts(projected) if is_damaged else projected
    unfiltered = duplicates.with_ids(mended, is_columnar=is_columnar)
    rows = _filter(unfiltered, filters)
    repaired = count_repairs(rows) if is_damaged or REPAIRED in filled else {}
    # A repair changes no id, so Parquet's ids can be surveyed without reading a text.
    is_by_ids = is_columnar and "id" in parsed.columns and not filters
    survey = duplicates.survey_ids(
        duplicates.with_ids(parsed, is_columnar=True) if is_by_ids else rows
    )
    tweets, rejected, sharing_an_id = _sort_out(
        rows.withColumn("_reason", _reason(rows, filters)), survey
    )
    extra = [name for name in dict.fromkeys(options.keep) if name.lower() not in CANONICAL]
    return Ingested(
        source=source,
        tweets=tweets.select(*CANONICAL, *map(quoted, extra)),
        rejected=_described(rejected),
        read=survey.rows,
        sharing_an_id=sharing_an_id,
        filters=filters,
        unfiltered=unfiltered,
        read_as=describe_reading(read, filled),
        repaired=repaired,
    )


def ingest_nothing(source: str, read: SourceRows, options: ReadOptions) -> Ingested:
    """As `ingest_rows` would for a source of no rows, but without a Spark job."""
    none = read.frame.limit(0)
    rejected = _described(none.withColumn("_reason", F.col(REJECT_REASON)))
    return Ingested(
        source, none, rejected, 0, 0, Filters.of(options), none, describe_reading(read, ()), {}
    )


def _parse_once(read: SourceRows, options: ReadOptions) -> tuple[DataFrame, set[str]]:
    """Keep the rows, which later steps scan several times, and name the columns with a value."""
    cores = useful_cores(read.frame.sparkSession)
    rows = freeze_plan(read.frame)  # each plan of a MongoDB scan counts its documents again
    if rows.rdd.getNumPartitions() < cores:
        rows = rows.repartition(cores)  # a lone CSV or gzip file is shared out
    is_unread = F.lit(False)
    if "written_time" in rows.columns:
        rows, is_unread = (
            rows.withColumn("created_at", times.usual_time("written_time")),
            times.is_unread(),
        )
    rows, awaited = persist(rows), dict(each for fields in read.fields for each in fields.awaited)
    watched = [
        n for n in rows.columns if n in {"id", "written_time", "author", "lang", REPAIRED, *awaited}
    ]
    counts = rows.agg(F.count("*"), F.count_if(is_unread), *(F.count(quoted(n)) for n in watched))
    total, unread, *values = counts.collect()[0]
    filled = {name for name, count in zip(watched, values, strict=True) if count}
    for name in awaited.keys() - filled:
        raise InputError(awaited[name])
    # A task's worth of JSON leaves few rows, and each task has a price in Python.
    rows = rows.coalesce(cores * (1 + total // (cores * _ROWS_A_TASK)))
    return times.with_other_times(rows, options) if unread else rows, filled


def _filter(rows: DataFrame, filters: Filters) -> DataFrame:
    if not filters:
        return rows
    # A row that cannot be parsed may be inside the filters. A notice never is.
    fault = F.col(REJECT_REASON)
    return rows.where(F.when(fault.isNull(), filters.admit()).otherwise(fault != "not_a_post"))


def _sort_out(rows: DataFrame, survey: duplicates.IdSurvey) -> tuple[DataFrame, DataFrame, int]:
    """Give the usable rows, the rejected ones, and the number of usable ones that share an id."""
    usable, rejected = rows.where("_reason is null"), rows.where("_reason is not null")
    if survey.repeated is None:
        return usable, rejected, 0
    judged = persist(duplicates.judge_repeated(usable, survey.repeated))
    repeats = judged.where(IS_DUPLICATE).withColumn("_reason", F.lit("duplicate"))
    kept = [duplicates.with_own_id(usable, survey.repeated), judged.where(~F.col(IS_DUPLICATE))]
    sharing_an_id = judged.where(SHARES_ID).count()
    return union_by_name(kept), union_by_name([rejected, repeats]), sharing_an_id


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
