"""What a classifier is given to fit on, and what it gives back."""

import threading
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, TypeVar

import numpy as np
from pyspark.ml import Transformer
from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F

from moodmap.ml.classifiers import classifier
from moodmap.ml.labelling.dataset import family_fold
from moodmap.ml.training_set import Course
from moodmap.ml.vectorise import feature_table, word2vec
from moodmap.ml.vectorise.feature_table import Table
from moodmap.spark.arrow import collected
from moodmap_udfs.scorers import Scorer
from moodmap_udfs.scorers.linear import Linear
from moodmap_udfs.text.model_input import Reading

# Trees and networks hold every feature of every row, even a zero.
_NARROW_FEATURES = 1000

_Made = TypeVar("_Made")


@dataclass(frozen=True)
class Fitted:
    scorer: Scorer  # what is stored
    spark_model: Transformer | None = None  # the same, for rows of the table that it was fitted on
    curves: dict[str, list[float]] = field(default_factory=dict)

    @staticmethod
    def linear(table: Table, model: Transformer, weights: np.ndarray, bias: np.ndarray) -> "Fitted":
        """`weights` has a row a label."""
        arrays = {
            "weights": weights.T.astype(np.float32, order="C"),
            "bias": bias.astype(np.float32),
        }
        return Fitted(Linear(table.space, arrays), model, table.curves)


class Lesson:
    """The training rows of one fold. Whatever is fitted sees these alone, and is made once."""

    def __init__(self, course: Course, is_taught: Column) -> None:
        self.course, self.recipe, self._is_taught = course, course.recipe, is_taught
        self.texts = course.texts.where(is_taught)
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

    def sample(self, most: int = 100_000) -> tuple[Reading, np.ndarray]:
        """Bring a bounded, seeded sample to the driver, with its labels."""
        draw = F.xxhash64("text", F.lit(self.recipe.seed))
        rows = collected(self.texts.orderBy(draw, "label").limit(most))
        return self.course.reader.read(rows["text"].to_arrow()), rows["label"].cast(int).to_numpy()

    def divided(self, parts: int) -> tuple["Lesson", "Lesson"]:
        """Give the rest, and one of so many parts."""
        is_apart = family_fold(self.recipe.seed + 4, parts) == 0
        rest, part = (Lesson(self.course, self._is_taught & side) for side in (~is_apart, is_apart))
        return rest, part

    def _counts(self) -> DataFrame:
        return self.course.counts[0].where(self._is_taught)

    def _weighted(self, most: int | None) -> Table:
        return feature_table.weighted_table(self.course, self._counts(), most)

    def _embedded(self) -> Table:
        return word2vec.embedded_table(self.course, self.texts, self._counts())
