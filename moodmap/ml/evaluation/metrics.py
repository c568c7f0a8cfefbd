"""The one evaluator: predictions are counted in Spark, and every figure comes from the counts."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import polars as pl
from pyspark.ml.evaluation import Evaluator
from pyspark.sql import DataFrame
from pyspark.sql import functions as F
from scipy.special import log_softmax

from moodmap.errors import InputError

_CONFIDENCE_BINS = 10
_ROC_POINTS = 50


def measure(predictions: DataFrame, labels: Sequence[str]) -> dict[str, Any]:
    """Score rows of `label` and `prediction`, indexes of `labels`, with `fold` and `confidence`."""
    band = F.least(F.floor(F.col("confidence") * _CONFIDENCE_BINS), F.lit(_CONFIDENCE_BINS - 1))
    keys = [F.col(name).cast("int") for name in ("fold", "label", "prediction")]
    rows = predictions.groupBy(*keys, band).agg(F.count("*"), F.sum("confidence")).collect()
    if not rows:
        raise InputError(
            "No test tweet is in a language of the model. Check --model and the split."
        )
    names = ["fold", "label", "prediction", "band", "tweets", "confidence"]
    return metrics_of(pl.DataFrame(sorted(map(tuple, rows)), names, orient="row"), labels)


def metrics_of(counts: pl.DataFrame, labels: Sequence[str]) -> dict[str, Any]:
    confusion = _confusion(counts, len(labels))
    precision, recall, f1 = _by_label(confusion)
    is_present = confusion.sum(axis=1) > 0
    by_fold = [_confusion(fold, len(labels)) for fold in counts.partition_by("fold")]
    right = pl.col("tweets").filter(pl.col("label") == pl.col("prediction")).sum()
    gaps = counts.group_by("band").agg(gap=(right - pl.col("confidence").sum()).abs())
    return {
        "tweets": int(confusion.sum()),
        "accuracy": _rounded(_accuracy(confusion)),
        "macro_f1": _rounded(macro_f1_of(confusion)),
        "macro_precision": _rounded(precision[is_present].mean()),
        "macro_recall": _rounded(recall[is_present].mean()),
        "calibration_error": _rounded(gaps["gap"].sum() / confusion.sum()),
        "classes": {
            label: {
                "precision": _rounded(precision[index]),
                "recall": _rounded(recall[index]),
                "f1": _rounded(f1[index]),
                "tweets": int(confusion[index].sum()),
            }
            for index, label in enumerate(labels)
        },
        "confusion_matrix": {"labels": list(labels), "true_by_predicted": confusion.tolist()},
        "folds": {
            "accuracy": _spread([_accuracy(fold) for fold in by_fold]),
            "macro_f1": _spread([macro_f1_of(fold) for fold in by_fold]),
        },
    }


def roc(
    scores: np.ndarray, truth: np.ndarray, labels: Sequence[str]
) -> tuple[float | None, dict[str, Any]]:
    """Give each label's curve against the rest, and the mean area under them."""
    curves = {}
    for index, (label, probabilities) in enumerate(
        zip(labels, log_softmax(scores, 1).T, strict=True)
    ):
        is_it = truth == index
        if is_it.any() and not is_it.all():
            _, steps = np.unique(-probabilities, return_inverse=True)
            false, true = (
                np.append(0, np.bincount(steps, side).cumsum()) / side.sum()
                for side in (~is_it, is_it)
            )
            shown = np.unique(np.searchsorted(false + true, np.linspace(0, 2, _ROC_POINTS)))
            curves[label] = {
                "auc": _rounded(np.trapezoid(true, false)),
                "false_positive": false.take(shown, mode="clip").round(4).tolist(),
                "true_positive": true.take(shown, mode="clip").round(4).tolist(),
            }
    return (
        _rounded(np.mean([each["auc"] for each in curves.values()])) if curves else None
    ), curves


class MacroF1(Evaluator):
    """Spark's own F1 is weighted by class size, and would ignore the scarce calm tweets.

    It keeps the confusion matrices of each `candidate` that it is shown.
    """

    def __init__(self, labels: Sequence[str]) -> None:
        super().__init__()
        self.labels = labels
        self._confusions: dict[int, list[np.ndarray]] = {}

    def summary(self, candidate: int) -> dict[str, Any]:
        by_fold = self._confusions[candidate]
        confusion = np.sum(by_fold, axis=0)
        return {
            "macro_f1": _rounded(np.mean(list(map(macro_f1_of, by_fold)))),
            "accuracy": _rounded(_accuracy(confusion)),
            "f1": dict(zip(self.labels, map(_rounded, _by_label(confusion)[2]), strict=True)),
            "true_by_predicted": confusion.tolist(),
        }

    def _evaluate(self, dataset: DataFrame) -> float:
        names = ["candidate", "label", "prediction"]
        rows = dataset.groupBy(*(F.col(name).cast("int") for name in names)).count().collect()
        counts = pl.DataFrame(list(map(tuple, rows)), [*names, "tweets"], orient="row")
        confusion = _confusion(counts, len(self.labels))
        self._confusions.setdefault(counts["candidate"][0], []).append(confusion)
        return macro_f1_of(confusion)


def _confusion(counts: pl.DataFrame, labels: int) -> np.ndarray:
    confusion = np.zeros((labels, labels), int)
    np.add.at(confusion, (counts["label"], counts["prediction"]), counts["tweets"].to_numpy())
    return confusion


def _by_label(confusion: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    right, predicted, actual = confusion.diagonal(), confusion.sum(axis=0), confusion.sum(axis=1)
    totals = np.maximum([predicted, actual, (predicted + actual) / 2], 0.5)
    precision, recall, f1 = right / totals
    return precision, recall, f1


def _accuracy(confusion: np.ndarray) -> float:
    return confusion.trace() / confusion.sum()


def macro_f1_of(confusion: np.ndarray) -> float:
    """Average over the labels that some tweet really has."""
    return float(_by_label(confusion)[2][confusion.sum(axis=1) > 0].mean())


def _spread(values: list[float]) -> dict[str, Any]:
    return {"values": list(map(_rounded, values)), "std": _rounded(np.std(values))}


def _rounded(value: Any) -> float:
    return round(float(value), 4)
