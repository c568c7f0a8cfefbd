"""Turn written times into `created_at`, and settle the order of day and month."""

from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F
from pyspark.sql.types import BooleanType, TimestampType

from moodmap.errors import InputError
from moodmap.sources.schema.projection import MISSING
from moodmap.spark.arrow import with_computed
from moodmap.spark.internals import persist
from moodmap_udfs.ingest.time_formats import read_times

_ISO = r"20\d\d-\d\d-\d\d[T ]\d\d:\d\d:\d\d(?:\.\d+)?"
_MONTHS = "JanFebMarAprMayJunJulAugSepOctNovDec"


def with_usual_times(rows: DataFrame) -> DataFrame:
    """Read ISO 8601 and Twitter's format, which spares most inputs a pass through Python."""
    written = F.col("written_time")
    month = ((F.expr(f"instr('{_MONTHS}', substring(written_time, 5, 3))") + 2) / 3).cast("int")
    from_twitter = F.concat_ws("-", written.substr(27, 4), month, written.substr(9, 11))
    with_zone = (
        F.when(written.like("___ ___ __ __:__:__ +0000 20__"), F.concat(from_twitter, F.lit("Z")))
        .when(written.rlike(rf"^{_ISO}(?:Z|[+-]\d\d:?\d\d)\z"), written)
        .when(written.rlike(rf"^{_ISO}\z"), F.concat(written, F.lit("Z")))
    )
    parsed = F.expr("try_cast(created_at as timestamp)")
    return rows.withColumn("created_at", with_zone).withColumn("created_at", parsed)


def is_unread() -> Column:
    return F.col("created_at").isNull() & ~F.lower(F.trim("written_time")).isin(*MISSING)


def with_other_times(rows: DataFrame, date_order: str | None) -> DataFrame:
    time = TimestampType()
    rows = persist(
        with_computed(
            rows, read_times, created_at=time, _if_day_first=time, _has_order=BooleanType()
        )
    )
    if date_order == "dmy" if date_order else _is_day_first(rows):
        read = F.when(F.col("_has_order"), F.col("_if_day_first")).otherwise(F.col("created_at"))
        rows = rows.withColumn("created_at", read)
    return rows.drop("_if_day_first", "_has_order")


def _is_day_first(rows: DataFrame) -> bool:
    example, by_month, by_day = map(F.col, ("written_time", "created_at", "_if_day_first"))
    # Nobody writes the month first with dots.
    has_dots = example.rlike(r"^\D*\d\d?\.")
    day_first, month_first, unclear = (
        rows.where("_has_order")
        .agg(
            F.min(F.when(by_day.isNotNull() & (by_month.isNull() | has_dots), example)),
            F.min(F.when(by_month.isNotNull() & by_day.isNull(), example)),
            F.min(F.when(by_month != by_day, example)),
        )
        .collect()[0]
    )
    if (day_first and month_first) or (unclear and not day_first and not month_first):
        problem = (
            f"The dates {day_first!r} and {month_first!r} put day and month in different orders"
            if day_first
            else f"The date {unclear!r} could have the day or the month first"
        )
        raise InputError(f"{problem}. Say which with --date-order dmy or --date-order mdy.")
    return bool(day_first)
