"""The commands that write a folder of tweets. Each is a run of the same steps."""

from dataclasses import asdict, dataclass, field, replace

from pyspark.sql import DataFrame, SparkSession

from moodmap.annotation import Finder
from moodmap.commands.job import Job, NamedModel
from moodmap.entities.engines import for_languages
from moodmap.errors import InputError, OutputError
from moodmap.ml.classification import COLUMNS
from moodmap.options import DayOptions, NerOptions, ReadOptions, ReportOptions
from moodmap.report import terminal
from moodmap.sources.reader import Input
from moodmap.spark.columns import require_columns
from moodmap.spark.progress import Stopwatch
from moodmap.storage.fingerprints import content_of, stamp_of
from moodmap.storage.mongo_sink import MongoSink
from moodmap.storage.paths import Location, copy_folder
from moodmap.storage.transaction import ROWS, TWEETS, claimed, read_run
from moodmap.time_options import zone_of
from moodmap_udfs.text.translator import Translator

_OUR_COLUMNS = (*COLUMNS, "entities", "wording")


@dataclass(frozen=True)
class Work:
    """Ingest; with `emotion`, classify too; with `ner` as well, do the whole job."""

    reading: ReadOptions
    emotion: NamedModel | None = None
    ner: NerOptions | None = None
    reporting: ReportOptions = field(default_factory=ReportOptions)
    to_mongo: str | None = None
    day: str | None = None
    translator: Translator | None = None


def from_input(spark: SparkSession, path: str, out: Location, work: Work) -> None:
    reading, stopwatch = _with_group(work), Stopwatch(spark.sparkContext)
    sink = MongoSink.of(work.to_mongo, path) if work.to_mongo else None
    source = Input(spark, path, reading, stopwatch, may_be_empty=bool(work.day))
    with claimed(out, TWEETS) as claim:
        ner = work.ner and work.emotion and for_languages(work.ner, work.emotion.model.languages)
        finder = _finder(spark, ner, stopwatch) if ner else None
        model = work.emotion and (work.emotion.name, work.emotion.model.id)
        steps = (model, finder and finder.description, work.translator)
        stamp = stamp_of(source.stamp(), path, asdict(reading), steps)
        with claim.staging(stamp) as staging:
            job = Job(spark, claim, staging, stopwatch)
            if not job.reuse_tweets(stamp):
                job.read(source, work.emotion, finder, work.translator)
                _check_nothing_is_lost(job)
                job.seal_tweets(stamp)
            if ner:
                # `moodmap report` may have given reused tweets another zone.
                job.run["settings"] |= {"timezone": reading.timezone, **asdict(ner)}
                job.report(job.table("tweets"), job.run["stamps"]["tweets"], work.reporting)
            if sink:
                with stopwatch.stage("to_mongo", "Writing to MongoDB"):
                    sink.write(job.table("tweets"), job.table("entity_counts"), out.uri, work.day)
            job.finish()
    show(job, out)


def find_in_folder(spark: SparkSession, source: Location, out: Location, ner: NerOptions) -> None:
    """Find the entities of an earlier stage's tweets."""
    stopwatch = Stopwatch(spark.sparkContext)
    read_run(source)
    with claimed(out, TWEETS) as claim:
        run, tweets = read_run(source), _tweets_in(spark, source)
        ner = for_languages(ner, run["models"]["emotion"]["languages"])
        finder = _finder(spark, ner, stopwatch)
        # The tweets' own files are replaced when this runs in place, so they cannot be the stamp.
        untagged = run["stamps"].get("untagged") or run["stamps"]["tweets"]["made_from"]
        files = None if source.uri == out.uri else content_of(source, ROWS)
        stamp = stamp_of(untagged, files, finder.description)
        with claim.staging(stamp) as staging:
            job = Job(spark, claim, staging, stopwatch)
            if not job.reuse_tweets(stamp):
                job.run = run | {"stamps": {"untagged": untagged}, "findings": []}
                job.run["settings"] |= asdict(ner)
                job.tag(tweets, finder)
                (staging / "rejected").delete()
                copy_folder(source / "rejected", staging / "rejected")
                job.seal_tweets(stamp)
            job.finish()
    show(job, out)


def report_on_folder(
    spark: SparkSession, source: Location, out: Location, options: ReportOptions, days: DayOptions
) -> None:
    if days.since or days.until or days.last:
        raise InputError(f"{source} has no days to choose from. Give --since and --until to `run`.")
    read_run(source)
    with claimed(out, TWEETS) as claim, claim.staging() as staging:
        job = Job(spark, claim, staging, Stopwatch(spark.sparkContext))
        job.run, tweets = read_run(source), _tweets_in(spark, source)
        require_columns(tweets, "entities", remedy="Run `moodmap entities` on the folder first.")
        if days.timezone:
            job.run["settings"]["timezone"] = zone_of(days.timezone).key
        job.report(tweets, content_of(source, ROWS), options)
        if source.uri == out.uri or job.run is job.earlier:
            claim.kept.update(ROWS)
        else:
            for name in ROWS:
                copy_folder(source / name, staging / name)
        job.finish()
    show(job, out)


def show(job: Job, out: Location) -> None:
    terminal.show_run(job.run, job.sheets)
    terminal.say(f"Open {out / 'report.html'}" if job.run.get("findings") else f"Wrote {out}")


def _with_group(work: Work) -> ReadOptions:
    reading, group = work.reading, work.reporting.group_by
    if group and group.lower() not in (*_OUR_COLUMNS, *map(str.lower, reading.keep)):
        reading = replace(reading, keep=(*reading.keep, group))
    if work.emotion and (taken := [name for name in reading.keep if name.lower() in _OUR_COLUMNS]):
        raise InputError(f"moodmap writes a column {taken[0]!r} itself. Rename yours to keep it.")
    return reading


def _finder(spark: SparkSession, ner: NerOptions, stopwatch: Stopwatch) -> Finder:
    with stopwatch.stage("load_ner", "Loading the entity model"):
        return Finder(spark, ner)


def _tweets_in(spark: SparkSession, folder: Location) -> DataFrame:
    tweets = spark.read.parquet((folder / "tweets").pattern)
    require_columns(tweets, "emotion", remedy="Give the folder of `moodmap classify` or `run`.")
    return tweets


def _check_nothing_is_lost(job: Job) -> None:
    had = job.earlier.get("rows", {}).get("kept")
    if had and not job.run["rows"]["kept"]:
        raise OutputError(
            f"{job.claim.out} has {had:,} tweets, but the input now has none for that day. "
            "Check the input, or delete the folder."
        )
