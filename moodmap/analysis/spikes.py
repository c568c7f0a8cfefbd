"""Periods in which an emotion has a far greater share than in the periods around them."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.ndimage import maximum_filter1d
from scipy.special import ndtri, xlogy

_NEIGHBOURS = 12  # periods on each side
_FALSE_ALARMS = 0.02  # expected in a corpus without a spike
_LEAST_TWEETS = 5
_LEAST_RISE = 1.2  # in the odds
_LEAST_NEIGHBOURS = 3  # that have tweets, for them to say what is usual
_LEAST_USUAL = 0.6  # of the periods
_PRIOR_TWEETS = 10  # with a part's mix over all time, beside its tweets nearby
_SPREAD_OF_MEDIAN = 0.6745 * np.sqrt(2)  # of the difference of two standard normal values


class Spike(NamedTuple):
    emotion: int
    first: int
    last: int
    usual_share: float
    usual_first: int  # the periods that say what is usual are between these two
    usual_last: int
    margin: float  # its surprise, over the least that a spike needs


class _Scores(NamedTuple):
    """By period and emotion."""

    surprises: np.ndarray  # 0 where there can be no spike
    usual_shares: np.ndarray


def find_spikes(
    tweets: np.ndarray, mixes: Sequence[np.ndarray] = (), rivals: int = 1
) -> list[Spike]:
    """Take counts by period and emotion. Consecutive periods make one spike.

    Each of the `mixes` has such counts for some parts of the tweets. What a change in their sizes
    explains is no spike. `rivals` is the number of series that share the risk of a false alarm.
    """
    is_usual = tweets.any(axis=1)
    if (filled := is_usual.sum()) <= _LEAST_NEIGHBOURS:
        return []
    threshold = -ndtri(_FALSE_ALARMS / rivals / filled / tweets.shape[1])
    splits = [np.array([*parts, tweets - parts.sum(axis=0)]) for parts in mixes if len(parts)]
    # The highest first, since a spike would make its neighbours look unusual too.
    while True:
        scores = _score(tweets, splits, is_usual, threshold)
        highest = scores.surprises.max(axis=1) * is_usual
        is_peak = (highest >= threshold) & (
            highest == maximum_filter1d(highest, 2 * _NEIGHBOURS + 1)
        )
        if not is_peak.any() or is_usual.sum() <= max(_LEAST_USUAL * filled, _LEAST_NEIGHBOURS):
            break
        is_usual &= ~is_peak
    margins, usual_periods = (
        scores.surprises * ~is_usual[:, None] / threshold,
        np.flatnonzero(is_usual),
    )
    spikes = []
    for emotion, is_high in enumerate(margins.T >= 1):
        for first, end in (
            np.flatnonzero(np.diff(is_high, prepend=0, append=0)).reshape(-1, 2).tolist()
        ):
            sizes = tweets[first:end].sum(axis=1)
            usual = np.average(scores.usual_shares[first:end, emotion], weights=sizes)
            near = usual_periods[
                (usual_periods >= first - _NEIGHBOURS) & (usual_periods < end + _NEIGHBOURS)
            ]
            basis, margin = near[[0, -1]].tolist(), margins[first:end, emotion].max()
            spikes.append(
                Spike(emotion, first, end - 1, float(usual), basis[0], basis[1], float(margin))
            )
    return spikes


def surprise(count: np.ndarray, total: np.ndarray, probability: np.ndarray) -> np.ndarray:
    """Say in standard deviations how far a binomial count is above what is expected."""
    rest, total = total - count, np.maximum(total, 1e-9)
    deviance = xlogy(count, count / (total * probability)) + xlogy(
        rest, rest / (total * (1 - probability))
    )
    return np.sign(count - total * probability) * np.sqrt(2 * np.maximum(deviance, 0))


def _score(
    counts: np.ndarray, splits: Sequence[np.ndarray], is_usual: np.ndarray, threshold: float
) -> _Scores:
    totals = counts.sum(axis=1, keepdims=True)
    # One busy period must not set what is usual for all around it.
    weights = is_usual[:, None] * np.minimum(1, 3 * np.median(totals[totals > 0]) / totals.clip(1))
    before, after = _beside(counts * weights)
    plain, usual = _against(counts, before + after)
    # Real shares wander more than chance alone would make them.
    steps = abs(np.diff(plain[is_usual], axis=0))[:, counts.any(axis=0)]
    wander = max(np.median(steps) / _SPREAD_OF_MEDIAN, 1)
    for parts in splits:
        usual = np.maximum(usual, _usual_for_mix(parts, weights))
    surprises = _against(counts, before + after, usual)[0] / wander

    neighbours = _beside(is_usual[:, None].astype(float))
    can_spike = (counts >= _LEAST_TWEETS) & (neighbours[0] + neighbours[1] >= _LEAST_NEIGHBOURS)
    can_spike &= counts * (1 - usual) >= _LEAST_RISE * usual * (totals - counts)
    # A rise that stays is a new level, so a spike must stand above each side on its own too.
    for side, count in zip((before, after), neighbours, strict=True):
        can_spike &= (count < _LEAST_NEIGHBOURS) | (
            _against(counts, side)[0] / wander >= 0.75 * threshold
        )
    return _Scores(surprises * can_spike, usual)


def _against(
    counts: np.ndarray, around: np.ndarray, usual: np.ndarray | None = None
) -> tuple[np.ndarray, np.ndarray]:
    """Give the surprises, which allow for how few tweets are `around`, and the usual shares."""
    totals, evidence = counts.sum(axis=1, keepdims=True), around.sum(axis=1, keepdims=True) + 1
    usual = (around + 0.5) / evidence if usual is None else usual
    return surprise(counts, totals, usual) / np.sqrt(1 + totals / evidence), usual


def _usual_for_mix(parts: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Give the shares that each period would have if each part felt as it usually does."""
    overall = parts.sum(axis=1, keepdims=True) + 0.5
    around = np.add(*_beside(parts * weights)) + _PRIOR_TWEETS * _shares(overall)
    sizes = parts.sum(axis=2, keepdims=True)
    return ((sizes * _shares(around)).sum(axis=0) / sizes.sum(axis=0).clip(1)).clip(max=1 - 1e-6)


def _shares(counts: np.ndarray) -> np.ndarray:
    return counts / counts.sum(axis=-1, keepdims=True)


def _beside(counts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Add up the neighbours before each period, and after. Periods are the last axis but one."""
    sums = np.insert(counts.cumsum(axis=-2), 0, 0, axis=-2)
    periods = np.arange(counts.shape[-2])
    reaches = (-_NEIGHBOURS, 0, 1, _NEIGHBOURS + 1)
    start, own, next_, end = (sums.take(periods + reach, axis=-2, mode="clip") for reach in reaches)
    return (own - start).clip(0), (end - next_).clip(0)
