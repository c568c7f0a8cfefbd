"""Periods in which an emotion has a far greater share than in the periods around them."""

from typing import NamedTuple

import numpy as np
from scipy.special import ndtri, xlogy

_NEIGHBOURS = 12  # on each side
_FALSE_ALARMS = 0.02  # expected in a corpus without a spike
_LEAST_TWEETS = 5
_LEAST_RISE = 1.2  # in the odds
_LEAST_PERIODS = 4
_SPREAD_OF_MEDIAN = 0.6745 * np.sqrt(2)  # of the difference of two standard normal values


class Spike(NamedTuple):
    emotion: int
    first: int
    last: int
    usual_share: float


def find_spikes(tweets: np.ndarray) -> list[Spike]:
    """Take counts by period and emotion. Consecutive periods make one spike."""
    filled = np.flatnonzero(tweets.sum(axis=1))
    counts = tweets[filled].astype(float)
    if len(filled) < _LEAST_PERIODS:
        return []
    threshold = -ndtri(_FALSE_ALARMS / counts.size)
    is_usual = np.ones(len(filled), bool)
    # One at a time, since a spike would make its neighbours look unusual too.
    while True:
        scores, usual = _surprise(counts, is_usual)
        others = counts.sum(axis=1, keepdims=True) - counts
        is_high = (counts >= _LEAST_TWEETS) & (counts * (1 - usual) >= _LEAST_RISE * usual * others)
        scores = scores * is_high
        highest = scores.max(axis=1) * is_usual
        if highest.max() < threshold or is_usual.sum() <= max(
            len(filled) * 0.6, _LEAST_PERIODS - 1
        ):
            break
        is_usual[highest.argmax()] = False
    spikes: list[Spike] = []
    for emotion, place in np.argwhere((scores * ~is_usual[:, None] >= threshold).T).tolist():
        period = int(filled[place])
        if spikes and (spikes[-1].emotion, spikes[-1].last) == (emotion, period - 1):
            spikes[-1] = spikes[-1]._replace(last=period)
        else:
            spikes.append(Spike(emotion, period, period, float(usual[place, emotion])))
    return spikes


def surprise(count: np.ndarray, total: np.ndarray, probability: np.ndarray) -> np.ndarray:
    """Say in standard deviations how far a binomial count is above what is expected."""
    rest = total - count
    deviance = xlogy(count, count / (total * probability)) + xlogy(
        rest, rest / (total * (1 - probability))
    )
    return np.sign(count - total * probability) * np.sqrt(2 * np.maximum(deviance, 0))


def _surprise(counts: np.ndarray, is_usual: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    totals = counts.sum(axis=1, keepdims=True)
    rank = np.cumsum(is_usual)
    is_near = (abs(rank[:, None] - rank) <= _NEIGHBOURS) & is_usual & ~np.eye(len(rank), dtype=bool)
    # One busy period must not set what is usual for all around it.
    around = is_near @ (counts * np.minimum(1, 3 * np.median(totals) / totals))
    evidence = around.sum(axis=1, keepdims=True)
    usual = (around + 0.5) / (evidence + 1)
    scores = surprise(counts, totals, usual) / np.sqrt(1 + totals / (evidence + 1))
    # Real shares wander more than chance alone would make them.
    steps = abs(np.diff(scores[is_usual], axis=0))
    return scores / max(np.median(steps[:, counts.any(axis=0)]) / _SPREAD_OF_MEDIAN, 1), usual
