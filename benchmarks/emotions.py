"""Score a bundled model on test tweets that neither it nor its teacher has seen.

python benchmarks/emotions.py DATA [--model accurate]
"""

from pathlib import Path

import cyclopts
import numpy as np
import polars as pl
from pyspark.sql import DataFrame, SparkSession
from sklearn.metrics import f1_score

from linear_svm import linear_svm
from moodmap import classify, evaluate, load_model, read_tweets
from moodmap.spark.internals import collect_polars
from moodmap.spark.session import start_session
from moodmap_udfs.emotions import FEELINGS
from moodmap_udfs.model import Model


def benchmark(data: Path, *, model: str | None = None) -> None:
    spark, loaded = start_session({}), load_model(model)
    tweets = read_tweets(spark, f"{data}/polarity/semeval2017.parquet", keep=("label", "split"))
    _semeval(tweets.where("split = 'test'"), loaded)
    airline = read_tweets(spark, f"{data}/exports/airline.csv", keep=("airline_sentiment",))
    scores = evaluate(airline, loaded, label_column="airline_sentiment")
    print(f"Airline tweets, macro-F1: {scores['macro_f1']:.3f}")
    print(f"Airline tweets, expected calibration error: {scores['calibration_error']:.3f}")
    _feelings(spark, data, loaded)
    _umsab(spark, data, loaded)


def _semeval(test: DataFrame, model: Model) -> None:
    options = {"label_column": "label", "split_column": "split"}
    polar = evaluate(test.where("label != 'neutral'"), model, **options)
    print(f"Happy against Unhappy, macro-F1: {polar['macro_f1']:.3f} ({polar['tweets']} tweets)")

    every = evaluate(test, model, **options)
    counts = np.array(every["confusion_matrix"]["true_by_predicted"])
    is_neutral = np.array(every["confusion_matrix"]["labels"]) == "neutral"
    recalls = [
        counts[side][:, side].sum() / counts[side].sum() for side in (is_neutral, ~is_neutral)
    ]
    print(f"Neutral against an emotion, balanced accuracy: {np.mean(recalls):.3f}")
    print(f"Expected calibration error: {every['calibration_error']:.3f}")


def _feelings(spark: SparkSession, data: Path, model: Model) -> None:
    """Take GoEmotions' texts with just one of our feelings. Its `relief` stands for calm."""
    named = pl.col("labels").list.eval(pl.element().replace("relief", "calm"))
    texts = pl.read_parquet(data / "emotion/goemotions.parquet").with_columns(
        label=named.list.set_intersection(list(FEELINGS))
    )
    texts = texts.filter(pl.col("label").list.len() == 1).with_columns(pl.col("label").list.first())
    train, test = texts.filter(split="train"), texts.filter(split="test")
    guesses = linear_svm().fit(train["text"], train["label"]).predict(test["text"])
    print(f"Feelings, a linear SVM's macro-F1: {_macro_f1(test['label'], guesses):.3f}")

    frame = spark.createDataFrame(test.select("text", "label").rows(), ["text", "label"])
    held = evaluate(frame, model, label_column="label")
    print(f"Feelings, macro-F1: {held['macro_f1']:.3f} ({held['tweets']} of {len(test)} texts)")
    found = collect_polars(classify(frame, model).select("label", "feeling")).fill_null("none")
    print(f"The same, where Neutral is wrong: {_macro_f1(found['label'], found['feeling']):.3f}")


def _umsab(spark: SparkSession, data: Path, model: Model) -> None:
    tweets = spark.read.parquet(f"{data}/languages/umsab.parquet").where("split = 'test'")
    known = tweets.where(tweets["lang"].isin(list(model.languages)))
    sides = {"Hap": "positive", "Unh": "negative", "Neu": "neutral"}
    found = collect_polars(classify(known, model).select("lang", "label", "emotion"))
    found = found.with_columns(side=pl.col("emotion").str.head(3).replace_strict(sides))
    scores = {
        language: _macro_f1(some["label"], some["side"])
        for (language,), some in found.sort("lang").group_by("lang", maintain_order=True)
    }
    each = ", ".join(f"{language} {score:.3f}" for language, score in scores.items())
    print(f"UMSAB, mean macro-F1: {np.mean(list(scores.values())):.3f} ({each})")


def _macro_f1(truth: pl.Series, guesses: pl.Series) -> float:
    return f1_score(truth, guesses, labels=truth.unique(), average="macro")


if __name__ == "__main__":
    cyclopts.run(benchmark)
