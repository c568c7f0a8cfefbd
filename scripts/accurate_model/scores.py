"""Measure a network's heads on the validation tweets."""

import numpy as np
import polars as pl

from accurate_model.teachers import Tuned
from corpora import Corpora
from corpora.shape import VALIDATION
from emotion_heads.scores import macro_f1, measure_emotions
from moodmap.entities.training.scores import Scorer
from moodmap_udfs.emotions import TOWARDS
from moodmap_udfs.model import softmax
from moodmap_udfs.scorers.multitask import Encoded, Multitask


def measure(network: Multitask | Tuned, corpora: Corpora, languages: list[str]) -> dict[str, float]:
    def encoded(name: str, **wanted: str) -> tuple[pl.DataFrame, Encoded]:
        tweets = corpora.held_out(name, VALIDATION).filter(True, **wanted)
        return tweets, network.encode(corpora.read(tweets))

    scores = measure_emotions(network, corpora, languages)
    for name in ("conll", *["xlime"] * (len(languages) > 1)):
        tweets, found = encoded(name)
        _, best = Scorer(tweets).tuned(np.arange(len(found.tags)), softmax(found.tags))
        scores[f"{name}: entities"] = best["f1"]
    for source in ("dong", "twitter2015", "twitter2017", "newsmtsc", "mams"):
        tweets, found = encoded("targeted", source=source)
        if len(tweets):
            scores[f"{source}: towards"] = _towards_f1(corpora, tweets, found)
    return {name: round(float(score), 4) for name, score in scores.items()}


def _towards_f1(corpora: Corpora, tweets: pl.DataFrame, found: Encoded) -> float:
    """A run of words under one label is a target."""
    known = np.repeat(
        tweets["towards"].is_not_null(), corpora.read(tweets).whole_words.norms.lengths
    )
    labels = tweets["towards"].drop_nulls().explode().drop_nulls().to_numpy()
    starts = np.flatnonzero(np.diff(labels, prepend=len(TOWARDS)))
    guesses, truth = np.add.reduceat(found.towards[known], starts).argmax(axis=1), labels[starts]
    return macro_f1(truth[truth >= 0], guesses[truth >= 0])
