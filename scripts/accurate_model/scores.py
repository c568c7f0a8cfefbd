"""Measure a network's heads on the validation tweets, or on the test tweets."""

import numpy as np
import polars as pl

from accurate_model.lessons import HEADS
from corpora import Corpora
from moodmap.entities.training.scores import Scorer
from moodmap.ml.evaluation.metrics import macro_f1_of
from moodmap_udfs.emotions import TOWARDS
from moodmap_udfs.model import softmax
from moodmap_udfs.scorers.multitask import Encoded, Multitask


def measure(
    network: Multitask, corpora: Corpora, part: str, languages: list[str]
) -> dict[str, float]:
    def encoded(name: str, **wanted: str) -> tuple[pl.DataFrame, Encoded]:
        tweets = corpora.held_out(name, part).filter(True, **wanted)
        return tweets, network.encode(corpora.read(tweets))

    tweets, found = encoded("semeval")
    truth, (sides, is_neutral) = _true_sides(tweets), _sides(found.scores)
    scores = {
        "semeval: happy against unhappy": _macro_f1(truth[truth != 1], sides[truth != 1]),
        "semeval: neutral": (is_neutral[truth == 1].mean() + 1 - is_neutral[truth != 1].mean()) / 2,
        "semeval: towards": _towards_f1(corpora, tweets, found),
    }
    for language in languages:
        tweets, found = encoded("umsab", lang=language)
        sides, is_neutral = _sides(found.scores)
        scores[f"umsab: {language}"] = _macro_f1(
            _true_sides(tweets), np.where(is_neutral, 1, sides)
        )

    tweets, found = encoded("goemotions", source="goemotions")
    feelings = np.array(tweets["feelings"].to_list())
    has_one, likeliest = (
        feelings.sum(axis=1) == 1,
        found.scores[:, HEADS["feelings"]].argmax(axis=1),
    )
    scores["goemotions: feelings"] = _macro_f1(feelings.argmax(axis=1)[has_one], likeliest[has_one])
    for name in ("conll", *["xlime"] * (len(languages) > 1)):
        tweets, found = encoded(name)
        _, best = Scorer(tweets).tuned(np.arange(len(found.tags)), softmax(found.tags))
        scores[f"{name}: entities"] = best["f1"]
    for source in ("dong", "twitter2015", "twitter2017", "newsmtsc", "mams"):
        tweets, found = encoded("targeted", source=source)
        if len(tweets):
            scores[f"{source}: towards"] = _towards_f1(corpora, tweets, found)
    return {name: round(float(score), 4) for name, score in scores.items()}


def _true_sides(tweets: pl.DataFrame) -> np.ndarray:
    """Give places in TOWARDS."""
    side = pl.when(neutral=1).then(1).otherwise(2 * pl.col("quadrants").list.first())
    return tweets.select(side.cast(int)).to_series().to_numpy()


def _sides(scores: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Give the likelier of positive and negative, and whether the tweet is Neutral."""
    return 2 * (softmax(scores[:, HEADS["quadrants"]])[:, :2].sum(axis=1) > 0.5), scores[:, -1] > 0


def _towards_f1(corpora: Corpora, tweets: pl.DataFrame, found: Encoded) -> float:
    """A run of words under one label is a target."""
    known = np.repeat(
        tweets["towards"].is_not_null(), corpora.read(tweets).whole_words.norms.lengths
    )
    labels = tweets["towards"].drop_nulls().explode().drop_nulls().to_numpy()
    starts = np.flatnonzero(np.diff(labels, prepend=len(TOWARDS)))
    guesses, truth = np.add.reduceat(found.towards[known], starts).argmax(axis=1), labels[starts]
    return _macro_f1(truth[truth >= 0], guesses[truth >= 0])


def _macro_f1(truth: np.ndarray, guesses: np.ndarray) -> float:
    confusion = np.zeros((1 + max(truth.max(), guesses.max()),) * 2, int)
    np.add.at(confusion, (truth, guesses), 1)
    return macro_f1_of(confusion)
