"""Multinomial logistic regression. The setting is C, as for the SVM."""

from pydantic import PositiveFloat
from pyspark.ml.classification import LogisticRegression

from moodmap.ml.lessons import Fitted, Lesson

TITLE = "Logistic regression"
Setting = PositiveFloat


def estimator(setting: float, rows: int, iterations: int) -> LogisticRegression:
    return LogisticRegression(
        family="multinomial",
        weightCol="weight",
        regParam=1 / (setting * rows),
        maxIter=iterations,
        standardization=False,
    )


def fit(lesson: Lesson, setting: float) -> Fitted:
    table = lesson.table()
    fitted = estimator(setting, table.size, lesson.recipe.iterations).fit(table.rows)
    weights, bias = fitted.coefficientMatrix.toArray(), fitted.interceptVector.toArray()
    return Fitted.linear(table, fitted, weights, bias)
