"""Cut a corpus's span of time into periods that suit it."""

from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import NamedTuple
from zoneinfo import ZoneInfo

import numpy as np
import polars as pl

from moodmap.analysis.corpus import Corpus
from moodmap.errors import InputError
from moodmap_udfs.analysis.counted import Clock

MOST_PERIODS, _MOST_CHOSEN = 20_000, 5_000
_DAY = 86_400
_EPOCH = datetime(1970, 1, 1)
_FIRST_MONDAY = 4 * _DAY
_TWEETS_A_PERIOD = 15
_STRAYS = 0.005  # of the tweets, at either end, may be left out as wrongly dated


class Unit(NamedTuple):
    name: str
    seconds: int
    least_periods: int


_MONTH = Unit("month", 2_629_800, 24)
_UNITS = [
    _MONTH,
    Unit("week", 7 * _DAY, 24),
    Unit("day", _DAY, 14),
    Unit("6 hours", 21_600, 16),
    Unit("hour", 3600, 16),
    Unit("10 minutes", 600, 16),
    Unit("minute", 60, 0),
]
_UNIT_NAMED = {unit.name.replace(" ", "-"): unit for unit in _UNITS}


@dataclass(frozen=True)
class Periods:
    """Consecutive periods by the clocks of `zone`, numbered from 0."""

    unit: Unit
    zone: ZoneInfo
    first: int  # in units since 1970
    count: int

    @staticmethod
    def of(corpus: Corpus, zone: ZoneInfo, period: str | None = None) -> "Periods | None":
        """Give None if no tweet has a time."""
        if period and period not in _UNIT_NAMED:
            raise InputError(f"There is no period {period!r}. Give {', '.join(_UNIT_NAMED)}.")
        if corpus.hours.is_empty():
            return None
        hours = _without_strays(corpus.hours)
        unit = _UNIT_NAMED[period] if period else _suitable_unit(hours)
        ends = hours["first"][0], hours["last"][-1]
        first, last = (_number(datetime.fromtimestamp(each, zone), unit) for each in ends)
        if last - first >= MOST_PERIODS:
            raise InputError(
                f"These tweets span {last - first + 1:,} periods of one {unit.name}, and a "
                f"timeline has at most {MOST_PERIODS:,}. Give a longer --period."
            )
        return Periods(unit, zone, first, max(last - first, 0) + 1)

    def clock(self) -> Clock:
        starts = map(self._local_start, range(self.count + 1))
        return Clock(self.zone.key, np.array(list(starts), "datetime64[us]"))

    def start(self, period: int) -> datetime:
        return self._local_start(period).replace(tzinfo=self.zone).astimezone(UTC)

    def _local_start(self, period: int) -> datetime:
        number = self.first + period
        if self.unit == _MONTH:
            return datetime(_EPOCH.year + number // 12, number % 12 + 1, 1)
        return _EPOCH + timedelta(seconds=number * self.unit.seconds + _FIRST_MONDAY)


def _without_strays(hours: pl.DataFrame) -> pl.DataFrame:
    starts, ends, tweets = hours.select("first", "last", "tweets").to_numpy().T
    passed = np.cumsum(tweets) / tweets.sum()
    low, high = starts[passed > _STRAYS][0], ends[passed >= 1 - _STRAYS][0]
    reach = (high - low) / 4
    return hours.filter((starts >= low - reach) & (ends <= high + reach))


def _suitable_unit(hours: pl.DataFrame) -> Unit:
    """Give the longest that spreads the tweets over enough periods. Empty years count for none."""
    span = hours["last"][-1] - hours["first"][0]
    affordable = hours["tweets"].to_numpy().sum() // _TWEETS_A_PERIOD
    fitting = [_MONTH, *(unit for unit in _UNITS[1:] if span / unit.seconds < _MOST_CHOSEN)]
    wanted = (min(unit.least_periods, max(affordable, 4)) for unit in fitting)
    enough = (
        u for u, least in zip(fitting, wanted, strict=True) if _spread(hours, u) >= 0.9 * least
    )
    return next(enough, fitting[-1])


def _spread(hours: pl.DataFrame, unit: Unit) -> float:
    """Give the number of equally busy periods that would be as spread out: the perplexity."""
    first, last = (pl.col(end) // unit.seconds for end in ("first", "last"))
    runs = hours.group_by(first).agg(pl.sum("tweets"), periods=last.max() - first.min() + 1)
    shares = runs["tweets"].to_numpy() / runs["tweets"].sum()
    return np.exp(-shares @ np.log(shares / runs["periods"].to_numpy()))


def _number(time: datetime, unit: Unit) -> int:
    if unit == _MONTH:
        return (time.year - _EPOCH.year) * 12 + time.month - 1
    local = (time.replace(tzinfo=None) - _EPOCH).total_seconds()
    return int((local - _FIRST_MONDAY) // unit.seconds)
