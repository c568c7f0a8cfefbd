"""Measure a network's heads on the validation tweets."""

import numpy as np
import polars as pl

from corpora import Corpora
from corpora.shape import VALIDATION
from emotion_heads.scores import measure_emotions
from emotion_heads.towards import measure_towards
from moodmap.entities.training.scores import Scorer
from moodmap_udfs.model import softmax
from moodmap_udfs.scorers.multitask import Encoded, Multitask


def measure(network: Multitask, corpora: Corpora, languages: list[str]) -> dict[str, float]:
    def encoded(name: str, **wanted: str) -> tuple[pl.DataFrame, Encoded]:
        tweets = corpora.held_out(name, VALIDATION).filter(True, **wanted)
        return tweets, network.encode(corpora.read(tweets))

    scores = measure_emotions(network, corpora, languages)
    for name in ("conll", *["xlime"] * (len(languages) > 1)):
        tweets, found = encoded(name)
        _, best = Scorer(tweets).tuned(np.arange(len(found.tags)), softmax(found.tags))
        scores[f"{name}: entities"] = best["f1"]
    scores |= measure_towards(network.towards, corpora)
    return {name: round(float(score), 4) for name, score in scores.items()}
