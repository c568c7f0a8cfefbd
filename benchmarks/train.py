"""Time `moodmap train` beside a stock CrossValidator, and on growing corpora.

python benchmarks/train.py peer TWEETS.parquet HASHTAGS.csv
python benchmarks/train.py own obama_romney_2012.xlsx
python benchmarks/train.py growth TWEETS.parquet HASHTAGS.csv [--recipe NAME]
python benchmarks/train.py curve TWEETS.parquet HASHTAGS.csv [--recipe NAME]
"""

import json
import tempfile
from pathlib import Path
from typing import Any

import cyclopts
import numpy as np
import polars as pl
from pyspark.ml import Pipeline
from pyspark.ml.evaluation import MulticlassClassificationEvaluator
from pyspark.ml.feature import IDF
from pyspark.ml.tuning import CrossValidator
from pyspark.sql import functions as F
from sklearn.metrics import f1_score
from sklearn.model_selection import PredefinedSplit, cross_val_predict

import stock
from corpus import generate
from linear_svm import linear_svm
from moodmap import read_tweets
from moodmap.ml.classifiers import classifier
from moodmap.ml.recipe import read_recipe
from moodmap.ml.training import Trainer
from moodmap.ml.tuning import FITS_AT_ONCE
from moodmap.options import LabelOptions, RecipeOptions
from moodmap.spark.columns import count_by, looked_up
from moodmap.spark.internals import collect_polars
from moodmap.spark.session import start_session
from timing import moodmap, seconds

app = cyclopts.App()


@app.command
def peer(tweets: Path, hashtags: Path) -> None:
    """The peer has the same estimators, grid, folds and parallelism, and its labels for free."""
    spark, recipe = start_session({}), read_recipe("default", RecipeOptions())
    trainer = Trainer(recipe, LabelOptions(hashtags=str(hashtags)))
    examples = trainer.examples(read_tweets(spark, str(tweets)))
    sizes = count_by(examples.rows, "label")
    total, cores = sum(sizes.values()), spark.sparkContext.defaultParallelism
    weights = {label: total / len(sizes) / size for label, size in sizes.items()}
    labelled = examples.rows.select(
        F.regexp_replace("text", rf"(?i)#({'|'.join(trainer.hashtags.label_of)})\b", "").alias(
            "text"
        ),
        looked_up(F.col("label"), weights).alias("weight"),
        "label",
        "fold",
    )
    labelled = labelled.repartition(cores).localCheckpoint()
    features = [
        stock.jvm_tokeniser(),
        *stock.hashed_ngrams("counts"),
        IDF(minDocFreq=recipe.min_tweets, inputCol="counts", outputCol="features"),
    ]
    pipeline = Pipeline(stages=[])
    grid: list[dict[Any, Any]] = [
        {
            pipeline.stages: [
                *features,
                classifier(name).estimator(setting, total * 4 // 5, recipe.iterations),
            ]
        }
        for name, settings in recipe.classifiers.items()
        for setting in settings
    ]
    validator = CrossValidator(
        estimator=pipeline,
        estimatorParamMaps=grid,
        evaluator=MulticlassClassificationEvaluator(),
        numFolds=5,
        foldCol="fold",
        parallelism=FITS_AT_ONCE,
    )
    # Ours goes first, so it is the one that pays for warming the JVM.
    ours = _train(tweets, hashtags, "default")
    theirs = seconds(lambda: validator.fit(labelled))
    print(f"Stock CrossValidator: {theirs:.0f} s, {theirs / ours:.2f} times as long")


@app.command
def own(workbook: Path) -> None:
    """Score the default recipe on labels that the bundled model has not seen, in the same folds."""
    spark, labels = start_session({}), ("against=-1", "neutral=0", "for=1")
    sheets = read_tweets(spark, str(workbook), keep=["sheet", "Class"], time_column="none")
    labelling = LabelOptions(label_column="Class", label=labels)
    trainer = Trainer(read_recipe("default", RecipeOptions()), labelling)
    for name in ("Obama", "Romney"):
        tweets = sheets.where(F.col("sheet") == name)
        rows = collect_polars(trainer.examples(tweets).rows.select("text", "label", "fold"))
        folds = PredefinedSplit(rows["fold"])
        guesses = cross_val_predict(linear_svm(), rows["text"].to_list(), rows["label"], cv=folds)
        theirs = f1_score(rows["label"], guesses, average="macro")
        ours = json.loads(trainer.train(tweets).reports["metrics.json"])["macro_f1"]
        print(f"{name}: macro-F1 {ours:.3f}, against a linear SVM's {theirs:.3f}", flush=True)


@app.command
def growth(
    tweets: Path,
    hashtags: Path,
    *,
    recipe: str = "default",
    sizes: tuple[int, ...] = (100_000, 300_000, 1_000_000),
) -> None:
    start_session({})
    for size in sizes:
        with tempfile.TemporaryDirectory() as scratch:
            generate(tweets, Path(scratch, "corpus"), size, hashtags=hashtags)
            _train(Path(scratch, "corpus"), hashtags, recipe, "--max-per-label", size)


@app.command
def curve(
    tweets: Path,
    hashtags: Path,
    *,
    recipe: str = "default",
    caps: tuple[int, ...] = (1500, 3000, 6000, 12_000, 50_000),
) -> None:
    """Score one test set after training on ever more tweets a label."""
    start_session({})
    with tempfile.TemporaryDirectory() as scratch:
        rows = pl.read_parquet(tweets, columns=["text"])
        parts = np.random.default_rng(0).choice(
            ["train", "val", "test"], len(rows), p=[0.75, 0.05, 0.2]
        )
        rows.with_columns(split=parts).write_parquet(path := Path(scratch, "split.parquet"))
        for cap in caps:
            print(f"At most {cap:,} a label:", end=" ")
            _train(path, hashtags, recipe, "--split-column", "split", "--max-per-label", cap)


def _train(tweets: Path, hashtags: Path, recipe: str, *options: object) -> float:
    with tempfile.TemporaryDirectory() as out:
        took = seconds(
            lambda: moodmap(
                "train", tweets, "--hashtags", hashtags, "--recipe", recipe, "--out", out, *options
            )
        )
        metrics = json.loads(Path(out, "metrics.json").read_text())
    print(
        f"moodmap train: {took:.0f} s for {metrics['tweets']:,} labelled tweets "
        f"({took / metrics['tweets'] * 1e6:.0f} µs each), macro-F1 {metrics['macro_f1']}",
        flush=True,
    )
    return took


if __name__ == "__main__":
    app()
