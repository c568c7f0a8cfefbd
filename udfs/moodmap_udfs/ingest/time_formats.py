"""Times as people and programs write them, read into UTC."""

import itertools
from collections.abc import Iterator
from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import polars as pl
import pyarrow as pa

from moodmap_udfs.runtime.batches import Columns

_UTC = pl.Datetime("us", "UTC")
_CLOCKS = [" %H:%M:%S%.f", " %H:%M", " %I:%M:%S %p", " %I:%M %p"]
# Hours ahead of UTC. CST is Chicago's and China's, and IST India's, Ireland's and Israel's.
_ZONES = {"EDT": -4, "EST": -5, "CDT": -5, "MDT": -6, "MST": -7, "PDT": -7, "PST": -8, "BST": 1}
_ZONES |= {"CET": 1, "CEST": 2, "EET": 2, "EEST": 3, "JST": 9, "KST": 9, "AEST": 10, "AEDT": 11}
UNCLEAR_ZONES = ("CST", "IST")
ORDERS = {"mdy": "%m-%d", "dmy": "%d-%m", "ymd": ""}  # of a date such as 03/04/05
FIRST_YEAR, LAST_YEAR = 1970, 2200
PLAUSIBLE_TIMES = [datetime(year, 1, 2, tzinfo=UTC) for year in (FIRST_YEAR, LAST_YEAR)]
_FIRST_YEAR_OF_NUMBERS = 1995  # a smaller number is a count, not a time
# Applied in order, these leave one spelling of each separator and of each zone.
_TIDYING = {
    r" \([^()]*\)$": "",  # JavaScript names the zone after its offset
    r"^(20\d\d)([01]\d)([0-3]\d)[T_ -]?([0-2]\d)([0-5]\d)([0-5]\d)": "$1-$2-$3 $4:$5:$6",
    r"^(20\d\d)([01]\d)([0-3]\d)[T_ -]?([0-2]\d)([0-5]\d)$": "$1-$2-$3 $4:$5",
    r"^(20\d\d)([01]\d)([0-3]\d)([0-2]\d)$": "$1-$2-$3 $4:00",
    r"((?:UTC|GMT) ?[+-])(\d(?::?\d\d)?)\b": "${1}0$2",
    r"^(?i:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? ": "",
    r"^([A-Za-z]{3} +\d{1,2}) (\d\d:\d\d:\d\d)( \S+)? (\d{4})$": "$1 $4 $2$3",
    r"^(\d+:\d\d(?:\s?[AP]M)?) [·-] (.+)": "$2 $1",
    r"^(\d{4})年(\d+)月(\d+)日 ?": "$1-$2-$3 ",
    r"(\d)T(\d)": "$1 $2",
    r"(\d)(?:st|nd|rd|th)\b": "$1",
    r"(?:[,·]| at\b|\s)+": " ",
    r"^(\w+)[./ -]+(\w+)[./ -]+(\d+)": "$1-$2-$3",
    r"\bSept\b": "Sep",
    r" ?(?:Z|UTC|GMT)?$": "",
    r" ([AP]M) (\d+:[\d:]+)": " $2 $1",
    r" 0?0(:[\d:]+ [AP]M)": " 12$1",
    r"(:\d\d(?:\.\d+)?|[AP]M) ?(?:UTC|GMT)? ?([+-]\d\d)": "$1 $2",
    r"(?i)(\d)([ap]m)$": "$1 $2",
}
_NUMERIC_DATE = r"^\s*(?:[A-Za-z]+,? )?\d\d?[./-] ?\d\d?[./-] ?\d{2,4}"


def read_times(batch: pa.RecordBatch, *, timezone: str) -> Columns:
    """Fill `created_at` from `written_time`. A date with `_has_order` has a reading for each."""
    known = pl.Series(batch["created_at"].cast(pa.timestamp("us", "UTC")))
    written = pl.Series(batch["written_time"]).set(known.is_not_null(), None)
    has_order = written.str.contains(_NUMERIC_DATE).fill_null(False)
    ordered, others = written.set(~has_order, None), written.set(has_order, None)
    return {
        "created_at": known.fill_null(parse_times(others, timezone=timezone)),
        "_has_order": has_order,
        **{f"_{order}": parse_times(ordered, order, timezone) for order in ORDERS},
    }


def parse_times(written: pl.Series, order: str = "mdy", timezone: str = "UTC") -> pl.Series:
    """What cannot be parsed is null. `timezone` says what its own abbreviations mean."""
    distinct = written.drop_nulls().unique()
    tidy = distinct.str.strip_chars()
    for pattern, replacement in _TIDYING.items():
        tidy = tidy.str.replace_all(pattern, replacement)
    tidy = tidy.str.replace_many(_offsets(timezone))
    numbers = _from_numbers(tidy)
    dates = _by_layouts(tidy.set(numbers.is_not_null(), None), list(_layouts(order)))
    times = numbers.fill_null(dates)
    return written.replace_strict(distinct, times, default=None, return_dtype=_UTC).cast(_UTC)


def _offsets(timezone: str) -> dict[str, str]:
    offsets = {f" {name}": f" {hours:+03}00" for name, hours in _ZONES.items()}
    for month in (1, 7):
        moment = datetime(2024, month, 1, tzinfo=ZoneInfo(timezone))
        offsets[f" {moment:%Z}"] = f" {moment:%z}"
    # Some zones have no name but their offset.
    return {name: offset for name, offset in offsets.items() if name[1:].isalpha()}


def _by_layouts(written: pl.Series, layouts: list[str]) -> pl.Series:
    times = pl.repeat(None, len(written), dtype=_UTC, eager=True)
    # Most inputs keep to one layout, so that of the first time is tried first.
    first = written.drop_nulls().head(1)
    fitting = (each for each in layouts if _parsed(first, each).is_not_null().all())
    for layout in [*itertools.islice(fitting, 1), *layouts]:
        unread = (times.is_null() & written.is_not_null()).arg_true()
        if unread.is_empty():
            break
        times.scatter(unread, _parsed(written.gather(unread), layout))
    return times


def _parsed(written: pl.Series, layout: str) -> pl.Series:
    return _plausible(written.str.to_datetime(layout, time_zone="UTC", strict=False).cast(_UTC))


def _layouts(order: str) -> Iterator[str]:
    starts = ("%B-%d", "%d-%B", ORDERS[order])
    days = [f"{start}-{year}" for year in ("%Y", "%y") for start in starts if start]
    days += ["%y-%m-%d"] * (order == "ymd")
    for day in ["%Y-%m-%d", *days, "%Y%m%d"]:
        yield from (day + clock + zone for clock in _CLOCKS for zone in ("", " %#z"))
        yield day


def _from_numbers(written: pl.Series) -> pl.Series:
    """Read Unix times in any unit, and a spreadsheet's days since 1900."""
    number = pl.col("number")
    microseconds = (
        pl.when(number.is_between(25_569, 73_000))
        .then(((number - 25_569) * 86_400).round() * 1e6)
        .when(number >= 1e8)
        .then(number * 1000.0 ** (2 - ((number.log10() - 8) // 3)))
    )
    numbers = written.cast(pl.Float64, strict=False).to_frame("number")
    times = numbers.select(microseconds.cast(pl.Int64, strict=False).cast(_UTC)).to_series()
    return _plausible(times, _FIRST_YEAR_OF_NUMBERS)


def _plausible(times: pl.Series, first_year: int = FIRST_YEAR) -> pl.Series:
    # `%Y` would otherwise take the 24 of "24-02-15" for a year.
    time = pl.col("time")
    return (
        times.to_frame("time")
        .select(pl.when(time.dt.year().is_between(first_year, LAST_YEAR)).then(time))
        .to_series()
    )
