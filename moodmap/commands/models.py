"""The commands that train and measure models."""

import json
from dataclasses import asdict, replace

import polars as pl
from pyspark.sql import DataFrame, SparkSession

from moodmap.errors import InputError
from moodmap.ml.comparison import compare_classifiers, feature_sets
from moodmap.ml.evaluation import evaluate
from moodmap.ml.model_folders import save_model
from moodmap.ml.recipe import Recipe
from moodmap.ml.training import Trainer
from moodmap.options import LabelOptions, ReadOptions
from moodmap.report import terminal
from moodmap.sources.reader import ingest, read_tweets
from moodmap.spark.progress import Stopwatch
from moodmap.storage.paths import Location, locate
from moodmap.storage.small_csv import to_csv
from moodmap.storage.transaction import (
    COMPARISON,
    EVALUATION,
    FORMAT_VERSION,
    MODEL,
    check_writable,
    staged,
    to_json,
    write_files,
)
from moodmap_udfs.model import Model


class ModelJob:
    def __init__(
        self, spark: SparkSession, source: str, reading: ReadOptions, labelling: LabelOptions
    ) -> None:
        self.spark, self.source, self.labelling = spark, source, labelling
        self.reading = replace(reading, keep=(*reading.keep, *labelling.columns))
        self.stopwatch = Stopwatch(spark.sparkContext)

    def train(self, recipe: Recipe, unlabelled: str | None, out: Location) -> None:
        check_writable(out, MODEL)
        trainer, more = Trainer(recipe, self.labelling), self._unlabelled(unlabelled)
        tweets = self._read()
        with self.stopwatch.stage("train", "Training and cross-validating"):
            model = trainer.train(tweets, more)
        reports = dict(model.reports)
        if metrics := json.loads(reports.get("metrics.json", "{}")):
            metrics["rows"] = self._from_the_start(metrics["rows"])
            reports["metrics.json"] = to_json(metrics)
        if "curves" in metrics:
            from moodmap.report.curves import curves_chart  # matplotlib is slow to import

            reports["curves.svg"] = curves_chart(metrics)
        save_model(replace(model, reports=reports), out.path)
        if metrics:
            terminal.show_metrics(metrics)
        terminal.say(f"Wrote {out}")

    def evaluate(self, model: Model, out: Location) -> None:
        with staged(out, EVALUATION) as staging:
            tweets = self._read()
            with self.stopwatch.stage("evaluate", "Scoring"):
                metrics = evaluate.evaluate(tweets, model, **asdict(self.labelling))
            metrics["rows"] = self._from_the_start(metrics["rows"])
            run = self._run(metrics["rows"], models={"emotion": {"id": model.id}})
            write_files(staging, {"metrics.json": to_json(metrics), "run.json": run})
        terminal.show_metrics(metrics)
        terminal.say(f"Wrote {out / 'metrics.json'}")

    def promote(self, candidate: Model, in_use: Model, folder: str) -> None:
        check_writable(locate(folder), MODEL)
        tweets = self._read()
        with self.stopwatch.stage("evaluate", "Scoring both models"):
            new, old = (
                evaluate.evaluate(tweets, model, **asdict(self.labelling))
                for model in (candidate, in_use)
            )
        if new["tweets"] != old["tweets"]:
            raise InputError(
                f"The models read {new['tweets']:,} and {old['tweets']:,} of the labelled tweets, "
                "so their scores cannot be compared. Give tweets in a language that both know."
            )
        scores = (
            f"macro-F1 {new['macro_f1']:.4f} against {old['macro_f1']:.4f} for the model in use"
        )
        if new["macro_f1"] >= old["macro_f1"]:
            save_model(candidate, folder)
            terminal.say(f"Promoted to {folder}: {scores}.")
        else:
            terminal.say(f"Not promoted: {scores}.")

    def compare(self, recipe: Recipe, unlabelled: str | None, out: Location) -> None:
        from moodmap.report.comparison_chart import comparison_chart  # matplotlib is slow to import

        trainers = {
            name: Trainer(each, self.labelling) for name, each in feature_sets(recipe).items()
        }
        with staged(out, COMPARISON) as staging:
            more, measured = self._unlabelled(unlabelled), []
            examples = Trainer(recipe, self.labelling).examples(self._read())
            for name, trainer in trainers.items():
                with self.stopwatch.stage(name, f"Comparing on {name}"):
                    scores = compare_classifiers(trainer.course(examples, more))
                    measured += [{"features": name, **each} for each in scores]
            results = pl.DataFrame(map(_as_row, measured))
            files = {
                "comparison.csv": to_csv(results.columns, results.rows()),
                "comparison.json": to_json(measured),
                "comparison.svg": comparison_chart(results),
                "run.json": self._run(
                    self._from_the_start(examples.summary()), recipe=recipe.model_dump()
                ),
            }
            write_files(staging, files)
        terminal.show_comparison(results)
        terminal.say(f"Wrote {out / 'comparison.csv'} and {out / 'comparison.svg'}")

    def _read(self) -> DataFrame:
        with self.stopwatch.stage("read", "Reading and checking ids"):
            ingested = ingest(self.spark, self.source, self.reading)
            self._rows = ingested.account(ingested.tweets.count())
        return ingested.tweets

    def _unlabelled(self, source: str | None) -> DataFrame | None:
        return read_tweets(self.spark, source, time_column="none") if source else None

    def _from_the_start(self, labelled: dict) -> dict:
        """Count the rows that the reader dropped too, before any was labelled."""
        dropped = self._rows["dropped"] | labelled["dropped"]
        return {"read": self._rows["read"], "kept": labelled["kept"], "dropped": dropped}

    def _run(self, rows: dict, **details: object) -> bytes:
        settings = {"input": self.source, **asdict(self.reading), **asdict(self.labelling)}
        run = {"format_version": FORMAT_VERSION, "rows": rows, "settings": settings}
        return to_json(run | details | {"seconds": self.stopwatch.seconds})


def _as_row(metrics: dict) -> dict[str, object]:
    measures = ("macro_precision", "macro_recall", "macro_f1", "accuracy")
    return {
        "features": metrics["features"],
        "classifier": metrics["chosen"]["classifier"],
        "setting": str(metrics["chosen"]["setting"]),
        **{measure: metrics[measure] for measure in measures},
        "macro_f1_std": metrics["folds"]["macro_f1"]["std"],
    }
