"""Measure a network's emotions on the validation tweets."""

import numpy as np
import polars as pl

from corpora import Corpora
from corpora.shape import VALIDATION
from emotion_heads.labels import HEADS
from moodmap.ml.evaluation.metrics import macro_f1_of
from moodmap_udfs.model import softmax
from moodmap_udfs.scorers import Scorer


def measure_emotions(scorer: Scorer, corpora: Corpora, languages: list[str]) -> dict[str, float]:
    def scored(name: str, **wanted: str) -> tuple[pl.DataFrame, np.ndarray]:
        tweets = corpora.held_out(name, VALIDATION).filter(True, **wanted)
        return tweets, scorer.scores(corpora.read(tweets))

    tweets, found = scored("semeval")
    truth, (sides, is_neutral) = _true_sides(tweets), _sides(found)
    scores = {
        "semeval: happy against unhappy": macro_f1(truth[truth != 1], sides[truth != 1]),
        "semeval: neutral": (is_neutral[truth == 1].mean() + 1 - is_neutral[truth != 1].mean()) / 2,
    }
    for language in languages:
        tweets, found = scored("umsab", lang=language)
        sides, is_neutral = _sides(found)
        scores[f"umsab: {language}"] = macro_f1(_true_sides(tweets), np.where(is_neutral, 1, sides))

    tweets, found = scored("goemotions", source="goemotions")
    feelings, likeliest = (
        np.array(tweets["feelings"].to_list()),
        found[:, HEADS["feelings"]].argmax(axis=1),
    )
    has_one = feelings.sum(axis=1) == 1
    scores["goemotions: feelings"] = macro_f1(feelings.argmax(axis=1)[has_one], likeliest[has_one])
    return {name: round(float(score), 4) for name, score in scores.items()}


def _true_sides(tweets: pl.DataFrame) -> np.ndarray:
    """Give places in TOWARDS."""
    side = pl.when(neutral=1).then(1).otherwise(2 * pl.col("quadrants").list.first())
    return tweets.select(side.cast(int)).to_series().to_numpy()


def _sides(scores: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Give the likelier of positive and negative, and whether the tweet is Neutral."""
    return 2 * (softmax(scores[:, HEADS["quadrants"]])[:, :2].sum(axis=1) > 0.5), scores[:, -1] > 0


def macro_f1(truth: np.ndarray, guesses: np.ndarray) -> float:
    confusion = np.zeros((1 + max(truth.max(), guesses.max()),) * 2, int)
    np.add.at(confusion, (truth, guesses), 1)
    return macro_f1_of(confusion)
