"""Measure the quadrants on the one sample of hashtagged tweets that is balanced."""

from typing import Any

import numpy as np
import polars as pl

from corpora import Corpora, distinct
from corpora.shape import TEST
from emotion_heads.labels import HEADS
from moodmap.ml.evaluation.metrics import metrics_of
from moodmap_udfs.emotions import QUADRANTS, valence_of
from moodmap_udfs.hashing import hash_words
from moodmap_udfs.model import likeliest_by_side, softmax

_FOLDS = 5


def balanced_sample(corpora: Corpora) -> pl.DataFrame:
    return distinct(corpora.held_out("hashtagged", TEST))


def folds_of(sample: pl.DataFrame) -> np.ndarray:
    return (hash_words(sample["prefix_group"]) >> np.uint64(32)).astype(int) % _FOLDS


def measure_quadrants(sample: pl.DataFrame, scores: np.ndarray) -> dict[str, Any]:
    probabilities = softmax(scores[:, HEADS["quadrants"]])
    likeliest = likeliest_by_side(probabilities, np.array(list(map(valence_of, QUADRANTS))))
    confidence = probabilities[np.arange(len(likeliest)), likeliest]
    counts = sample.select(
        label=pl.col("quadrants").list.arg_max(),
        prediction=likeliest,
        confidence=confidence,
        band=(confidence * 10).astype(int),
        fold=folds_of(sample),
        tweets=1,
    )
    return metrics_of(counts, QUADRANTS)
