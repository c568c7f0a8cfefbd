"""The commands that train and measure models."""

import json
from dataclasses import asdict, dataclass, field, replace
from typing import Any

import polars as pl
from pyspark.sql import DataFrame, SparkSession

from moodmap.commands.runner import Run, run_steps
from moodmap.console import say
from moodmap.errors import InputError
from moodmap.ml.comparison import compare_classifiers, feature_sets
from moodmap.ml.evaluation.evaluate import evaluate
from moodmap.ml.model_folders import holds_a_model, load_model, save_model
from moodmap.ml.recipe import Recipe
from moodmap.ml.training import Trainer
from moodmap.options import LabelOptions, ReadOptions
from moodmap.report import terminal
from moodmap.sources.reader import ingest, read_tweets
from moodmap.spark.progress import Stopwatch
from moodmap.storage.layouts import COMPARISON, EVALUATION, MODEL
from moodmap.storage.manifest import EmotionModel, Models, RowCounts
from moodmap.storage.paths import Location, locate, to_json, write_files
from moodmap.storage.small_csv import to_csv
from moodmap.storage.transaction import check_writable, transaction
from moodmap_udfs.model import Model


@dataclass(frozen=True)
class LabelledInput:
    """An input, with how to read it and where its labels are."""

    spark: SparkSession
    path: str
    reading: ReadOptions
    labelling: LabelOptions

    def read(self, stopwatch: Stopwatch) -> tuple[DataFrame, RowCounts]:
        reading = replace(self.reading, keep=(*self.reading.keep, *self.labelling.columns))
        with stopwatch.stage("read", "Reading and checking ids"):
            ingested = ingest(self.spark, self.path, reading)
            rows = ingested.count_rows(ingested.tweets.count())
        terminal.show_reading(ingested.read_as, ingested.repaired)
        return ingested.tweets, rows

    def score(self, tweets: DataFrame, model: Model) -> dict[str, Any]:
        return evaluate(tweets, model, **asdict(self.labelling))

    def record(self, run: Run, rows: dict[str, Any]) -> None:
        run.manifest.add_settings(input=self.path, **asdict(self.reading), **asdict(self.labelling))
        run.manifest.rows = RowCounts(**rows)


def train_model(
    source: LabelledInput, recipe: Recipe, unlabelled: str | None, out: Location
) -> None:
    check_writable(out, MODEL)
    stopwatch = Stopwatch(source.spark.sparkContext)
    trainer, more = Trainer(recipe, source.labelling), _read_unlabelled(source.spark, unlabelled)
    tweets, rows = source.read(stopwatch)
    with stopwatch.stage("train", "Training and cross-validating"):
        model = trainer.train(tweets, more)
    reports = dict(model.reports)
    if metrics := json.loads(reports.get("metrics.json", "{}")):
        metrics["rows"] = _from_the_start(rows, metrics["rows"])
        reports["metrics.json"] = to_json(metrics)
    if "curves" in metrics:
        from moodmap.report.curves import curves_chart  # matplotlib is slow to import

        reports["curves.svg"] = curves_chart(metrics)
    save_model(replace(model, reports=reports), out.path)
    if metrics:
        terminal.show_metrics(metrics)
    say(f"Wrote {out}")


def promote_model(source: LabelledInput, candidate: Model, folder: str) -> None:
    stopwatch = Stopwatch(source.spark.sparkContext)
    # The lock keeps another promotion from changing the model in use meanwhile.
    with transaction(locate(folder), MODEL) as held:
        in_use = load_model(folder if holds_a_model(folder) else None)
        tweets, _ = source.read(stopwatch)
        with stopwatch.stage("evaluate", "Scoring both models"):
            new, old = (source.score(tweets, model) for model in (candidate, in_use))
        if new["tweets"] != old["tweets"]:
            raise InputError(
                f"The models read {new['tweets']:,} and {old['tweets']:,} of the labelled tweets, "
                "so their scores cannot be compared. Give tweets in a language that both know."
            )
        if is_better := new["macro_f1"] >= old["macro_f1"]:
            with held.staging() as staging:
                write_files(staging, candidate.files)
    scores = f"macro-F1 {new['macro_f1']:.4f} against {old['macro_f1']:.4f} for the model in use"
    say(f"Promoted to {folder}: {scores}." if is_better else f"Not promoted: {scores}.")


@dataclass
class Evaluate:
    source: LabelledInput
    model: Model
    metrics: dict[str, Any] = field(init=False)
    name, outputs = "evaluate", ("metrics.json",)

    def fingerprint(self, run: Run) -> None:
        return None

    def execute(self, run: Run) -> None:
        tweets, rows = self.source.read(run.stopwatch)
        with run.stopwatch.stage(self.name, "Scoring"):
            self.metrics = self.source.score(tweets, self.model)
        self.metrics["rows"] = _from_the_start(rows, self.metrics["rows"])
        self.source.record(run, self.metrics["rows"])
        run.manifest.models = Models(emotion=EmotionModel(id=self.model.id))
        (run.staging / "metrics.json").write(to_json(self.metrics))


def evaluate_model(source: LabelledInput, model: Model, out: Location) -> None:
    step = Evaluate(source, model)
    run_steps(source.spark, out, EVALUATION, lambda _: [step])
    terminal.show_metrics(step.metrics)
    say(f"Wrote {out / 'metrics.json'}")


@dataclass
class Compare:
    source: LabelledInput
    recipe: Recipe
    unlabelled: str | None
    results: pl.DataFrame = field(init=False)
    name, outputs = "compare", ("comparison.csv", "comparison.json", "comparison.svg")

    def fingerprint(self, run: Run) -> None:
        return None

    def execute(self, run: Run) -> None:
        from moodmap.report.comparison_chart import comparison_chart  # matplotlib is slow to import

        source, measured = self.source, []
        trainers = {n: Trainer(r, source.labelling) for n, r in feature_sets(self.recipe).items()}
        more = _read_unlabelled(source.spark, self.unlabelled)
        tweets, rows = source.read(run.stopwatch)
        examples = Trainer(self.recipe, source.labelling).examples(tweets)
        for name, trainer in trainers.items():
            with run.stopwatch.stage(name, f"Comparing on {name}"):
                scores = compare_classifiers(trainer.training_set(examples, more))
                measured += [{"features": name, **each} for each in scores]
        self.results = results = pl.DataFrame(map(_as_row, measured))
        source.record(run, _from_the_start(rows, examples.summary()))
        run.manifest.recipe = self.recipe.model_dump()
        files = {
            "comparison.csv": to_csv(results.columns, results.rows()),
            "comparison.json": to_json(measured),
            "comparison.svg": comparison_chart(results),
        }
        write_files(run.staging, files)


def compare_models(
    source: LabelledInput, recipe: Recipe, unlabelled: str | None, out: Location
) -> None:
    step = Compare(source, recipe, unlabelled)
    run_steps(source.spark, out, COMPARISON, lambda _: [step])
    terminal.show_comparison(step.results)
    say(f"Wrote {out / 'comparison.csv'} and {out / 'comparison.svg'}")


def _read_unlabelled(spark: SparkSession, path: str | None) -> DataFrame | None:
    return read_tweets(spark, path, time_column="none") if path else None


def _from_the_start(read: RowCounts, labelled: dict) -> dict:
    """Count the rows that the reader dropped too, before any was labelled."""
    dropped = read.dropped | labelled["dropped"]
    return {"read": read.read, "kept": labelled["kept"], "dropped": dropped}


def _as_row(metrics: dict) -> dict[str, object]:
    measures = ("macro_precision", "macro_recall", "macro_f1", "accuracy")
    return {
        "features": metrics["features"],
        "classifier": metrics["chosen"]["classifier"],
        "setting": str(metrics["chosen"]["setting"]),
        **{measure: metrics[measure] for measure in measures},
        "macro_f1_std": metrics["folds"]["macro_f1"]["std"],
    }
