"""The filters as ranges of a source's own fields, so that it can leave most rows unread.

A range may let too many rows through, and never too few: the filters themselves come after.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta
from typing import Any

import polars as pl

from moodmap.sources.filters import Filters
from moodmap.sources.schema.discovered import Field
from moodmap.sources.schema.fields import Fields, Formula
from moodmap_udfs.ingest.time_formats import parse_times

# Gives some rows' values of two fields, where both have one.
ValuePairs = Callable[[Field, Field], Sequence[tuple[Any, Any]]]

_FIRST_ID_MILLISECOND = 1_288_834_974_657  # a Twitter id counts from here, above its 22 low bits
_LEAST_TIMED_ID, _MOST_ID = 10**16, 2**63 - 1
_EARLIEST, _LATEST = datetime(1970, 1, 3, tzinfo=UTC), datetime(2200, 1, 1, tzinfo=UTC)
_DAY, _MINUTE = timedelta(days=1), timedelta(minutes=1)


@dataclass(frozen=True)
class Condition:
    """Read a row if this field is null, of another type, or in one of the half-open ranges."""

    field: Field
    ranges: Sequence[tuple[Any, Any]]  # None is an open end


def conditions(filters: Filters, fields: Fields, examples: ValuePairs) -> Iterator[Condition]:
    def plain(part: str) -> list[Field]:
        return [choice for choice in fields[part] if not isinstance(choice, Formula)]

    def kind_of(field: Field) -> type | None:
        return next((type(value) for value, _ in examples(field, field)), None)

    if fields.page:
        return
    if filters.has_times and (times := plain("time")) and times[0] == fields["time"][0]:
        yield from _of_time(filters, times[0], plain("id"), examples)
    is_plain = filters.languages and plain("lang")[:1] == fields["lang"][:1]
    for field in plain("lang")[:1] if is_plain else ():
        codes = {spelling.partition("-")[0] for spelling in filters.language_spellings}
        starts = sorted(
            {case(code) for code in codes for case in (str.lower, str.upper, str.title)}
        )
        if kind_of(field) is str:
            yield Condition(field, [(None, "!"), *((start, start + "~") for start in starts)])
    for field in plain("is_retweet") if filters.no_retweets else ():
        if kind_of(field) is bool:
            yield Condition(field, [(None, True)])
        elif kind_of(field) is dict:
            yield Condition(field, [])


def _of_time(
    filters: Filters, time: Field, ids: list[Field], examples: ValuePairs
) -> Iterator[Condition]:
    since, until = filters.since or _EARLIEST, filters.until or _LATEST
    values = [value for value, _ in examples(time, time)]
    first_day, last_day = (since - _DAY).date(), (until + 2 * _DAY).date()  # in any zone
    if not values:
        return
    if isinstance(values[0], datetime):
        yield Condition(time, [(since, until)])
    elif isinstance(values[0], date):
        yield Condition(time, [(first_day, last_day)])
    elif all(re.match(r"20\d\d-\d\d-\d\d", str(value)) for value in values):
        # Most other spellings sort outside these years, and so are read.
        yield Condition(time, [(None, "2000-"), (str(first_day), str(last_day)), ("2099", None)])
    else:
        yield from _of_id(since, until, time, ids, examples)


def _of_id(
    since: datetime, until: datetime, time: Field, ids: list[Field], examples: ValuePairs
) -> Iterator[Condition]:
    low, high = _id_at(since - _MINUTE), _id_at(until + _MINUTE)
    timed = [field for field in ids if _tell_the_time(examples(field, time))]
    if numbers := [field for field in timed if not isinstance(examples(field, time)[0][0], str)]:
        yield Condition(numbers[0], [(None, _LEAST_TIMED_ID), (low, high)])
    elif timed and len(str(low)) == len(str(high)):  # only then do strings sort as numbers do
        yield Condition(timed[0], [(None, "1"), (str(low), str(high)), (":", None)])


def _id_at(moment: datetime) -> int:
    milliseconds = int(moment.timestamp() * 1000) - _FIRST_ID_MILLISECOND
    return min(max(milliseconds, 0) << 22, _MOST_ID)


def _tell_the_time(ids_and_times: Sequence[tuple[Any, Any]]) -> bool:
    written = pl.Series([str(time) for _, time in ids_and_times], dtype=pl.String)
    times = parse_times(written)
    return bool(ids_and_times) and all(
        time is not None
        and (isinstance(id, int | float) or (isinstance(id, str) and id.isdecimal()))
        and _id_at(time - _MINUTE) <= float(id) < _id_at(time + _MINUTE)
        for (id, _), time in zip(ids_and_times, times, strict=True)
    )
