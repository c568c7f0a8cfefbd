"""A linear SVM for each label against all the others. The setting is C."""

from typing import Any

import numpy as np
from pydantic import PositiveFloat
from pyspark.ml.classification import LinearSVC, OneVsRest

from moodmap.ml.lessons import Fitted, Lesson
from moodmap.ml.vectorise.feature_table import Table

TITLE = "Linear SVM"
Setting = PositiveFloat


def estimator(setting: float, rows: int, iterations: int) -> OneVsRest:
    # With C, unlike regParam, one grid suits any number of rows. Standardising would undo the IDF.
    single = LinearSVC(regParam=1 / (setting * rows), maxIter=iterations, standardization=False)
    return OneVsRest(classifier=single, weightCol="weight")


def fit(lesson: Lesson, setting: float, table: Table | None = None) -> Fitted:
    table = table or lesson.table()
    each: Any = estimator(setting, table.size, lesson.recipe.iterations)
    if len(lesson.training_set.labels) == 2:
        # One label against the other is the same fit twice over.
        single = each.getClassifier().setWeightCol("weight").fit(table.rows)
        weights, bias = (
            np.outer([-1, 1], single.coefficients.toArray()),
            np.array([-1, 1]) * single.intercept,
        )
        return Fitted.linear(table, single, weights, bias)
    fitted = each.fit(table.rows)
    weights = np.array([model.coefficients.toArray() for model in fitted.models])
    return Fitted.linear(table, fitted, weights, np.array([m.intercept for m in fitted.models]))
