"""What all folds of a training share: the texts, and their features before anything is fitted."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np
from pyspark.ml.linalg import VectorUDT
from pyspark.sql import DataFrame
from pyspark.sql import functions as F
from pyspark.sql.types import ArrayType, DataType, DoubleType, FloatType, LongType, StringType

from moodmap.errors import ModelError
from moodmap.ml.labelling.dataset import LabelledDataset
from moodmap.ml.recipe import Recipe
from moodmap.spark.arrow import broadcast, select_computed, with_computed
from moodmap.spark.internals import collect_polars, persist
from moodmap_udfs.features.featuriser import Featuriser
from moodmap_udfs.scorers import Scorer, pack_scorer, unpack_scorer
from moodmap_udfs.spaces import Vectoriser
from moodmap_udfs.training.dataset_batches import TrainingTokeniser
from moodmap_udfs.training.ml_vectors import select_features, slot_counts

# Every iteration of a fit sends the driver one gradient a partition, so they are kept few.
_ROWS_A_PARTITION = 100_000
_KEYS = ("label", "fold", "prefix_group")


@dataclass(frozen=True)
class TrainingSet:
    examples: LabelledDataset
    recipe: Recipe
    reader: TrainingTokeniser
    featuriser: Featuriser
    unlabelled: DataFrame | None = None  # a bounded sample of `text`, with no copy of an example

    @property
    def labels(self) -> list[str]:
        return self.examples.labels

    @cached_property
    def texts(self) -> DataFrame:
        # A fixed order makes sums, and so models, the same however the input was partitioned.
        partitions = 1 + self.examples.counts.total() // _ROWS_A_PARTITION
        rows = self.examples.rows.select(
            "text", "label", "fold", F.xxhash64("prefix_group").alias("prefix_group")
        )
        ordered = rows.repartition(partitions, "prefix_group")
        return persist(ordered.sortWithinPartitions("prefix_group", "label", "text"))

    @cached_property
    def count_matrix(self) -> tuple[DataFrame, np.ndarray]:
        """Rows of `features`, and the slot of each. It lacks only those too rare for any fold."""
        least = self.recipe.min_tweets
        hashed = persist(self._read(self.texts, self.reader.hashed, features=VectorUDT()))
        tally = select_computed(
            hashed.select("features"), slot_counts, slot=LongType(), tweets=LongType()
        )
        common = (
            tally.groupBy("slot").agg(F.sum("tweets").alias("tweets")).where(f"tweets >= {least}")
        )
        slots = collect_polars(common)["slot"].sort().to_numpy().astype(np.int32)
        if not len(slots):
            raise ModelError(f"No feature occurs in {least} tweets. Train on more of them.")
        return persist(selected(hashed, slots, np.ones(len(slots), np.float32))), slots

    def words(self, texts: DataFrame) -> DataFrame:
        """The `words` of some texts, and of the unlabelled ones."""
        texts = texts.select("text")
        texts = texts.union(self.unlabelled) if self.unlabelled else texts
        return self._read(texts, self.reader.words, words=ArrayType(StringType()))

    def vectorise(self, texts: DataFrame, vectoriser: Vectoriser) -> DataFrame:
        part = broadcast(texts.sparkSession, vectoriser.files(), Vectoriser.from_files)
        compute = partial(self.reader.vectorise, part=part)
        return select_computed(texts, compute, "label", features=VectorUDT())

    def score(self, texts: DataFrame, scorer: Scorer) -> DataFrame:
        """Score texts by the very code and files that a stored model would."""
        part = broadcast(texts.sparkSession, pack_scorer(scorer), unpack_scorer)
        compute = partial(self.reader.score, part=part)
        columns = {"scores": ArrayType(FloatType()), "prediction": DoubleType()}
        return select_computed(texts, compute, *_KEYS, **columns)

    def _read(self, texts: DataFrame, compute: Callable, **columns: DataType) -> DataFrame:
        part = broadcast(texts.sparkSession, self.featuriser.files(), Featuriser.load)
        kept = (name for name in _KEYS if name in texts.columns)
        return select_computed(texts, partial(compute, part=part), *kept, **columns)


def selected(rows: DataFrame, columns: np.ndarray, scale: np.ndarray) -> DataFrame:
    """As `VectorSlicer` and `ElementwiseProduct`, which would send the JVM one index at a time."""
    chosen = rows.sparkSession.sparkContext.broadcast({"columns": columns, "scale": scale})
    return with_computed(rows, partial(select_features, chosen=chosen), features=VectorUDT())
