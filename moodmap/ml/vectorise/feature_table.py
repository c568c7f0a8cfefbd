"""Tables of vectors for Spark ML to fit on: features chosen and weighted, and labels balanced."""

from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np
from pyspark.ml.feature import IDF, Binarizer
from pyspark.ml.stat import ChiSquareTest, Summarizer
from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from moodmap.errors import InputError, ModelError
from moodmap.ml.training_set import TrainingSet, selected
from moodmap.spark.columns import count_by, looked_up
from moodmap.spark.internals import collect_polars, persist_for_fits, to_arrow_schema
from moodmap_udfs.spaces import Vectoriser
from moodmap_udfs.spaces.weighted import Weighted
from moodmap_udfs.training.ml_vectors import rebalance

_USUAL_IDF = 5


@dataclass(frozen=True)
class Table:
    rows: DataFrame  # `features`, `label`, and a `weight` that makes the labels weigh alike
    size: int
    width: int
    vectoriser: Vectoriser  # which makes the same `features` of any text
    curves: dict[str, list[float]] = field(default_factory=dict)

    @staticmethod
    def of(
        training_set: TrainingSet,
        rows: DataFrame,
        width: int,
        vectoriser: Vectoriser,
        **curves: Any,
    ) -> "Table":
        rows = persist_for_fits(rows.select("features", "label"))
        sizes = count_by(rows, "label")
        if len(sizes) < len(training_set.labels):
            lacking = next(name for at, name in enumerate(training_set.labels) if at not in sizes)
            raise InputError(f"A fold has no {lacking!r} to learn from. Give more such tweets.")
        total = sum(sizes.values())
        weights = {label: total / len(sizes) / size for label, size in sizes.items()}
        weighted = rows.withColumn("weight", looked_up(F.col("label"), weights))
        return Table(weighted, total, width, vectoriser, curves)


def weighted_table(training_set: TrainingSet, counts: DataFrame, most: int | None) -> Table:
    columns, scale = chosen_features(training_set, counts, most)
    vectoriser = Weighted(
        training_set.featuriser, {"slots": training_set.count_matrix[1][columns], "scale": scale}
    )
    rows = selected(counts, columns, scale).select("features", "label")
    if training_set.recipe.smote:
        schema, seed = to_arrow_schema(rows.schema), training_set.recipe.seed
        resample: Any = partial(rebalance, schema=schema, seed=seed)
        rows = rows.mapInArrow(resample, rows.schema)
    return Table.of(training_set, rows, len(columns), vectoriser)


def chosen_features(
    training_set: TrainingSet, counts: DataFrame, most: int | None
) -> tuple[np.ndarray, np.ndarray]:
    """Give the columns of `counts` that are kept, and the weight of each."""
    recipe, fitted = training_set.recipe, IDF(inputCol="features", outputCol="weighted").fit(counts)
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
    return collect_polars(tests).sort("featureIndex")["statistic"].to_numpy()


def _contrast(counts: DataFrame, *, smoothing: float) -> np.ndarray:
    """How far apart a feature's log-shares of the labels are."""
    by_label = counts.groupBy("label").agg(Summarizer.numNonZeros(F.col("features"))).collect()
    tweets = np.array([vector.toArray() for _, vector in by_label]) + smoothing
    return np.ptp(np.log(tweets / tweets.sum(axis=1, keepdims=True)), axis=0) + 0.05
