"""The names that the fast head for `towards` learns from, and what is felt about each."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from accurate_model.batches import by_word, flattened
from emotion_heads.towards import as_targets, labelled_spans
from moodmap_udfs.emotions import TOWARDS
from moodmap_udfs.entities.engines.accurate import spans_of
from moodmap_udfs.entities.spans import Spans, mentions
from moodmap_udfs.model import softmax
from moodmap_udfs.text.words import Words
from moodmap_udfs.towards import Targets

_SAY_OF_PEOPLE = 0.5  # beside the teachers, where both have labelled a target
_TIMES = {"semeval": 1.0, "drills": 0.5, "contrasts": 1.0}  # that a labelled target is shown
_TIMES_IF_SCARCE = 3.0
_OFTEN = 0.4  # of a word's uses in labelled texts


@dataclass(frozen=True)
class TaughtTargets:
    targets: Targets
    probabilities: np.ndarray  # of each of TOWARDS
    times: np.ndarray

    @staticmethod
    def of(tweets: pl.DataFrame, words: Words) -> "TaughtTargets":
        """Take the targets that people labelled, and in other tweets those that teachers found."""
        lengths = words.norms.lengths
        felt = by_word(tweets["towards"], lengths, -1)
        is_labelled = np.repeat(tweets["towards"].is_not_null().to_numpy(), lengths)
        found = spans_of(words, flattened(tweets["teacher_tags"]).to_numpy()) + mentions(words)
        is_spliced = np.repeat((tweets["source"] == "spliced").to_numpy(), lengths)
        found = found.overlaid(_words_at(is_spliced & _is_often_a_target(words, felt, is_labelled)))
        spans = labelled_spans(words, felt) + found[~is_labelled[found.starts]]

        targets, said = as_targets(words, spans), felt[spans.starts]
        probabilities = softmax(targets.mean_of(flattened(tweets["teacher_towards"]).to_numpy()))
        stated = np.eye(len(TOWARDS))[said[said >= 0]]
        probabilities[said >= 0] += _SAY_OF_PEOPLE * (stated - probabilities[said >= 0])
        times = tweets["source"].replace_strict(
            _TIMES, default=_TIMES_IF_SCARCE, return_dtype=pl.Float64
        )
        return TaughtTargets(
            targets,
            probabilities.astype(np.float32),
            np.where(said >= 0, times.to_numpy()[targets.tweets], 1),
        )


def _is_often_a_target(words: Words, felt: np.ndarray, is_labelled: np.ndarray) -> np.ndarray:
    """Some corpora's targets are no names: `service`, `she`."""
    ids = words.norms.ids
    targets, uses = (np.bincount(ids, each) for each in (felt >= 0, is_labelled))
    return (targets > _OFTEN * (uses + 5))[ids]


def _words_at(is_chosen: np.ndarray) -> Spans:
    starts = np.flatnonzero(is_chosen)
    return Spans(starts, starts + 1, 0 * starts)
