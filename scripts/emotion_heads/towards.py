"""Measure and calibrate a head for `towards`, on the validation targets."""

import itertools
from collections.abc import Callable

import numpy as np
import torch

from corpora import Corpora
from corpora.shape import VALIDATION
from corpora.spans import labelled_spans
from emotion_heads.scores import macro_f1
from moodmap_udfs.text.model_input import ModelInput
from moodmap_udfs.towards import Targets

Judge = Callable[[ModelInput, Targets], np.ndarray]  # gives each target's logits

_SOURCES = ("dong", "twitter2015", "twitter2017", "newsmtsc", "mams")
_NUDGES = np.linspace(0, 1, 11)  # as logits, towards each side


def measure_towards(judge: Judge, corpora: Corpora) -> dict[str, float]:
    return {
        f"{source}: towards": round(macro_f1(truth, logits.argmax(axis=1)), 4)
        for source, (truth, logits) in _judged(judge, corpora).items()
    }


@torch.no_grad()
def favour_sides(output: torch.nn.Linear, judge: Judge, corpora: Corpora) -> None:
    """Most targets are neutral and few negative, and the `output` layer learns that too well."""
    judged = _judged(judge, corpora).values()

    def f1_at(nudges: tuple[float, ...]) -> float:
        return sum(macro_f1(truth, (logits + nudges).argmax(1)) for truth, logits in judged)

    output.bias += torch.tensor(max(itertools.product(_NUDGES, [0], _NUDGES), key=f1_at))


def _judged(judge: Judge, corpora: Corpora) -> dict[str, tuple[np.ndarray, np.ndarray]]:
    judged = {}
    for source in _SOURCES:
        tweets = corpora.held_out("targeted", VALIDATION).filter(source=source)
        words = (seen := corpora.read(tweets)).whole_words
        spans = labelled_spans(tweets, words)
        targets = Targets(words.norms.tweet_at(spans.starts), spans.starts, spans.ends)
        judged[source] = spans.types, judge(seen, targets)
    return judged
