"""The steps that follow the tweets: the report, and the results in MongoDB."""

import io
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from functools import cached_property

import polars as pl
from pyspark.sql import DataFrame

from moodmap.analysis.analyse import LARGE_TABLES, SMALL_TABLES, Store, analysis_of
from moodmap.analysis.corpus import Corpus
from moodmap.analysis.results import Analysis
from moodmap.analysis.themes.files import read_themes
from moodmap.analysis.themes.theme import Theme
from moodmap.commands.runner import Run
from moodmap.console import say
from moodmap.entities.alias_files import digest_of_aliases, read_corrections
from moodmap.errors import InputError
from moodmap.options import ReportOptions
from moodmap.report.findings import as_text, findings
from moodmap.report.styles import styles_of
from moodmap.report.summary import show_summary
from moodmap.report.tables import TEXT_COLUMNS, report_tables
from moodmap.spark.scan import Scan
from moodmap.spark.table import ScannedTable, files_of
from moodmap.storage.fingerprints import fingerprint
from moodmap.storage.layouts import FolderKind
from moodmap.storage.manifest import RunManifest
from moodmap.storage.mongo_sink import MongoSink
from moodmap.storage.parquet_writer import read_back, write_in_passing, write_scan
from moodmap.storage.paths import Location, write_files
from moodmap.storage.small_csv import from_csv, to_csv
from moodmap.storage.transaction import read_snapshot
from moodmap_udfs.entities.aliases import Aliases
from moodmap_udfs.entities.wordings import WORDING_VERSION


@dataclass(frozen=True)
class WriteReport:
    """Analyse annotated tweets, and write the tables and the page."""

    options: ReportOptions
    settings: Mapping[str, object]  # to record over the tweets' own, such as the time zone
    tweets: DataFrame | None = None  # if not those of the step before
    aliases: str | None = None  # a file of corrections to the entities' names
    name = "report"

    @property
    def outputs(self) -> list[str]:
        csv_files = (f"{name}.csv" for name in report_tables())
        return [*LARGE_TABLES, *SMALL_TABLES, *csv_files, "clouds", "report.html"]

    def fingerprint(self, run: Run) -> str:
        earlier_steps = {name: s for name, s in run.manifest.stamps.items() if name != self.name}
        corrections = self._corrections and digest_of_aliases(self._corrections)
        return fingerprint(earlier_steps, self.options, self.settings, corrections, self._themes)

    def execute(self, run: Run) -> None:
        from moodmap.report.page import render_report  # its libraries take a second to import

        manifest = run.manifest
        manifest.add_settings(**self.settings, **asdict(self.options), report_aliases=self.aliases)
        with run.stopwatch.stage("analyse", "Counting and analysing"):
            analysis = self._analyse(run)
            csv_tables = _write_tables(analysis, run)
        sentences = findings(analysis, styles_of(analysis.baseline.emotions))
        manifest.findings = list(map(as_text, sentences))
        with run.stopwatch.stage("report", "Drawing the report"):
            write_files(run.staging, render_report(analysis, sentences, csv_tables, manifest))

    @cached_property
    def _corrections(self) -> Aliases | None:
        return read_corrections(self.aliases)

    @cached_property
    def _themes(self) -> list[Theme] | None:
        if self.options.themes and self.options.no_themes:
            raise InputError("--themes and --no-themes contradict each other. Give one.")
        return read_themes(self.options.themes)

    def _analyse(self, run: Run) -> Analysis:
        def keep(rows: Scan, name: str) -> ScannedTable:
            write_scan(rows, run.staging / name)
            stored = read_back(run.spark, rows.schema, run.staging / name)
            return ScannedTable(stored, files_of(stored))

        def keep_themes(rows: Scan) -> Scan:
            if self.options.no_themes:
                return rows
            return write_in_passing(rows, run.staging / "tweet_themes", "id", "theme")

        tweets = run.read_table("tweets") if self.tweets is None else self.tweets
        if run.manifest.wording_version != WORDING_VERSION:
            tweets = tweets.drop("wording")  # the corpus works them out again
        corpus = Corpus.of(
            tweets,
            run.manifest.emotions,
            self.options.group_by,
            corrections=self._corrections,
            merge=not self.options.no_merge,
            for_themes=not self.options.no_themes,
        )
        timezone, store = run.manifest.settings.timezone, Store(keep, keep_themes)
        return analysis_of(corpus, self.options, timezone, self._themes, store)


@dataclass(frozen=True)
class WriteToMongo:
    sink: MongoSink
    day: str | None
    name, outputs = "to_mongo", ()

    def fingerprint(self, run: Run) -> None:
        """Others may have changed the collection, so it is written each time."""

    def execute(self, run: Run) -> None:
        tweets, counts = map(run.read_table, ("tweets", "entity_counts"))
        with run.stopwatch.stage(self.name, "Writing to MongoDB"):
            self.sink.write(tweets, counts, run.out.uri, self.day, bool(run.manifest.sharing_an_id))


def show_results(out: Location, kind: FolderKind, manifest: RunManifest) -> None:
    names = {f"{name}.csv": name for name in report_tables()}
    stored = read_snapshot(out, kind, names.__contains__)
    tables = {names[file]: from_csv(stored[file], TEXT_COLUMNS) for file in names if file in stored}
    show_summary(manifest, tables)
    say(f"Open {out / 'report.html'}" if manifest.findings else f"Wrote {out}")


def _write_tables(analysis: Analysis, run: Run) -> dict[str, pl.DataFrame]:
    """Write the small tables, and give those that are CSV."""
    for name in SMALL_TABLES:
        if (rows := getattr(analysis, name)) is not None:
            rows.write_parquet(content := io.BytesIO())
            (run.staging / name / "part-00000.parquet").write(content.getvalue())
    built = {name: table.build(analysis, run.manifest) for name, table in report_tables().items()}
    csv_tables = {name: rows for name, rows in built.items() if rows is not None}
    for name, rows in csv_tables.items():
        (run.staging / f"{name}.csv").write(to_csv(rows.columns, rows.rows()))
    return csv_tables
