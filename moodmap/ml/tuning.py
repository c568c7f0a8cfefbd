"""Choose among a recipe's classifiers on held-out tweets, and fit the best."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from functools import reduce
from typing import Any, cast

import numpy as np
from pyspark.ml import Estimator, Model
from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from moodmap.ml.evaluation.calibration import sample_scores, temperature_of, with_confidence
from moodmap.ml.evaluation.metrics import MacroF1, measure, roc
from moodmap.ml.labelling.dataset import TEST, TRAIN, VALIDATION
from moodmap.ml.lessons import Fitted, Lesson
from moodmap.ml.training_set import TrainingSet
from moodmap.spark.internals import declare_param, persist, validator_over

# Much of a fit is the driver's optimiser, or waiting, so even two cores keep four fits busy.
FITS_AT_ONCE = 4


@dataclass(frozen=True)
class Candidate:
    classifier: str
    setting: float | str


@dataclass(frozen=True)
class Tuned:
    fitted: Fitted
    temperature: float
    metrics: dict[str, Any]


class Tuner:
    """Its lessons are kept, so that tuning other candidates later repeats no work."""

    def __init__(self, training_set: TrainingSet) -> None:
        self.training_set, fold = training_set, F.col("fold")
        if training_set.examples.is_split:
            self._whole = Lesson(training_set, fold != TEST)
            self._folds = [
                (Lesson(training_set, fold == TRAIN), training_set.texts.where(fold == VALIDATION))
            ]
        else:
            self._whole = Lesson(training_set, F.lit(True))
            self._folds = [
                (Lesson(training_set, fold != number), training_set.texts.where(fold == number))
                for number in training_set.examples.folds
            ]

    def tune(self, *classifiers: str) -> Tuned:
        training_set, labels = self.training_set, self.training_set.labels
        tried = training_set.recipe.classifiers
        candidates = [Candidate(name, setting) for name in classifiers for setting in tried[name]]
        estimator = _CandidateEstimator(
            candidates, [self._whole, *(each for each, _ in self._folds)]
        )
        evaluator = MacroF1(labels)
        validator = validator_over(
            [(lesson.texts, held_out) for lesson, held_out in self._folds],
            estimator=estimator,
            estimatorParamMaps=[{estimator.number: number} for number in range(len(candidates))],
            evaluator=evaluator,
            parallelism=FITS_AT_ONCE,
        )
        validated = validator.fit(self._whole.texts)
        fitted = cast(_CandidateModel, validated.bestModel).fitted
        best = candidates[int(np.argmax(validated.avgMetrics))]
        by_fold = [
            training_set.score(held_out, lesson.fitted(best.classifier, best.setting).scorer)
            for lesson, held_out in self._folds
        ]
        measured = persist(reduce(DataFrame.union, by_fold))
        sample = sample_scores(measured)
        temperature = temperature_of(*sample)
        if training_set.examples.is_split:
            test = training_set.texts.where(F.col("fold") == TEST)
            measured = persist(training_set.score(test, fitted.scorer))
            sample = sample_scores(measured)
        auc, roc_curves = roc(*sample, labels)
        curves = {name: np.round(values, 5).tolist() for name, values in fitted.curves.items()}
        metrics = measure(with_confidence(measured, temperature), labels) | {
            "auc": auc,
            "chosen": asdict(best),
            "candidates": [
                asdict(candidate) | evaluator.summary(number)
                for number, candidate in enumerate(candidates)
            ],
            "curves": {"roc": roc_curves, **curves},
        }
        return Tuned(fitted, temperature, metrics)


class _CandidateModel(Model):
    def __init__(self, training_set: TrainingSet, fitted: Fitted, number: int) -> None:
        super().__init__()
        self.training_set, self.fitted, self.number = training_set, fitted, number

    def _transform(self, dataset: DataFrame) -> DataFrame:
        scored = self.training_set.score(dataset, self.fitted.scorer)
        return scored.withColumn("candidate", F.lit(self.number))


class _CandidateEstimator(Estimator):
    """Fits whichever candidate it is told to, so that one grid can span all classifiers."""

    number = declare_param("number", "the candidate's place")

    def __init__(self, candidates: Sequence[Candidate], lessons: Sequence[Lesson]) -> None:
        super().__init__()
        self.candidates, self.lessons = candidates, lessons

    def _fit(self, dataset: DataFrame) -> _CandidateModel:
        number = self.getOrDefault(self.number)
        lesson = next(lesson for lesson in self.lessons if lesson.texts is dataset)
        fitted = lesson.fitted(self.candidates[number].classifier, self.candidates[number].setting)
        return _CandidateModel(lesson.training_set, fitted, number)
