"""Emotions over time, and the spikes of the whole corpus, of its groups and of its entities."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import polars as pl

from moodmap.analysis.following import LEADERS, Trail
from moodmap.analysis.periods import Periods
from moodmap.analysis.spikes import Spike, find_spikes
from moodmap_udfs.analysis.followed import WHOLE, Subjects

TIME = pl.Datetime("us", "UTC")
_WATCHED_ENTITIES = 50
_PERIODS_AN_END, _ABSENT = 5, 0.1  # an entity comes or goes if one end has this part of the other


class SubjectSpike(NamedTuple):
    subject: int
    spike: Spike
    tweets: int
    total: int  # of every emotion

    @property
    def extra_tweets(self) -> int:
        """What it would take, added to the other emotions' tweets, to leave the usual share."""
        usual = self.spike.usual_share
        return round(self.tweets - (self.total - self.tweets) * usual / (1 - usual))


@dataclass(frozen=True)
class Timeline:
    subjects: Subjects
    periods: Periods
    trail: Trail

    @cached_property
    def spikes(self) -> list[SubjectSpike]:
        subjects, [whole] = self.subjects, self._counts(self.trail.by_period, WHOLE, 1)
        watched = min(_WATCHED_ENTITIES, len(subjects.keys))
        groups = self._counts(self.trail.by_period, subjects.first_group, len(subjects.groups))
        entities = self._counts(self.trail.by_period, subjects.first_entity, watched)
        leaders = self._counts(self.trail.by_leader, subjects.first_entity, LEADERS)
        mixes = groups, leaders[_come_or_go(leaders, whole)]
        found = [_sized(WHOLE, whole, spike) for spike in find_spikes(whole, mixes)]
        for first, series in ((subjects.first_group, groups), (subjects.first_entity, entities)):
            for subject, counts in enumerate(series, first):
                own = find_spikes(counts, rivals=len(series))
                found += [_sized(subject, counts, spike) for spike in own]
        return found

    def table(self) -> pl.DataFrame:
        """Give a row for each period and emotion of the whole corpus."""
        [tweets] = self._counts(self.trail.by_period, WHOLE, 1)
        is_spike = np.zeros(tweets.shape, bool)
        for spike in (each.spike for each in self.spikes if each.subject == WHOLE):
            is_spike[spike.first : spike.last + 1, spike.emotion] = True
        periods, emotions = np.indices(tweets.shape).reshape(2, -1)
        return pl.DataFrame(
            {
                "start": self.starts.gather(periods),
                "end": self.starts.gather(periods + 1),
                "emotion": pl.Series(self.subjects.emotions, dtype=pl.String).gather(emotions),
                "tweets": tweets.ravel(),
                "is_spike": is_spike.ravel(),
            }
        )

    def of_subjects(self) -> pl.DataFrame:
        rows = self.trail.by_period.sort("subject", "period", "emotion")
        return rows.select("subject", self.starts.gather(rows["period"]), "emotion", "tweets")

    @cached_property
    def starts(self) -> pl.Series:
        return pl.Series("start", map(self.periods.start, range(self.periods.count + 1)), TIME)

    def _counts(self, table: pl.DataFrame, first: int, count: int) -> np.ndarray:
        """Give some consecutive subjects' tweets, by period and emotion."""
        rows = table.with_columns(pl.col("subject") - first)
        rows = rows.filter(pl.col("subject").is_between(0, count - 1), pl.col("emotion") >= 0)
        counts = np.zeros((count, self.periods.count, len(self.subjects.emotions)), np.int64)
        counts[rows["subject"], rows["period"], rows["emotion"]] = rows["tweets"]
        return counts


def _come_or_go(parts: np.ndarray, whole: np.ndarray) -> np.ndarray:
    """Mark the parts that are there at only one end of the timeline, as when collection changes.

    Any other change in how much an entity is named is news, and may rightly make a spike.
    """
    totals = whole.sum(axis=1)
    if not totals.any():
        return np.zeros(len(parts), bool)
    shares = parts.sum(axis=2)[:, totals > 0] / totals[totals > 0]
    ends = [
        np.median(each, axis=1)
        for each in (shares[:, :_PERIODS_AN_END], shares[:, -_PERIODS_AN_END:])
    ]
    return np.minimum(*ends) < _ABSENT * np.maximum(*ends)


def _sized(subject: int, counts: np.ndarray, spike: Spike) -> SubjectSpike:
    during = counts[spike.first : spike.last + 1]
    return SubjectSpike(subject, spike, int(during[:, spike.emotion].sum()), int(during.sum()))
