"""A random forest. The setting is the number of trees."""

import json
from typing import Annotated, Any

import numpy as np
from pydantic import Field
from pyspark.ml.classification import RandomForestClassifier

from moodmap.ml.lessons import Fitted, Lesson
from moodmap.spark.session import jvm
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
    return Fitted(Forest(table.space, _arrays(_trees(fitted))), fitted, table.curves)


def _trees(fitted: Any) -> list[list[dict]]:
    """PySpark shows a tree only as text, without its leaves' counts. These are what it saves."""
    java = jvm()
    saved = getattr(java.org.apache.spark.ml.tree, "DecisionTreeModelReadWrite$NodeData$")
    jackson = java.com.fasterxml.jackson
    writer = jackson.databind.ObjectMapper()
    notes = jackson.annotation
    writer.setVisibility(notes.PropertyAccessor.GETTER, notes.JsonAutoDetect.Visibility.NONE)
    writer.setVisibility(notes.PropertyAccessor.FIELD, notes.JsonAutoDetect.Visibility.ANY)
    as_list = java.scala.collection.JavaConverters.seqAsJavaList
    built = (
        getattr(saved, "MODULE$").build(tree.rootNode(), 0) for tree in fitted._java_obj.trees()
    )
    return [json.loads(writer.writeValueAsString(as_list(nodes._1()))) for nodes in built]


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
