"""Measure and calibrate a head for `towards`, on the validation targets."""

from collections.abc import Callable

import numpy as np
import torch

from corpora import Corpora
from corpora.shape import VALIDATION
from corpora.spans import labelled_spans
from emotion_heads.scores import macro_f1
from moodmap_udfs.emotions import TOWARDS
from moodmap_udfs.text.model_input import ModelInput
from moodmap_udfs.towards import Targets

Judge = Callable[[ModelInput, Targets], np.ndarray]  # gives each target's logits

_SOURCES = ("twitter2015", "twitter2017", "newsmtsc", "mams")
_NUDGES = (0, 0.2, 0.4, 0.6, 0.8, 1)  # as logits
_IS_NEUTRAL = np.array(TOWARDS) == "neutral"


def measure_towards(judge: Judge, corpora: Corpora) -> dict[str, float]:
    return {
        f"{source}: towards": round(macro_f1(truth, logits.argmax(axis=1)), 4)
        for source, (truth, logits) in _judged(judge, corpora).items()
    }


@torch.no_grad()
def favour_sides(output: torch.nn.Linear, judge: Judge, corpora: Corpora) -> None:
    """Most targets are neutral, so the `output` layer learns to say so too readily."""
    judged = _judged(judge, corpora).values()

    def f1_at(nudge: float) -> float:
        return sum(
            macro_f1(truth, (logits - nudge * _IS_NEUTRAL).argmax(1)) for truth, logits in judged
        )

    output.bias[TOWARDS.index("neutral")] -= max(_NUDGES, key=f1_at)


def _judged(judge: Judge, corpora: Corpora) -> dict[str, tuple[np.ndarray, np.ndarray]]:
    judged = {}
    for source in _SOURCES:
        tweets = corpora.held_out("targeted", VALIDATION).filter(source=source)
        words = (seen := corpora.read(tweets)).whole_words
        spans = labelled_spans(tweets, words)
        targets = Targets(words.norms.tweet_at(spans.starts), spans.starts, spans.ends)
        judged[source] = spans.types, judge(seen, targets)
    return judged
