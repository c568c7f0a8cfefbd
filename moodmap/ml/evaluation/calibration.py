"""Temperature scaling, which makes a classifier's scores into honest probabilities."""

import numpy as np
from pyspark.sql import DataFrame
from pyspark.sql import functions as F
from scipy.optimize import minimize_scalar
from scipy.special import log_softmax

from moodmap.spark.internals import collect_polars

_SAMPLE = 50_000


def sample_scores(held_out: DataFrame) -> tuple[np.ndarray, np.ndarray]:
    """Bring a bounded sample of `scores` and `label` to the driver."""
    sample = held_out.select("scores", "label").orderBy(F.xxhash64("scores")).limit(_SAMPLE)
    rows = collect_polars(sample)
    return rows["scores"].explode().cast(float).to_numpy().reshape(len(rows), -1), rows[
        "label"
    ].to_numpy()


def temperature_of(scores: np.ndarray, labels: np.ndarray) -> float:
    def loss(log_temperature: float) -> float:
        probabilities = log_softmax(scores / np.exp(log_temperature), axis=1)
        # A sample without one mistake would otherwise drive the temperature to zero.
        doubt = 1 / (len(labels) + 2)
        of_label = probabilities[np.arange(len(labels)), labels.astype(int)]
        return -((1 - doubt) * of_label.mean() + doubt * probabilities.mean())

    return round(float(np.exp(minimize_scalar(loss, bounds=(-5, 5), method="bounded").x)), 4)


def with_confidence(scored: DataFrame, temperature: float) -> DataFrame:
    best = F.array_max("scores")
    total = F.aggregate(
        "scores", F.lit(0.0), lambda sum_, x: sum_ + F.exp((x - best) / temperature)
    )
    return scored.withColumn("confidence", 1 / total)
