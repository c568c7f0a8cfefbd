"""Emotions over time: of all tweets, of some entities, and of what is behind each spike."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import polars as pl

from moodmap.analysis.corpus import Corpus
from moodmap.analysis.periods import Periods
from moodmap.analysis.spikes import Spike, find_spikes
from moodmap.analysis.top_by_segment import commonest_entities
from moodmap_udfs.analysis.segments import by_spike
from moodmap_udfs.analysis.small_tables import tweets_by_period, uses_by_period
from moodmap_udfs.runtime.summaries import Summary

_TIME = pl.Datetime("us", "UTC")
_CANDIDATES, _ENTITIES_A_SPIKE = 15, 3
_LEAST_EXPLAINED = 0.05  # of a spike's extra tweets, for an entity to be behind it
_BEHIND = pl.Struct({"key": pl.String, "name": pl.String, "tweets": pl.Int64})
SPIKES: Any = {
    "emotion": pl.String,
    "start": _TIME,
    "end": _TIME,
    "tweets": pl.Int64,
    "texts": pl.Int64,
    "share": pl.Float64,
    "usual_share": pl.Float64,
    "extra_tweets": pl.Int64,
    "entities": pl.List(_BEHIND),
}


@dataclass(frozen=True)
class Timeline:
    corpus: Corpus
    periods: Periods
    tweets: np.ndarray  # by period and emotion
    spikes: list[Spike]

    @staticmethod
    def of(corpus: Corpus, periods: Periods) -> "Timeline":
        emotions = corpus.baseline.emotions
        [counts] = corpus.scan("created_at").summarise(tweets_by_period(periods.clock(), emotions))
        tweets = np.zeros((periods.count, len(emotions)), np.int64)
        tweets[counts["period"], counts["emotion"]] = counts["tweets"]
        return Timeline(corpus, periods, tweets, find_spikes(tweets))

    def table(self) -> pl.DataFrame:
        periods, emotions = np.indices(self.tweets.shape).reshape(2, -1)
        return pl.DataFrame(
            {
                "start": self._starts().gather(periods),
                "end": self._starts().gather(periods + 1),
                "emotion": pl.Series(self.corpus.baseline.emotions).gather(emotions),
                "tweets": self.tweets.ravel(),
                "is_spike": self._spike_numbers().ravel() >= 0,
            }
        )

    def entity_summary(self) -> Summary:
        return uses_by_period(self.periods.clock())

    def entity_table(self, keys: Sequence[str], counts: pl.DataFrame) -> pl.DataFrame:
        """Take the `counts` that `entity_summary` gave."""
        return pl.DataFrame(
            {
                "key": pl.Series(keys, dtype=pl.String).gather(counts["key"]),
                "start": self._starts().gather(counts["period"]),
                "emotion": pl.Series(self.corpus.baseline.emotions).gather(counts["emotion"]),
                "tweets": counts["tweets"],
            }
        ).sort("key", "start", "emotion")

    def entities_in_spikes(self) -> pl.DataFrame | None:
        """Give the commonest entities of each spike, whose number is the `segment`."""
        if not self.spikes:
            return None
        spike_of = partial(by_spike, clock=self.periods.clock(), spikes=self._spike_numbers())
        return commonest_entities(self.corpus, "created_at", spike_of, _CANDIDATES)

    def spike_table(self, commonest: pl.DataFrame | None, counts: pl.DataFrame) -> pl.DataFrame:
        """`counts` has the rows of the `commonest` entities. The largest spike comes first."""
        rows = []
        for number, spike in enumerate(self.spikes if commonest is not None else ()):
            emotion = self.corpus.baseline.emotions[spike.emotion]
            during = self.tweets[spike.first : spike.last + 1]
            tweets, total = int(during[:, spike.emotion].sum()), int(during.sum())
            # What it would take, added to the other emotions' tweets, to leave the usual share.
            extra = round(tweets - (total - tweets) * spike.usual_share / (1 - spike.usual_share))
            found = commonest.filter(segment=number)  # type: ignore[union-attr]
            everywhere = counts.filter(emotion=emotion).select("key", "name", everywhere="tweets")
            # An entity that is in most tweets anyway explains nothing.
            others = max(self.corpus.baseline.tweets[spike.emotion] - tweets, 1)
            expected = (pl.col("everywhere") - pl.col("tweets")) * tweets / others
            least = pl.max_horizontal(
                _LEAST_EXPLAINED * extra, 2 * expected.sqrt(), expected / 4, 2
            )
            behind = (
                found.join(everywhere, on="key")
                .with_columns(extra=pl.col("tweets") - expected)
                .filter(pl.col("extra") >= least)
                .sort(-pl.col("extra"), "key")
                .head(_ENTITIES_A_SPIKE)
            )
            rows.append(
                {
                    "emotion": emotion,
                    "start": self.periods.start(spike.first),
                    "end": self.periods.start(spike.last + 1),
                    "tweets": tweets,
                    "texts": found.filter(pl.col("key").is_null())["texts"].item(),
                    "share": round(tweets / total, 4),
                    "usual_share": round(spike.usual_share, 4),
                    "extra_tweets": extra,
                    "entities": behind.select("key", "name", "tweets").to_dicts(),
                }
            )
        return pl.DataFrame(rows, SPIKES).sort(-pl.col("extra_tweets"), "start", "emotion")

    def _spike_numbers(self) -> np.ndarray:
        """Give the spike of each period and emotion, or -1."""
        numbers = np.full(self.tweets.shape, -1)
        for number, spike in enumerate(self.spikes):
            numbers[spike.first : spike.last + 1, spike.emotion] = number
        return numbers

    def _starts(self) -> pl.Series:
        return pl.Series("start", map(self.periods.start, range(self.periods.count + 1)), _TIME)
