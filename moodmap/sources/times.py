"""Turn written times into `created_at`, and settle the order of day, month and year."""

from datetime import UTC, datetime, timedelta
from functools import partial

from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F
from pyspark.sql.types import BooleanType, TimestampType

from moodmap.errors import InputError
from moodmap.options import ReadOptions
from moodmap.spark.arrow import with_computed
from moodmap.spark.internals import persist
from moodmap_udfs.ingest.time_formats import ORDERS, UNCLEAR_ZONES, read_times

_ISO = r"20\d\d-\d\d-\d\d[T ]\d\d:\d\d:\d\d(?:\.\d+)?"
_MONTHS = "JanFebMarAprMayJunJulAugSepOctNovDec"
_FIRST_POSTS = datetime(2006, 1, 1, tzinfo=UTC)
_WIDER = 5  # times the span that dates have when the day is taken for the year


def usual_time(column: str) -> Column:
    """Read ISO 8601 and Twitter's format, which spares most inputs a pass through Python."""
    month = f"int((position(substr({column}, 5, 3), '{_MONTHS}') + 2) / 3)"
    from_twitter = f"concat_ws('-', substr({column}, 27, 4), {month}, substr({column}, 9, 11))"
    from_iso = rf"regexp_extract({column}, r'^({_ISO})(?:Z| ?\+00:?00)?\z')"
    has_offset = rf"{column} rlike r'^{_ISO} ?[+-]\d\d:?\d\d\z'"
    in_own_zone = f"if({has_offset}, try_cast({column} as timestamp_ltz), null)"
    return F.expr(f"""case
        when {column} like '___ ___ __ __:__:__ +0000 20__' then {_in_utc(from_twitter)}
        else coalesce({_in_utc(from_iso)}, {in_own_zone})
    end""")


def _in_utc(written: str) -> str:
    """Given a zone, Spark would look it up anew for each time, which takes longer than the rest."""
    clock = f"try_cast({written} as timestamp_ntz)"
    return f"timestamp_micros(timestampdiff(microsecond, timestamp_ntz'1970-01-01', {clock}))"


def is_unread() -> Column:
    return F.col("created_at").isNull() & (F.trim("written_time") != "-")


def with_other_times(rows: DataFrame, options: ReadOptions) -> DataFrame:
    readings = {f"_{order}": TimestampType() for order in ORDERS}
    compute = partial(read_times, timezone=options.timezone)
    rows = persist(
        with_computed(
            rows, compute, created_at=TimestampType(), _has_order=BooleanType(), **readings
        )
    )
    order = _settle(rows, options.date_order)
    read = F.when(F.col("_has_order"), F.col(f"_{order}")).otherwise(F.col("created_at"))
    return rows.withColumn("created_at", read).drop("_has_order", *readings)


def _settle(rows: DataFrame, given: str | None) -> str:
    """Give the one order that suits every date, or fail. Fail too on a zone that is unclear."""
    written, times = F.col("written_time"), {order: F.col(f"_{order}") for order in ORDERS}
    is_read = F.coalesce("created_at", *times.values()).isNotNull()
    is_ordered = F.col("_has_order") & is_read
    # Nobody writes the month first with dots.
    times["mdy"] = F.when(~written.rlike(r"^\D*\d\d?\."), times["mdy"])
    has_unclear_zone = ~is_read & written.rlike(rf"\b(?:{'|'.join(UNCLEAR_ZONES)})\b")
    found = rows.agg(
        F.min(F.when(has_unclear_zone, written)).alias("zone"),
        F.min(F.when(is_ordered, written)).alias("example"),
        F.min(F.when(times["mdy"] != times["dmy"], written)).alias("unclear"),
        *(
            F.struct(
                F.min(F.when(is_ordered & time.isNull(), written)).alias("misfit"),
                F.unix_seconds(F.min(time)).alias("first"),
                F.unix_seconds(F.max(time)).alias("last"),
            ).alias(order)
            for order, time in times.items()
        ),
    ).collect()[0]
    if found.zone:
        raise InputError(
            f"The time {found.zone!r} is in a zone that several places share. Say which with "
            "--timezone, such as America/Chicago, Asia/Shanghai or Asia/Kolkata."
        )
    if given or not found.example:
        return given or "mdy"
    spans = {o: (found[o].first, found[o].last) for o in ORDERS if found[o].misfit is None}
    orders = _likely(spans)
    if len(orders) == 1 or (orders == ["mdy", "dmy"] and not found.unclear):
        return orders[0]
    problem = (
        f"The date {found.unclear or found.example!r} can be read in more than one order"
        if orders
        else f"No one order suits both {found.mdy.misfit!r} and {found.dmy.misfit!r}"
    )
    flags = " or ".join(f"--date-order {order}" for order in sorted(orders or ["dmy", "mdy"]))
    raise InputError(f"{problem}. Say which with {flags}.")


def _likely(spans: dict[str, tuple[int, int]]) -> list[str]:
    """With a year of two digits, a day can pass for it. That scatters the dates over the years."""
    if "ymd" not in spans:
        return list(spans)
    earliest, latest = _FIRST_POSTS.timestamp(), (datetime.now(UTC) + timedelta(days=2)).timestamp()
    spans = {o: s for o, s in spans.items() if earliest <= s[0] and s[1] <= latest} or spans
    widths = {order: last - first for order, (first, last) in spans.items()}
    by_day = [order for order in spans if order != "ymd"]
    if "ymd" not in spans or not by_day:
        return list(spans)
    year, narrowest = timedelta(days=365).total_seconds(), min(widths[order] for order in by_day)
    if widths["ymd"] >= max(_WIDER * narrowest, year):
        return by_day
    return ["ymd"] if narrowest >= max(_WIDER * widths["ymd"], year) else list(spans)
