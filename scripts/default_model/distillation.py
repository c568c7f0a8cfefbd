"""Train the student on everything, calibrate it, and measure it on tweets that it has not seen."""

import copy
from typing import Any

import numpy as np
import polars as pl

from corpora import Corpora
from corpora.drills import drills
from corpora.shape import SEED, TEST, VALIDATION
from default_model.student import Student, TaggedTweets, choose_slots, feature_rows, with_prior
from default_model.word_vectors import word_vectors
from moodmap.ml.evaluation.calibration import temperature_of
from moodmap.ml.evaluation.metrics import metrics_of
from moodmap.ml.labelling.hashtag_dictionary import read_hashtags
from moodmap_udfs.emotions import QUADRANTS
from moodmap_udfs.hashing import hash_words
from moodmap_udfs.model import Model, softmax
from moodmap_udfs.scorers.network import Network

_FOLDS = 5
_WORDS_AS_TWEETS = 30_000
# The last lessons repeat the balanced sample, among other tweets so that those are not forgotten.
_REPEATS, _REMINDERS = 20, 200_000


def distil(
    corpora: Corpora, pool: pl.DataFrame, words: pl.DataFrame
) -> tuple[Model, dict[str, Any]]:
    balanced = balanced_sample(corpora)
    tweets = _all_tweets(corpora, pool, words)
    features = feature_rows(corpora, tweets)
    is_balanced = np.arange(len(tweets)) < len(balanced)
    others = np.flatnonzero(~is_balanced)
    slots = choose_slots(features[others], words["text"])
    lessons = TaggedTweets.of(features[:, slots], tweets)
    drilled = np.arange(len(tweets) - len(drills()), len(tweets))
    student = Student(slots, words["text"], word_vectors(words))
    student.learn(lessons, others, epochs=4, rate=3e-3, free_rate=0.12)

    def finished(rows: np.ndarray) -> Network:
        pupil = copy.deepcopy(student)
        reminders = np.random.default_rng(SEED).choice(others, _REMINDERS)
        last = np.concatenate([np.tile(rows, _REPEATS), np.tile(drilled, 4), reminders])
        pupil.learn(lessons, last, epochs=1, rate=1e-3, free_rate=0.03)
        return pupil.export()

    folds = (hash_words(balanced["prefix_group"]) >> np.uint64(32)).astype(int) % _FOLDS
    out_of_fold = np.zeros((len(balanced), len(QUADRANTS)), np.float32)
    for fold in range(_FOLDS):
        network = finished(np.flatnonzero(folds != fold))
        out_of_fold[folds == fold] = network.scores(corpora.read(balanced.filter(folds == fold)))[
            :, :-1
        ]

    quadrants = balanced["quadrants"].list.arg_max().to_numpy()
    temperature = temperature_of(out_of_fold, quadrants)
    network = _with_calibrated_neutral(finished(np.arange(len(balanced))), corpora)
    hashtags = read_hashtags()
    model = Model(
        network,
        QUADRANTS,
        ["en"],
        temperature,
        hashtags.label_of,
        hashtags.deciding,
        says_neutral=True,
        heeds_detector=True,
    )
    probabilities = softmax(out_of_fold / temperature)
    return model, {"balanced_sample_out_of_fold": _measure(probabilities, quadrants, folds)}


def balanced_sample(corpora: Corpora) -> pl.DataFrame:
    return corpora.held_out("hashtagged", TEST).unique(
        "dedup_key", keep="first", maintain_order=True
    )


def _all_tweets(corpora: Corpora, pool: pl.DataFrame, words: pl.DataFrame) -> pl.DataFrame:
    """Weigh each corpus by how far its labels can be trusted.

    The balanced sample comes first, and the drills last.
    """
    labelled = [
        (balanced_sample(corpora), 2.0),
        (corpora.train("cued"), 0.3),
        (corpora.train("semeval"), 0.6),
        (corpora.train("hashtagged"), 0.5),
        (corpora.train("query_tagged").drop_nulls("quadrants"), 0.1),
        (corpora.train("crowdflower").drop_nulls("neutral"), 0.1),
    ]
    taught = [(pool, 1.0), (words.head(_WORDS_AS_TWEETS), 0.3)]
    frames = [
        *(with_prior(tweets).with_columns(label_weight=weight) for tweets, weight in labelled),
        *(tweets.select("text", "teacher", teacher_weight=weight) for tweets, weight in taught),
        *[drills().with_columns(label_weight=2.0)] * 3,
    ]
    return pl.concat(frames, how="diagonal")


def _with_calibrated_neutral(network: Network, corpora: Corpora) -> Network:
    tweets = corpora.held_out("semeval", VALIDATION)
    logits = network.scores(corpora.read(tweets))[:, -1]
    temperature = temperature_of(np.stack([0 * logits, logits], 1), tweets["neutral"].to_numpy())
    network.arrays["output_weights"][:, -1] /= temperature
    network.arrays["output_bias"][-1] /= temperature
    return network


def _measure(probabilities: np.ndarray, labels: np.ndarray, folds: np.ndarray) -> dict[str, Any]:
    confidence = probabilities.max(axis=1)
    columns = {"fold": folds, "label": labels, "prediction": probabilities.argmax(axis=1)}
    counts = pl.DataFrame(columns).with_columns(
        tweets=1, confidence=confidence, band=(confidence * 10).astype(int)
    )
    return metrics_of(counts, QUADRANTS)
