"""CBOW embeddings and a CNN over them, fitted on the driver from a bounded sample.

Spark ML has neither: its Word2Vec is skip-gram.
"""

import threading

import numpy as np
import polars as pl
import torch
from gensim.models import Word2Vec

from moodmap.ml.lessons import Lesson
from moodmap.ml.vectorise.feature_table import Table
from moodmap.ml.vectorise.word2vec import slots_and_vectors
from moodmap.neural.fine_tuning import balanced_loss, batches_of_like_length
from moodmap.spark.internals import collect_polars
from moodmap_udfs.spaces.convolved import WIDTH, Convolved
from moodmap_udfs.text.tokens import Tokens

_MOST_TEXTS = 300_000
_MOST_WORDS = 200  # of a text, in training
_BATCH = 32
_torch_seed = threading.Lock()  # it is the process's, and fits run in threads


def convolved_table(lesson: Lesson) -> Table:
    training_set, options = lesson.training_set, lesson.recipe.cnn
    sentences = collect_polars(training_set.words(lesson.texts).limit(_MOST_TEXTS))["words"]
    cbow = Word2Vec(
        sentences.to_list(),
        vector_size=options.size,
        epochs=options.cbow_epochs,
        alpha=0.05,
        min_count=lesson.recipe.min_tweets,
        seed=lesson.recipe.seed,
        workers=1,  # with more, no two runs agree
    ).wv
    slots, vectors = slots_and_vectors(pl.Series(cbow.index_to_key), cbow.vectors)
    arrays = {"slots": slots, "embeddings": vectors.astype(np.float16)}
    model_input, labels = lesson.sample()
    with _torch_seed:
        tokens = Convolved(training_set.featuriser, arrays).numbered(model_input)
        filters, losses = _fitted_filters(lesson, tokens, vectors, labels)
    arrays["filters"] = filters.weight.detach().permute(2, 1, 0).numpy().copy()
    arrays["filter_bias"] = filters.state_dict()["bias"].numpy()
    vectoriser = Convolved(training_set.featuriser, arrays)
    rows = training_set.vectorise(lesson.texts, vectoriser)
    return Table.of(training_set, rows, options.filters, vectoriser, training_loss=losses)


def _fitted_filters(
    lesson: Lesson, tokens: Tokens, vectors: np.ndarray, labels: np.ndarray
) -> tuple[torch.nn.Conv1d, list[float]]:
    options, classes = lesson.recipe.cnn, len(lesson.training_set.labels)
    torch.manual_seed(lesson.recipe.seed)
    random = np.random.default_rng(lesson.recipe.seed)
    embeddings = torch.tensor(np.pad(vectors, ((1, 0), (0, 0))))
    ids = np.split(tokens.ids, tokens.offsets[1:-1])
    texts = [torch.tensor(np.append(each[:_MOST_WORDS], 0)) for each in ids]
    filters = torch.nn.Conv1d(options.size, options.filters, WIDTH, padding="same")
    head = torch.nn.Sequential(torch.nn.Dropout(), torch.nn.Linear(options.filters, classes))
    optimiser = torch.optim.AdamW([*filters.parameters(), *head.parameters()], 3e-3, fused=True)
    loss_of, losses = balanced_loss(labels, classes), []
    for _ in range(options.epochs):
        losses.append(0.0)
        for batch in batches_of_like_length(tokens.lengths, _BATCH, random):
            padded = torch.nn.utils.rnn.pad_sequence([texts[row] for row in batch], True)
            found = filters(embeddings[padded].transpose(1, 2)).amax(dim=2).relu()
            loss = loss_of(head(found), batch)
            loss.backward()
            optimiser.step()
            optimiser.zero_grad()
            losses[-1] += loss.item() * len(batch) / len(texts)
    return filters, losses
