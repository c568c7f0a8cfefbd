"""Cut a corpus's span of time into periods that suit it."""

from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import NamedTuple
from zoneinfo import ZoneInfo

import numpy as np

from moodmap.analysis.corpus import Corpus
from moodmap_udfs.analysis.counted import Clock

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


@dataclass(frozen=True)
class Periods:
    """Consecutive periods by the clocks of `zone`, numbered from 0."""

    unit: Unit
    zone: ZoneInfo
    first: int  # in units since 1970
    count: int

    @staticmethod
    def of(corpus: Corpus, zone: ZoneInfo) -> "Periods | None":
        """Give None if no tweet has a time."""
        if corpus.hours.is_empty():
            return None
        starts, ends, tweets = corpus.hours.select("first", "last", "tweets").to_numpy().T
        passed = np.cumsum(tweets) / tweets.sum()
        low, high = starts[passed > _STRAYS][0], ends[passed >= 1 - _STRAYS][0]
        reach = (high - low) / 4
        start, end = starts[starts >= low - reach][0], ends[ends <= high + reach][-1]
        affordable = max(tweets.sum() // _TWEETS_A_PERIOD, 4)
        unit = next(
            unit
            for unit in _UNITS
            if (end - start) / unit.seconds + 1 >= min(unit.least_periods, affordable)
        )
        first, last = (_number(datetime.fromtimestamp(t, zone), unit) for t in (start, end))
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


def _number(time: datetime, unit: Unit) -> int:
    if unit == _MONTH:
        return (time.year - _EPOCH.year) * 12 + time.month - 1
    local = (time.replace(tzinfo=None) - _EPOCH).total_seconds()
    return int((local - _FIRST_MONDAY) // unit.seconds)
