"""The steps of the commands that write a folder of tweets. A finished step is not done again."""

import io
import json
from collections.abc import Sequence
from copy import deepcopy
from dataclasses import asdict, dataclass
from importlib.metadata import version
from typing import Any

import polars as pl
from pyspark.sql import DataFrame, SparkSession

from moodmap.analysis.analyse import analysis_of
from moodmap.analysis.corpus import Corpus
from moodmap.analysis.stances import for_and_against
from moodmap.annotation import Finder
from moodmap.console import console
from moodmap.ml.classification import emotion_pass
from moodmap.ml.evaluation.emoji_agreement import top_symbols
from moodmap.ml.model_folders import measures_of
from moodmap.neural.translation import with_translations
from moodmap.options import ReportOptions
from moodmap.report.findings import as_text, findings
from moodmap.report.styles import looks_of
from moodmap.sources.reader import Input
from moodmap.spark.progress import Stopwatch
from moodmap.storage.fingerprints import content_of, stamp_of
from moodmap.storage.parquet_writer import store_tweets, stored
from moodmap.storage.paths import Location
from moodmap.storage.small_csv import to_csv
from moodmap.storage.transaction import (
    FORMAT_VERSION,
    PROGRESS,
    REPORT,
    ROWS,
    SMALL_TABLES,
    Claim,
    is_complete,
    read_run,
    to_json,
    write_files,
)
from moodmap_udfs.model import Model
from moodmap_udfs.scorers.symbols import Symbols
from moodmap_udfs.text.translator import Translator


@dataclass(frozen=True)
class NamedModel:
    name: str
    model: Model


class Job:
    """Steps that write into `staging`, and note what they did in `run`."""

    def __init__(
        self, spark: SparkSession, claim: Claim, staging: Location, stopwatch: Stopwatch
    ) -> None:
        self.spark, self.claim, self.staging, self.stopwatch = spark, claim, staging, stopwatch
        is_rerun = is_complete(claim.out, claim.kind)
        self.earlier = read_run(claim.out, claim.kind) if is_rerun else {}
        self.run: dict[str, Any] = {"format_version": FORMAT_VERSION}
        self.run |= {part: {} for part in ("settings", "models", "seconds", "stamps")}
        self.sheets: dict[str, pl.DataFrame] = {}

    def table(self, name: str) -> DataFrame:
        home = self.claim.out if name in self.claim.kept else self.staging
        return self.spark.read.parquet((home / name).pattern)

    def reuse_tweets(self, stamp: str) -> bool:
        """Take the tweets of the last run, or of a failed one, if they were made alike."""
        if self._is_current("tweets", stamp, ROWS):
            self.run = deepcopy(self.earlier)
            return True
        return self._resume("tweets")

    def read(
        self,
        source: Input,
        emotion: NamedModel | None,
        finder: Finder | None,
        translator: Translator | None,
    ) -> None:
        if finder and not finder.shares_a_pass:
            untagged = self.staging / PROGRESS / "untagged"
            finder.prepare(self.staging)
            if not self._resume("untagged"):
                self._read(source, emotion, None, untagged)
                self._note("untagged")
            self.tag(self.spark.read.parquet(untagged.pattern), finder)
        else:
            self._read(source, emotion, finder, self.staging / "tweets", translator)

    def tag(self, tweets: DataFrame, finder: Finder) -> None:
        finder.prepare(self.staging)
        with self.stopwatch.stage("entities", "Finding entities"):
            if finder.shares_a_pass:
                store_tweets(finder.one_pass(tweets), self.staging / "tweets")
            else:
                tagged = finder.annotate(tweets, progress=self.staging / PROGRESS)
                stored(tagged, self.staging / "tweets")
        self.run["models"]["entities"] = finder.description

    def seal_tweets(self, stamp: str) -> None:
        self._seal("tweets", stamp, ROWS)
        self._note("tweets")

    def report(self, tweets: DataFrame, made_from: object, options: ReportOptions) -> None:
        settings = self.run["settings"]
        settings |= asdict(options)
        stamp = stamp_of(made_from, settings, self.run["models"], self.run["rows"])
        if self._is_current("report", stamp, REPORT):
            self.run = self.earlier
            return
        from moodmap.report.page import render_report  # its libraries take a second to import

        def keep(table: DataFrame, name: str) -> DataFrame:
            return stored(table, self.staging / name)

        for name in REPORT:  # of a failed run, which may have had other options
            (self.staging / name).delete()
        with self.stopwatch.stage("analyse", "Counting and analysing"):
            corpus = Corpus.of(tweets, self.run["emotions"], options.group_by)
            analysis = analysis_of(corpus, options, settings["timezone"], keep)
            for name in SMALL_TABLES:
                if (table := getattr(analysis, name)) is not None:
                    table.write_parquet(content := io.BytesIO())
                    (self.staging / name / "part-00000.parquet").write(content.getvalue())
            by_symbols = self.run["models"]["emotion"].get("classifier") == Symbols.kind
            sheets = {
                "top_entities": analysis.top_entities,
                "for_and_against": for_and_against(analysis),
                "symbols": top_symbols(corpus.tweets) if by_symbols else None,
            }
            self.sheets = {name: sheet for name, sheet in sheets.items() if sheet is not None}
            for name, sheet in self.sheets.items():
                (self.staging / f"{name}.csv").write(to_csv(sheet.columns, sheet.rows()))
        sentences = findings(analysis, looks_of(analysis.baseline.emotions))
        self.run["findings"] = list(map(as_text, sentences))
        with self.stopwatch.stage("report", "Drawing the report"):
            write_files(self.staging, render_report(analysis, sentences, self.sheets, self.run))
        self._seal("report", stamp, REPORT)

    def finish(self) -> None:
        if self.run != self.earlier:
            self.run["seconds"] |= self.stopwatch.seconds
            self.run["moodmap"] = version("moodmap")
            (self.staging / self.claim.kind.marker).write(to_json(self.run))

    def _read(
        self,
        source: Input,
        emotion: NamedModel | None,
        finder: Finder | None,
        target: Location,
        translator: Translator | None = None,
    ) -> None:
        ingested = source.ingested
        tweets, stage, annotating = ingested.tweets, ("write", "Writing tweets"), None
        if emotion and finder:
            annotating, stage = finder.one_pass(tweets, emotion.model), ("annotate", "Annotating")
            self.run["models"]["entities"] = finder.description
        elif emotion:
            annotating, stage = emotion_pass(tweets, emotion.model), ("classify", "Classifying")
        elif translator:
            tweets, stage = with_translations(tweets, translator), ("translate", "Translating")
            self.run["models"]["translation"] = asdict(translator)
        with self.stopwatch.stage(*stage):
            counts = store_tweets(annotating, target) if annotating else {}
            kept = sum(counts.values()) if annotating else stored(tweets, target).count()
            rejected = ingested.rejected if kept < ingested.read else ingested.rejected.limit(0)
            rejected = stored(rejected, self.staging / "rejected")
            self.run["rows"] = ingested.account(kept, rejected, may_be_empty=source.may_be_empty)
        self.run |= {"sharing_an_id": ingested.sharing_an_id, "filters": str(ingested.filters)}
        self.run["settings"] |= {
            "input": source.path,
            **json.loads(to_json(asdict(source.options))),
        }
        if emotion:
            model = emotion.model
            self.run["models"]["emotion"] = {
                "name": emotion.name,
                "id": model.id,
                "classifier": model.scorer.kind,
                "languages": list(model.languages),
                "measured": measures_of(model),
            }
            self.run["emotions"] = {label: counts.get(label, 0) for label in model.emotions}
            self.run["other_language"] = counts.get(None, 0)

    def _seal(self, step: str, stamp: str, names: Sequence[str]) -> None:
        self.run["stamps"][step] = _seal_of(self.staging, names, stamp)

    def _is_current(self, step: str, stamp: str, names: Sequence[str]) -> bool:
        """If so, keep the step's earlier results."""
        sealed = self.earlier.get("stamps", {}).get(step, {})
        if sealed.get("made_from") != stamp or sealed != _seal_of(self.claim.out, names, stamp):
            return False
        console.print(f"Skipping the stage `{step}`: its input and settings are as before.")
        self.claim.kept.update(names)
        return True

    def _note(self, step: str) -> None:
        self.run["seconds"] |= self.stopwatch.seconds
        note = self.staging / PROGRESS / f"{step}.json"
        note.delete()
        (self.staging / "note").write(to_json(self.run))
        (self.staging / PROGRESS / ".made").write(b"")
        (self.staging / "note").move(note)

    def _resume(self, step: str) -> bool:
        note = self.staging / PROGRESS / f"{step}.json"
        if note.exists():
            console.print(f"Going on from the stage `{step}` of an unfinished run.")
            self.run = json.loads(note.read())
        return note.exists()


def _seal_of(folder: Location, names: Sequence[str], made_from: str) -> dict[str, str]:
    return {"made_from": made_from, "files": content_of(folder, names)}
