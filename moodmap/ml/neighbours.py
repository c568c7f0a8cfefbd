"""K nearest neighbours, which Spark ML lacks."""

from functools import partial

import numpy as np
from pyspark.ml import Estimator, Model
from pyspark.ml.param import Param, Params, TypeConverters
from pyspark.ml.param.shared import HasFeaturesCol, HasLabelCol, HasSeed, HasWeightCol
from pyspark.sql import DataFrame
from pyspark.sql import functions as F
from pyspark.sql.types import ArrayType, DoubleType, FloatType
from scipy import sparse

from moodmap.spark.arrow import with_computed
from moodmap_udfs.spaces import Arrays
from moodmap_udfs.training.ml_vectors import score_by_neighbours


class NearestNeighboursModel(Model, HasFeaturesCol):
    """Adds `scores` and `prediction` to rows of sparse vectors."""

    def __init__(self, arrays: Arrays) -> None:
        super().__init__()
        self.arrays = arrays

    def _transform(self, dataset: DataFrame) -> DataFrame:
        arrays = dataset.sparkSession.sparkContext.broadcast(self.arrays)
        compute = partial(score_by_neighbours, arrays=arrays, column=self.getFeaturesCol())
        return with_computed(
            dataset, compute, scores=ArrayType(FloatType()), prediction=DoubleType()
        )


class NearestNeighbours(Estimator, HasFeaturesCol, HasLabelCol, HasWeightCol, HasSeed):
    """Lets the `k` examples most like a sparse vector vote, by cosine similarity times weight.

    It keeps a seeded sample of at most `maxExamples`, which bounds memory on every machine.
    """

    k = Param(Params._dummy(), "k", "the neighbours that vote", TypeConverters.toInt)
    maxExamples = Param(Params._dummy(), "maxExamples", "the examples kept", TypeConverters.toInt)

    def __init__(self, **settings: object) -> None:
        super().__init__()
        self._setDefault(k=25, maxExamples=50_000, seed=0)
        self._set(**settings)

    def _fit(self, dataset: DataFrame) -> NearestNeighboursModel:
        weight = F.col(self.getWeightCol()) if self.isSet(self.weightCol) else F.lit(1.0)
        chance = F.xxhash64(self.getFeaturesCol(), F.lit(self.getSeed()))
        sample = dataset.orderBy(chance).limit(self.getOrDefault(self.maxExamples))
        rows = sample.select(self.getFeaturesCol(), self.getLabelCol(), weight).collect()
        vectors, labels, weights = zip(*rows, strict=True)
        values = [vector.values / max(vector.norm(2), 1e-9) for vector in vectors]
        indices = np.concatenate([vector.indices for vector in vectors])
        parts = (np.concatenate(values), indices, np.cumsum([0, *map(len, values)]))
        examples = sparse.csr_array(parts, (len(rows), vectors[0].size), dtype=np.float32)
        classes = int(dataset.agg(F.max(self.getLabelCol())).collect()[0][0]) + 1
        votes = np.eye(classes)[np.array(labels, int)] * np.array(weights)[:, None]
        by_feature = examples.T.tocsr()
        arrays = {
            "values": by_feature.data,
            "indices": by_feature.indices,
            "offsets": by_feature.indptr,
            "votes": votes.astype(np.float32),
            "neighbours": np.array(self.getOrDefault(self.k)),
        }
        return NearestNeighboursModel(arrays)._set(featuresCol=self.getFeaturesCol())
