"""How particular an entity is to an emotion, and where that puts it on the circumplex."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl
from scipy.special import betainc

from moodmap_udfs.emotions import NEUTRAL, QUADRANT_PLACES

PRIOR_VOICES = 10  # with the whole corpus's mix, that every entity is given beside its own
_LEAST_PRIOR_WITHIN = 2
_LEAST_LOG_ODDS = np.log(1.2)
_LEAST_VOICES = 3
_FALSE_ALARMS = (
    0.25  # at most, on average, in a corpus whose entities have nothing to do with emotions
)
_TWEETS_A_TEST = 20  # about what an entity needs to have any chance of passing
_PLACES = QUADRANT_PLACES | {NEUTRAL: (0, 0)}


@dataclass(frozen=True)
class Baseline:
    """The whole corpus: the tweets and the voices of each emotion."""

    emotions: Sequence[str]
    tweets: Sequence[int]
    voices: Sequence[float]

    @property
    def shares(self) -> np.ndarray:
        return np.array(self.tweets) / max(sum(self.tweets), 1)

    @property
    def voice_shares(self) -> np.ndarray:
        smoothed = np.array(self.voices) + 0.5
        return smoothed / (smoothed.sum() + 0.5 * (len(smoothed) == 1))

    @property
    def places(self) -> np.ndarray | None:
        """Each emotion's valence and arousal, if all are on the circumplex."""
        is_circumplex = set(self.emotions) <= _PLACES.keys()
        return np.array([_PLACES[each] for each in self.emotions]) if is_circumplex else None


def with_measures(counts: pl.DataFrame, baseline: Baseline) -> pl.DataFrame:
    """Take whole keys, with the number of the `emotion`, its `tweets` and its `voices`."""
    emotion, tweets, voices = (counts[name].to_numpy() for name in ("emotion", "tweets", "voices"))
    of_entity = _adder(counts)
    usual, all_voices = baseline.voice_shares[emotion], of_entity(voices)
    # A rare emotion needs a stronger prior, or one tweet would be enough.
    prior = np.maximum(PRIOR_VOICES, _LEAST_PRIOR_WITHIN / usual)
    within = voices + prior * usual
    without = all_voices - voices + prior * (1 - usual)
    log_odds = np.log(within / without * (1 - usual) / usual)
    margin = 1.96 * np.sqrt(1 / within + 1 / without)

    # Of thousands of entities, dozens would have an interval above zero by chance.
    is_distinctive = (log_odds - margin > _LEAST_LOG_ODDS) & (voices >= _LEAST_VOICES)
    likely = np.flatnonzero(is_distinctive)
    chance = betainc(voices[likely], (all_voices - voices)[likely] + 1, usual[likely])
    is_distinctive[likely] = chance < _FALSE_ALARMS / max(sum(baseline.tweets) / _TWEETS_A_TEST, 20)

    places: dict[str, pl.Expr | np.ndarray] = dict.fromkeys(("valence", "arousal"), pl.lit(None))
    for name, axis in zip(
        places, () if baseline.places is None else baseline.places.T, strict=False
    ):
        centre = PRIOR_VOICES * baseline.voice_shares @ axis
        places[name] = (of_entity(voices * axis[emotion]) + centre) / (all_voices + PRIOR_VOICES)
    share = tweets / of_entity(tweets)
    measures = {
        "share": share,
        # An entity can have an emotion that no tweet has.
        "lift": share / np.maximum(baseline.shares, 1 / max(sum(baseline.tweets), 1))[emotion],
        "distinctiveness": log_odds,
        "low": log_odds - margin,
        "high": log_odds + margin,
        **places,
    }
    return _with_rounded(counts, measures).with_columns(is_distinctive=is_distinctive)


def with_net_scores(counts: pl.DataFrame) -> pl.DataFrame:
    """Take whole keys, with `tweets` and `voices` by side too, and whether a row `has_side`.

    `net` counts tweets. Its interval rests on voices, and is widened to reach it. So an entity
    is only clearly praised, or blamed, if its tweets and its voices agree.
    """
    of_entity = _adder(counts)
    tweets, tweets_for, tweets_against, voices, voices_for, voices_against = (
        of_entity(counts[f"{unit}{side}"].to_numpy())
        for unit in ("tweets", "voices")
        for side in ("", "_for", "_against")
    )
    # Half a voice more on each side, and one on neither, as Agresti and Min (2005) have it.
    lean = (voices_for - voices_against) / (voices + 2)
    variance = ((voices_for + voices_against + 1) / (voices + 2) - lean**2) / (voices + 2)
    net, margin = (tweets_for - tweets_against) / tweets, 1.96 * np.sqrt(variance)
    nets = {
        "net": net,
        "net_low": np.clip(lean - margin, -1, net),
        "net_high": np.clip(lean + margin, net, 1),
    }
    scored = _with_rounded(counts, nets).rename({"tweets_for": "for", "tweets_against": "against"})
    has_side = pl.Series(of_entity(counts["has_side"].to_numpy()) > 0)
    return scored.with_columns(pl.when(has_side).then(pl.col("for", "against", *nets)))


def _adder(counts: pl.DataFrame) -> Callable[[np.ndarray], np.ndarray]:
    """Its function gives each row the sum of some values over the rows of the same key."""
    entity = counts["key"].rank("dense").to_numpy()
    return lambda values: np.bincount(entity, values)[entity]


def _with_rounded(
    counts: pl.DataFrame, columns: Mapping[str, pl.Expr | np.ndarray]
) -> pl.DataFrame:
    return counts.with_columns(**columns).with_columns(pl.col(*columns).cast(pl.Float64).round(4))
