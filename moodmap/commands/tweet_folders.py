"""The commands that write a folder of tweets. Each is a list of steps for the runner."""

from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, field, replace

from pyspark.sql import SparkSession

from moodmap.commands.losses import reads_own_tweets
from moodmap.commands.report_steps import WriteReport, WriteToMongo, show_results
from moodmap.commands.runner import Run, Step, run_steps
from moodmap.commands.tweet_steps import (
    AnnotateStored,
    Annotation,
    NamedModel,
    ReadInput,
    TakeStored,
)
from moodmap.entities.alias_files import read_aliases
from moodmap.entities.annotator import EntityAnnotator
from moodmap.entities.engine_choice import suited_to
from moodmap.errors import InputError
from moodmap.ml.model_folders import bundled_judge
from moodmap.options import DayOptions, NerOptions, ReadOptions, ReportOptions
from moodmap.sources.reader import Input
from moodmap.spark.columns import require_columns
from moodmap.spark.one_pass import EMOTION_COLUMNS, ENTITY_COLUMNS
from moodmap.storage.layouts import TWEETS
from moodmap.storage.manifest import EmotionModel, read_manifest
from moodmap.storage.mongo_sink import MongoSink
from moodmap.storage.paths import Location
from moodmap.storage.stored_tweets import read_stored_tweets
from moodmap.time_options import zone_of
from moodmap_udfs.text.translator import Translator

_OUR_COLUMNS = (*EMOTION_COLUMNS, *ENTITY_COLUMNS)


@dataclass(frozen=True)
class RunRequest:
    """Ingest; with `emotion`, classify too; with `ner` as well, do the whole job."""

    reading: ReadOptions
    emotion: NamedModel | None = None
    ner: NerOptions | None = None
    reporting: ReportOptions = field(default_factory=ReportOptions)
    to_mongo: str | None = None
    day: str | None = None
    replaces_day: bool = False
    translator: Translator | None = None


def run_on_input(spark: SparkSession, path: str, out: Location, request: RunRequest) -> None:
    reading = _with_group(request.reading, request.reporting.group_by)
    _check_kept_names(reading.keep, request)
    sink = MongoSink.of(request.to_mongo, path) if request.to_mongo else None

    def plan(run: Run) -> list[Step]:
        emotion, ner = request.emotion, request.ner
        entities = _annotator(run, ner, emotion.description) if emotion and ner else None
        annotation = Annotation(emotion, entities, request.translator)
        source = Input(spark, path, reading, may_be_empty=bool(request.day))
        steps = [_first_step(run, source, annotation, request)]
        if entities:
            settings = {"timezone": zone_of(reading.timezone).key, **asdict(entities.options)}
            steps.append(WriteReport(request.reporting, settings))
        if sink:
            steps.append(WriteToMongo(sink, request.day))
        return steps

    _run_and_show(spark, out, plan)


def find_in_folder(spark: SparkSession, folder: Location, out: Location, ner: NerOptions) -> None:
    """Find the entities of an earlier stage's tweets."""
    read_manifest(folder)  # in place, this names a wrong folder better than the runner can

    def plan(run: Run) -> list[Step]:
        stored = read_manifest(folder)
        entities = _annotator(run, ner, stored.emotion_model)
        tweets = read_stored_tweets(spark, {folder: stored})
        annotation = Annotation(entities=entities, judge=bundled_judge(stored.emotion_model.id))
        return [AnnotateStored(folder, stored, tweets, annotation)]

    _run_and_show(spark, out, plan)


def report_on_folder(
    spark: SparkSession,
    folder: Location,
    out: Location,
    options: ReportOptions,
    days: DayOptions,
    aliases: str | None = None,
) -> None:
    if days.since or days.until or days.last:
        raise InputError(f"{folder} has no days to choose from. Give --since and --until to `run`.")
    read_manifest(folder)

    def plan(run: Run) -> list[Step]:
        stored = read_manifest(folder)
        tweets = read_stored_tweets(spark, {folder: stored})
        require_columns(tweets, "emotion", remedy="Give the folder of `moodmap classify` or `run`.")
        require_columns(tweets, "entities", remedy="Run `moodmap entities` on the folder first.")
        zone = zone_of(days.timezone or stored.settings.timezone)
        report = WriteReport(options, {"timezone": zone.key}, tweets, aliases)
        return [TakeStored(folder, stored), report]

    _run_and_show(spark, out, plan)


def _run_and_show(spark: SparkSession, out: Location, plan: Callable[[Run], list[Step]]) -> None:
    show_results(out, TWEETS, run_steps(spark, out, TWEETS, plan))


def _first_step(run: Run, source: Input, annotation: Annotation, request: RunRequest) -> Step:
    if run.earlier is None or not reads_own_tweets(run, source):
        run.reads_input = True
        return ReadInput(source, annotation, not request.day or request.replaces_day)
    tweets = read_stored_tweets(run.spark, {run.out: run.earlier})
    _check_kept_names(run.earlier.settings.keep, request)
    return AnnotateStored(run.out, run.earlier, tweets, annotation)


def _annotator(run: Run, ner: NerOptions, model: EmotionModel) -> EntityAnnotator:
    with run.stopwatch.stage("load_ner", "Loading the entity model"):
        aliases = read_aliases(ner.aliases, ner.ignore)
        options = suited_to(ner, model.classifier, model.languages)
        return EntityAnnotator(run.spark, options, aliases)


def _with_group(reading: ReadOptions, group: str | None) -> ReadOptions:
    if group and group.lower() not in (*_OUR_COLUMNS, *map(str.lower, reading.keep)):
        return replace(reading, keep=(*reading.keep, group))
    return reading


def _check_kept_names(kept: Sequence[str], request: RunRequest) -> None:
    ours = _OUR_COLUMNS if request.emotion else ("translation",) if request.translator else ()
    if taken := [name for name in kept if name.lower() in ours]:
        raise InputError(f"moodmap writes a column {taken[0]!r} itself. Rename yours to keep it.")
