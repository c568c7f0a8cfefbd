"""Precision, recall and F1 of spans against tagged tweets."""

import numpy as np
import polars as pl

from moodmap.entities.training.conll import allowed_tags
from moodmap_udfs.entities.bio_labels import TYPES
from moodmap_udfs.entities.spans import Spans, decode
from moodmap_udfs.text.tokens import split
from moodmap_udfs.text.words import words_of

_LEAST_CHANCES = (0, 0.4, 0.5, 0.55, 0.6, 0.65, 0.7)
_NOISE = 0.01


class Scorer:
    """A span is right if its words and its type are. One that the file leaves open is skipped."""

    def __init__(self, gold: pl.DataFrame) -> None:
        self.words, self._allowed = words_of(split(gold["text"].to_arrow())), allowed_tags(gold)
        firsts = np.eye(self._allowed.shape[1])[self._allowed.argmax(axis=1)]
        self._expected = _listed(decode(self.words, np.arange(len(firsts)), firsts))

    def tuned(
        self, positions: np.ndarray, probabilities: np.ndarray
    ) -> tuple[float, dict[str, float]]:
        """Choose how sure of a name to be. F1 is flat near its best, so recall breaks the tie."""
        tried = {
            least: self(decode(self.words, positions, probabilities, least))
            for least in _LEAST_CHANCES
        }
        best = max(scores["f1"] for scores in tried.values())
        return next(each for each in tried.items() if each[1]["f1"] >= best - _NOISE)

    def __call__(self, spans: Spans) -> dict[str, float]:
        is_open = self._allowed[spans.starts, 0] & self._allowed[spans.starts, 1 + spans.types]
        found = _listed(spans[~is_open])
        scores = _measures(found, self._expected)
        for number, kind in enumerate(TYPES):
            of_type = (
                {span for span in each if span[2] == number} for each in (found, self._expected)
            )
            scores[f"f1_{kind}"] = _measures(*of_type)["f1"]
        return scores


def _listed(spans: Spans) -> set[tuple[int, int, int]]:
    return set(zip(spans.starts.tolist(), spans.ends.tolist(), spans.types.tolist(), strict=True))


def _measures(found: set, expected: set) -> dict[str, float]:
    right = len(found & expected)
    return {
        "precision": round(right / max(len(found), 1), 4),
        "recall": round(right / max(len(expected), 1), 4),
        "f1": round(2 * right / max(len(found) + len(expected), 1), 4),
    }
