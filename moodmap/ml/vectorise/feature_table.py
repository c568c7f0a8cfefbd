"""Tables of vectors for Spark ML to fit on: features chosen and weighted, and labels balanced."""

from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np
from pyspark.ml.feature import IDF, Binarizer
from pyspark.ml.stat import ChiSquareTest, Summarizer
from pyspark.sql import DataFrame
from pyspark.sql import functions as F
from pyspark.sql.pandas.types import to_arrow_schema

from moodmap.errors import InputError, ModelError
from moodmap.ml.training_set import Course, selected
from moodmap.spark.arrow import collected
from moodmap.spark.columns import count_by, looked_up
from moodmap.spark.session import materialised
from moodmap_udfs.spaces import Space
from moodmap_udfs.spaces.weighted import Weighted
from moodmap_udfs.training.ml_vectors import rebalance

_USUAL_IDF = 5


@dataclass(frozen=True)
class Table:
    rows: DataFrame  # `features`, `label`, and a `weight` that makes the labels weigh alike
    size: int
    width: int
    space: Space  # which makes the same `features` of any text
    curves: dict[str, list[float]] = field(default_factory=dict)

    @staticmethod
    def of(course: Course, rows: DataFrame, width: int, space: Space, **curves: Any) -> "Table":
        rows = materialised(rows.select("features", "label"))
        sizes = count_by(rows, "label")
        if len(sizes) < len(course.labels):
            lacking = next(name for at, name in enumerate(course.labels) if at not in sizes)
            raise InputError(f"A fold has no {lacking!r} to learn from. Give more such tweets.")
        total = sum(sizes.values())
        weights = {label: total / len(sizes) / size for label, size in sizes.items()}
        weighted = rows.withColumn("weight", looked_up(F.col("label"), weights))
        return Table(weighted, total, width, space, curves)


def weighted_table(course: Course, counts: DataFrame, most: int | None) -> Table:
    columns, scale = chosen_features(course, counts, most)
    space = Weighted(course.featuriser, {"slots": course.counts[1][columns], "scale": scale})
    rows = selected(counts, columns, scale).select("features", "label")
    if course.recipe.smote:
        schema, seed = to_arrow_schema(rows.schema), course.recipe.seed
        resample: Any = partial(rebalance, schema=schema, seed=seed)
        rows = rows.mapInArrow(resample, rows.schema)
    return Table.of(course, rows, len(columns), space)


def chosen_features(
    course: Course, counts: DataFrame, most: int | None
) -> tuple[np.ndarray, np.ndarray]:
    """Give the columns of `counts` that are kept, and the weight of each."""
    recipe, fitted = course.recipe, IDF(inputCol="features", outputCol="weighted").fit(counts)
    idf = fitted.idf.toArray()
    tweets = np.round((fitted.numDocs + 1) / np.exp(idf) - 1)
    kept = min((tweets >= recipe.min_tweets).sum(), recipe.max_features)
    if not kept:
        raise ModelError(f"No feature occurs in {recipe.min_tweets} tweets of a fold. Give more.")
    merit = tweets
    if most := min(filter(None, (most, recipe.chi_squared)), default=None):
        merit, kept = _chi_squared(counts) * (tweets >= recipe.min_tweets), min(kept, most)
    columns = np.sort(np.lexsort((-tweets, -merit))[:kept])
    scale = idf + 1
    if recipe.weighting == "both":
        scale = np.sqrt(scale * _USUAL_IDF * _contrast(counts, smoothing=0.5))
    elif recipe.weighting == "contrast":
        # With no IDF beside it, a rare word needs more evidence and a telling one more weight.
        scale = _USUAL_IDF * _contrast(counts, smoothing=10) ** 1.5
    return columns, scale[columns].astype(np.float32)


def _chi_squared(counts: DataFrame) -> np.ndarray:
    present = Binarizer(inputCol="features", outputCol="present").transform(counts)
    tests = ChiSquareTest.test(present, "present", "label", flatten=True)
    return collected(tests).sort("featureIndex")["statistic"].to_numpy()


def _contrast(counts: DataFrame, *, smoothing: float) -> np.ndarray:
    """How far apart a feature's log-shares of the labels are."""
    by_label = counts.groupBy("label").agg(Summarizer.numNonZeros(F.col("features"))).collect()
    tweets = np.array([vector.toArray() for _, vector in by_label]) + smoothing
    return np.ptp(np.log(tweets / tweets.sum(axis=1, keepdims=True)), axis=0) + 0.05
