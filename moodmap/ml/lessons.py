"""What a classifier is given to fit on, and what it gives back."""

import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeVar

import numpy as np
from pyspark.ml import Transformer
from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F

from moodmap.errors import InputError
from moodmap.ml.classifiers import classifier
from moodmap.ml.labelling.dataset import group_fold
from moodmap.ml.training_set import TrainingSet
from moodmap.ml.vectorise import feature_table, word2vec
from moodmap.ml.vectorise.feature_table import Table
from moodmap.spark.internals import collect_polars
from moodmap_udfs.emotions import opposed_polarities
from moodmap_udfs.scorers import Scorer
from moodmap_udfs.scorers.linear import Linear
from moodmap_udfs.text.model_input import ModelInput

# Trees and networks hold every feature of every row, even a zero.
_NARROW_FEATURES = 1000

_Made = TypeVar("_Made")


@dataclass(frozen=True)
class Fitted:
    scorer: Scorer  # what is stored
    curves: dict[str, list[float]] = field(default_factory=dict)

    @staticmethod
    def linear(table: Table, model: Transformer, weights: np.ndarray, bias: np.ndarray) -> "Fitted":
        """`weights` has a row a label."""
        arrays = {
            "weights": weights.T.astype(np.float32, order="C"),
            "bias": bias.astype(np.float32),
        }
        return Fitted(Linear(table.vectoriser, arrays), loss_curve(model) | table.curves)


def loss_curve(model: Any) -> dict[str, list[float]]:
    """Give the loss at each iteration, if Spark ML fitted the model by one optimiser."""
    if not getattr(model, "hasSummary", False):
        return {}
    summary = model.summary() if callable(model.summary) else model.summary
    return {"training_loss": summary.objectiveHistory}


class Lesson:
    """The training rows of one fold. Whatever is fitted sees these alone, and is made once."""

    def __init__(self, training_set: TrainingSet, is_taught: Column) -> None:
        self.training_set, self.recipe, self._is_taught = (
            training_set,
            training_set.recipe,
            is_taught,
        )
        self.texts = training_set.texts.where(is_taught)
        self._made: dict[tuple, Any] = {}
        self._locks: dict[tuple, threading.Lock] = {}

    def once(self, make: Callable[..., _Made], *arguments: object) -> _Made:
        """Candidates are fitted in threads, and share what `make(lesson, *arguments)` gives."""
        key = (make, *arguments)
        with self._locks.setdefault(key, threading.Lock()):
            if key not in self._made:
                self._made[key] = make(self, *arguments)
        return self._made[key]

    def fitted(self, name: str, setting: object) -> Fitted:
        return self.once(classifier(name).fit, setting)

    def table(self, *, is_narrow: bool = False) -> Table:
        """The vectors that the recipe asks for. Narrow ones have few features."""
        if self.recipe.word_vectors:
            return self.once(Lesson._embedded)
        return self.sparse_table(_NARROW_FEATURES if is_narrow else None)

    def sparse_table(self, most: int | None = None) -> Table:
        return self.once(Lesson._weighted, most)

    def sample(self, most: int = 100_000) -> tuple[ModelInput, np.ndarray]:
        """Bring a bounded, seeded sample to the driver, with its labels."""
        draw = F.xxhash64("text", F.lit(self.recipe.seed))
        rows = collect_polars(self.texts.orderBy(draw, "label").limit(most))
        return self.training_set.reader.read(rows["text"].to_arrow()), rows["label"].cast(
            int
        ).to_numpy()

    def divided(self, parts: int) -> tuple["Lesson", "Lesson"]:
        """Give the rest, and one of so many parts."""
        is_apart = group_fold(self.recipe.seed + 4, parts) == 0
        rest, part = (
            Lesson(self.training_set, self._is_taught & side) for side in (~is_apart, is_apart)
        )
        return rest, part

    def _counts(self) -> DataFrame:
        return self.training_set.count_matrix[0].where(self._is_taught)

    def _weighted(self, most: int | None) -> Table:
        return feature_table.weighted_table(self.training_set, self._counts(), most)

    def _embedded(self) -> Table:
        return word2vec.embedded_table(self.training_set, self.texts, self._counts())


def require_polarities(labels: Sequence[str]) -> list[int]:
    if (sides := opposed_polarities(labels)) is None:
        raise InputError(
            f"This recipe tells positive from negative, but the labels are {', '.join(labels)}. "
            "Name them, as in --label positive=4,5 --label negative=1,2."
        )
    return sides
