"""A linear SVM for each label against all the others. The setting is C."""

from functools import partial
from typing import Any

import numpy as np
from pydantic import PositiveFloat
from pyspark.ml.classification import LinearSVC, OneVsRest
from pyspark.sql import DataFrame

from moodmap.ml.lessons import Fitted, Lesson
from moodmap.ml.vectorise.feature_table import Table
from moodmap.spark.arrow import ArrowMap
from moodmap.spark.internals import persist_for_fits
from moodmap_udfs.training.ml_vectors import BIAS_FEATURE, stack_labels

TITLE = "Linear SVM"
Setting = PositiveFloat

_MOST_STACKED = 8  # labels, each of which takes a copy of the rows


def estimator(setting: float, rows: int, iterations: int) -> OneVsRest:
    # With C, unlike regParam, one grid suits any number of rows. Standardising would undo the IDF.
    single = LinearSVC(regParam=1 / (setting * rows), maxIter=iterations, standardization=False)
    return OneVsRest(classifier=single, weightCol="weight")


def fit(lesson: Lesson, setting: float, table: Table | None = None) -> Fitted:
    is_sparse = table is None and not lesson.recipe.word_vectors
    table, labels = table or lesson.table(), len(lesson.training_set.labels)
    each: Any = estimator(setting, table.size, lesson.recipe.iterations)
    if labels == 2:
        # One label against the other is the same fit twice over.
        single = each.getClassifier().setWeightCol("weight").fit(table.rows)
        weights, bias = (
            np.outer([-1, 1], single.coefficients.toArray()),
            np.array([-1, 1]) * single.intercept,
        )
        return Fitted.linear(table, single, weights, bias)
    if is_sparse and labels <= _MOST_STACKED:
        return _fit_stacked(lesson, table, setting)
    fitted = each.fit(table.rows)
    weights = np.array([model.coefficients.toArray() for model in fitted.models])
    return Fitted.linear(table, fitted, weights, np.array([m.intercept for m in fitted.models]))


def _fit_stacked(lesson: Lesson, table: Table, setting: float) -> Fitted:
    """Fit all labels as one problem, since a fit's time goes mostly to starting its Spark jobs."""
    labels = len(lesson.training_set.labels)
    single: Any = estimator(setting, labels * table.size, lesson.recipe.iterations).getClassifier()
    fitted = single.setWeightCol("weight").fit(lesson.once(_stacked_rows))
    blocks = fitted.coefficients.toArray().reshape(labels, -1)
    bias = blocks[:, -1] * BIAS_FEATURE + fitted.intercept
    return Fitted.linear(table, fitted, blocks[:, :-1], bias)


def _stacked_rows(lesson: Lesson) -> DataFrame:
    stack = partial(stack_labels, labels=len(lesson.training_set.labels))
    rows = lesson.table().rows
    return persist_for_fits(ArrowMap(rows, stack, rows.schema).result())
