"""A random forest. The setting is the number of trees."""

from typing import Annotated

import numpy as np
from pydantic import Field
from pyspark.ml.classification import RandomForestClassifier

from moodmap.ml.lessons import Fitted, Lesson
from moodmap.spark.internals import tree_nodes
from moodmap_udfs.scorers.forest import Forest

TITLE = "Random forest"
Setting = Annotated[int, Field(ge=1, le=2000)]

_DEPTH = 14


def fit(lesson: Lesson, setting: int) -> Fitted:
    table = lesson.table(is_narrow=True)
    fitted = RandomForestClassifier(
        featureSubsetStrategy="onethird" if lesson.recipe.word_vectors else "sqrt",
        numTrees=setting,
        maxDepth=_DEPTH,
        weightCol="weight",
        seed=lesson.recipe.seed,
    ).fit(table.rows)
    return Fitted(Forest(table.vectoriser, _arrays(tree_nodes(fitted))), table.curves)


def _arrays(trees: list[list[dict]]) -> dict[str, np.ndarray]:
    roots = np.cumsum([0, *map(len, trees[:-1])], dtype=np.int32)
    nodes = [(root, node) for root, tree in zip(roots, trees, strict=True) for node in tree]
    children = [
        root + (node[side] if node[side] >= 0 else node["id"])
        for root, node in nodes
        for side in ("leftChild", "rightChild")
    ]
    splits = [node["split"] for _, node in nodes]
    counts = np.array([node["impurityStats"] for _, node in nodes])
    return {
        "roots": roots,
        "depth": np.array(_DEPTH),
        "children": np.array(children, np.int32),
        "features": np.array([max(split["featureIndex"], 0) for split in splits], np.int32),
        "thresholds": np.array([sum(s["leftCategoriesOrThreshold"]) for s in splits], np.float32),
        "shares": (counts / counts.sum(axis=1, keepdims=True)).astype(np.float32),
    }
