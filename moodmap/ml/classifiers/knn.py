"""K nearest neighbours by cosine similarity, which Spark ML lacks. The setting is k."""

import numpy as np
from pydantic import PositiveInt
from pyspark.sql import functions as F
from scipy import sparse

from moodmap.ml.lessons import Fitted, Lesson
from moodmap_udfs.scorers.neighbours import Neighbours

TITLE = "Nearest neighbours"
Setting = PositiveInt

_MOST_EXAMPLES = 50_000  # a seeded sample, which bounds memory on every machine


def fit(lesson: Lesson, setting: int) -> Fitted:
    table = lesson.table()
    draw = F.xxhash64("features", F.lit(lesson.recipe.seed))
    sample = table.rows.orderBy(draw).limit(_MOST_EXAMPLES).select("features", "label", "weight")
    vectors, labels, weights = zip(*sample.collect(), strict=True)
    values = [vector.values / max(vector.norm(2), 1e-9) for vector in vectors]
    indices = np.concatenate([vector.indices for vector in vectors])
    parts = (np.concatenate(values), indices, np.cumsum([0, *map(len, values)]))
    by_feature = sparse.csr_array(parts, (len(vectors), table.width), dtype=np.float32).T.tocsr()
    one_hot = np.eye(len(lesson.training_set.labels))[np.array(labels, int)]
    arrays = {
        "values": by_feature.data,
        "indices": by_feature.indices,
        "offsets": by_feature.indptr,
        "votes": (one_hot * np.array(weights)[:, None]).astype(np.float32),
        "neighbours": np.array(setting),
    }
    return Fitted(Neighbours(table.vectoriser, arrays), table.curves)
