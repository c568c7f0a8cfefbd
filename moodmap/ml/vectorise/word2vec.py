"""Texts as the weighted mean of their word2vec vectors, reduced by PCA."""

import numpy as np
import polars as pl
from pyspark.ml.feature import PCA, Word2Vec
from pyspark.ml.functions import vector_to_array
from pyspark.ml.stat import Summarizer
from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from moodmap.ml.recipe import WordVectorOptions
from moodmap.ml.training_set import TrainingSet
from moodmap.ml.vectorise.feature_table import Table, chosen_features
from moodmap.spark.internals import collect_polars, persist
from moodmap_udfs.hashing import hash_words, slots_of
from moodmap_udfs.spaces.embedded import Embedded


def embedded_table(training_set: TrainingSet, texts: DataFrame, counts: DataFrame) -> Table:
    options = training_set.recipe.word_vectors or WordVectorOptions()
    word2vec = Word2Vec(
        vectorSize=options.size,
        maxIter=options.epochs,
        minCount=training_set.recipe.min_tweets,
        seed=training_set.recipe.seed,
        inputCol="words",
    ).fit(persist(training_set.words(texts)))
    known = collect_polars(
        word2vec.getVectors().withColumn("vector", vector_to_array(F.col("vector")))
    )
    word_slots, vectors = slots_and_vectors(known["word"], np.array(known["vector"].to_list()))
    columns, scale = chosen_features(training_set, counts, None)
    slots, features, words = np.intersect1d(
        training_set.count_matrix[1][columns], word_slots, True, True
    )
    arrays = {"slots": slots, "scale": scale[features], "embeddings": vectors[words]}

    def vectoriser(centre: np.ndarray, components: np.ndarray) -> Embedded:
        reduction = {"centre": centre.astype("f"), "components": components.astype("f")}
        return Embedded(training_set.featuriser, arrays | reduction)

    whole = persist(
        training_set.vectorise(texts, vectoriser(np.zeros(options.size), np.eye(options.size)))
    )
    pca = PCA(k=options.size, inputCol="features").fit(whole)
    [(centre,)] = whole.agg(Summarizer.mean(F.col("features"))).collect()
    components = pca.pc.toArray()[:, : options.components]
    reduced, explained = vectoriser(centre.toArray(), components), pca.explainedVariance.toArray()
    rows = training_set.vectorise(texts, reduced)
    return Table.of(
        training_set, rows, components.shape[1], reduced, explained_variance=list(explained)
    )


def slots_and_vectors(words: pl.Series, vectors: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Sort by slot, and take away what all vectors share and their lengths, which tell little."""
    slots, firsts = np.unique(slots_of(hash_words(words.sort())), return_index=True)
    vectors = vectors[words.arg_sort()[firsts]]
    centred = vectors - vectors.mean(axis=0)
    lengths = np.linalg.norm(centred, axis=1, keepdims=True) + 1e-9
    return slots.astype(np.int32), (centred / lengths).astype(np.float32)
