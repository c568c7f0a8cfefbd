"""Train the student, and finish it on the one sample of hashtagged tweets that is balanced."""

import copy

import numpy as np
import polars as pl

from corpora import Corpora
from corpora.shape import SEED
from default_model.student import Lessons, Student
from default_model.word_vectors import word_vectors
from emotion_heads.calibration import calibrate
from emotion_heads.labels import SCORES, weighed
from emotion_heads.quadrants import balanced_sample, folds_of
from moodmap_udfs.scorers.network import Network
from moodmap_udfs.text.masks import Masks

_EPOCHS = 4
# The last lessons repeat the sample, among other tweets so that those are not forgotten.
_REPEATS, _REMINDERS, _LAST_PACE = 5, 200_000, 0.3


class Distillation:
    def __init__(
        self, corpora: Corpora, tweets: pl.DataFrame, words: pl.DataFrame, masks: Masks
    ) -> None:
        self._corpora, self._masks, self._sample = corpora, masks, balanced_sample(corpora)
        every = pl.concat([weighed([(self._sample, 2.0)]), tweets], how="diagonal")
        self._lessons = Lessons(corpora, every, masks, words["text"])
        self._others = np.arange(len(self._sample), len(every))
        self._student = Student(self._lessons.slots, words["text"], word_vectors(words))
        self._student.learn(self._lessons, self._others, epochs=_EPOCHS, pace=1)

    def network(self) -> Network:
        return self._finished(np.arange(len(self._sample)))

    def out_of_fold(self) -> np.ndarray:
        """Score each tweet of the sample by a network that was finished without its fold."""
        folds, scores = folds_of(self._sample), np.zeros((len(self._sample), SCORES))
        for fold in np.unique(folds):
            seen = self._corpora.read(self._sample.filter(folds == fold))
            scores[folds == fold] = self._finished(np.flatnonzero(folds != fold)).scores(seen)
        return scores

    def _finished(self, rows: np.ndarray) -> Network:
        student = copy.deepcopy(self._student)
        reminders = np.random.default_rng(SEED).choice(self._others, _REMINDERS)
        last = np.append(np.tile(rows, _REPEATS), reminders)
        student.learn(self._lessons, last, epochs=1, pace=_LAST_PACE)
        calibrate(student.output, student.export(self._masks), self._corpora)
        return student.export(self._masks)
