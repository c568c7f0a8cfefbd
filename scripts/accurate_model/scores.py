"""Measure a network's heads on the validation tweets."""

import numpy as np
import polars as pl

from accurate_model.teachers import Tuned
from corpora import Corpora
from corpora.shape import VALIDATION
from emotion_heads.scores import measure_emotions
from emotion_heads.towards import measure_towards
from moodmap.entities.training.scores import Scorer
from moodmap_udfs.entities.engines.accurate import spans_of
from moodmap_udfs.scorers.multitask import Multitask
from moodmap_udfs.text.model_input import ModelInput
from moodmap_udfs.towards import Targets


def measure(network: Multitask | Tuned, corpora: Corpora, languages: list[str]) -> dict[str, float]:
    def towards(seen: ModelInput, targets: Targets) -> np.ndarray:
        return targets.mean_of(network.encode(seen).towards)

    scores = measure_emotions(network, corpora, languages) | measure_towards(towards, corpora)
    for name in ("conll", *["xlime"] * (len(languages) > 1)):
        scores[f"{name}: entities"] = measure_entities(
            network, corpora, corpora.held_out(name, VALIDATION)
        )["f1"]
    return scores


def measure_entities(
    network: Multitask | Tuned, corpora: Corpora, tweets: pl.DataFrame
) -> dict[str, float]:
    seen = corpora.read(tweets)
    return Scorer(tweets)(spans_of(seen.whole_words, network.encode(seen).tags))
