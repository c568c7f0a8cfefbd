"""Multinomial naive Bayes. The setting is its smoothing."""

from pydantic import PositiveFloat
from pyspark.ml.classification import NaiveBayes

from moodmap.ml.lessons import Fitted, Lesson

TITLE = "Naive Bayes"
Setting = PositiveFloat


def estimator(setting: float, rows: int, iterations: int) -> NaiveBayes:
    return NaiveBayes(smoothing=setting, weightCol="weight")


def fit(lesson: Lesson, setting: float) -> Fitted:
    table = lesson.sparse_table()  # it counts, and word vectors can be negative
    fitted = estimator(setting, table.size, 0).fit(table.rows)
    weights = fitted.theta.toArray()
    # The same ranking, and kinder to float32.
    return Fitted.linear(table, fitted, weights - weights.mean(axis=0), fitted.pi.toArray())
