"""The steps that fill `tweets/` and `rejected/`, from an input or from an earlier run's folder."""

from collections import Counter
from dataclasses import asdict, dataclass
from functools import cached_property

from pyspark.sql import DataFrame

from moodmap.commands.losses import check_keeps_tweets
from moodmap.commands.runner import Run
from moodmap.entities.annotator import EntityAnnotator
from moodmap.entities.engine_choice import ACCURATE
from moodmap.ml.model_folders import measures_of
from moodmap.neural.translation import translating
from moodmap.sources.plain_parquet import PlainRows, find_plain_rows
from moodmap.sources.reader import Input
from moodmap.sources.row_counts import Ingested, count_undated
from moodmap.spark.arrow import ArrowMap
from moodmap.spark.one_pass import (
    EMOTION_COLUMNS,
    ENTITY_COLUMNS,
    YIELDING_COLUMNS,
    free_columns,
    one_pass,
)
from moodmap.spark.scan import Scan
from moodmap.storage.fingerprints import fingerprint
from moodmap.storage.inventory import entry_of, written_files
from moodmap.storage.layouts import ROWS, TWEETS
from moodmap.storage.manifest import FORMAT_VERSION, EmotionModel, Models, RunManifest, Stamp
from moodmap.storage.parquet_writer import Tally, write_empty, write_scan
from moodmap.storage.paths import Location, copy_path
from moodmap.storage.swap import PROGRESS
from moodmap_udfs.entities.wordings import WORDING_VERSION
from moodmap_udfs.model import Model
from moodmap_udfs.text.translator import Translator

_TASKS_A_CORE = 12  # for an encoder: they end close together, and show progress


@dataclass(frozen=True)
class NamedModel:
    name: str
    model: Model

    @cached_property
    def description(self) -> EmotionModel:
        return EmotionModel(
            name=self.name,
            id=self.model.id,
            classifier=self.model.scorer.kind,
            languages=list(self.model.languages),
            measured=measures_of(self.model),
        )


@dataclass(frozen=True)
class Annotation:
    """What a command adds to each tweet, if anything."""

    emotion: NamedModel | None = None
    entities: EntityAnnotator | None = None
    translator: Translator | None = None
    judge: Model | None = None  # the model of stored emotions, which gives new entities their sides

    @property
    def models(self) -> Models:
        named = {
            "emotion": self.emotion and self.emotion.description,
            "entities": self.entities and self.entities.description,
            "translation": self.translator and asdict(self.translator),
        }
        return Models.model_validate({part: model for part, model in named.items() if model})

    @property
    def activity(self) -> tuple[str, str]:
        """Its name among the manifest's `seconds`, and on the terminal."""
        if self.entities:
            return ("annotate", "Annotating") if self.emotion else ("entities", "Finding entities")
        if self.emotion:
            return "classify", "Classifying"
        return ("translate", "Translating") if self.translator else ("write", "Writing tweets")

    @property
    def is_one_pass(self) -> bool:
        return not self.translator and not self.is_slow

    @property
    def is_slow(self) -> bool:
        parts = self._model, self.entities and self.entities.engine
        return any(part.is_slow for part in parts if part)

    @property
    def _model(self) -> Model | None:
        return self.emotion.model if self.emotion else self.judge

    def write(self, tweets: DataFrame, run: Run, rows: Scan | None = None) -> Tally:
        """Annotate and store `tweets`, or other `rows` like them, and count them."""
        target = run.staging / "tweets"
        if self.translator:
            tweets = translating(tweets, self.translator).result()
        if annotating := self._annotating(tweets, run):
            by = ["emotion", *free_columns(tweets)] if self.emotion else []
            return write_scan(annotating.scan(rows), target, *by)
        return write_scan(rows or Scan.of(tweets), target)

    def record(self, counts: Tally, manifest: RunManifest) -> None:
        manifest.models = manifest.models.model_copy(
            update={part: model for part, model in self.models if model}
        )
        if self.entities:
            manifest.add_settings(**asdict(self.entities.options))
            manifest.wording_version, manifest.format_version = WORDING_VERSION, FORMAT_VERSION
        if self.emotion:
            emotions, feelings, languages = map(counts.by, ("emotion", *YIELDING_COLUMNS))
            manifest.format_version = FORMAT_VERSION
            manifest.emotions = {name: emotions[name] for name in self.emotion.model.emotions}
            is_kept = "feeling" in map(str.lower, manifest.settings.keep)
            named = () if is_kept else self.emotion.model.feelings
            manifest.feelings = {name: feelings[name] for name in named}
            manifest.other_language = emotions[None]
            manifest.languages = {code: languages[code] for code in sorted(filter(None, languages))}

    def _annotating(self, tweets: DataFrame, run: Run) -> ArrowMap | None:
        model = self._model
        if (model and model.is_slow) or (self.entities and self.entities.options.ner == ACCURATE):
            # By text, so that its copies meet, and are encoded once.
            cores = run.spark.sparkContext.defaultParallelism
            tweets = tweets.repartition(_TASKS_A_CORE * cores, "text")
        if self.entities:
            progress = run.staging / PROGRESS
            return self.entities.annotate(tweets, model, progress, classifies=bool(self.emotion))
        return one_pass(tweets, model) if model else None


@dataclass(frozen=True)
class ReadInput:
    """Read an input, and annotate its tweets."""

    source: Input
    annotation: Annotation
    may_lose_tweets: bool = True  # of those that the folder has now
    name, outputs = "tweets", ROWS

    def fingerprint(self, run: Run) -> str:
        source = self.source
        return fingerprint(source.version, source.path, source.options, self.annotation.models)

    def execute(self, run: Run) -> None:
        source, manifest = self.source, run.manifest
        with run.stopwatch.stage("read", "Reading and checking ids"):
            plain = self._find_plain_rows(run)
            if not plain:
                self._check(source.ingested, run)
        manifest.add_settings(input=source.path, **asdict(source.options))
        with run.stopwatch.stage(*self.annotation.activity):
            ingested, counts = self._write(plain, run)
            self.annotation.record(counts, manifest)
            kept, dropped, target = counts.total(), Counter[str](), run.staging / "rejected"
            if kept < ingested.read:
                dropped = write_scan(Scan.of(ingested.rejected), target, "reason").by("reason")
            else:
                write_empty(ingested.rejected.schema, target)
            manifest.rows = ingested.count_rows(kept, dropped, may_be_empty=source.may_be_empty)
        manifest.sharing_an_id, manifest.filters = ingested.sharing_an_id, str(ingested.filters)
        manifest.read_as, manifest.repaired = ingested.read_as, ingested.repaired
        if ingested.filters.has_times:
            manifest.undated = count_undated(run.read_table("rejected")) if dropped else {}

    def _find_plain_rows(self, run: Run) -> PlainRows | None:
        if not (self.annotation.is_one_pass and self.may_lose_tweets):
            return None
        (aside := run.staging / PROGRESS / "aside").delete()  # whatever a failed run left
        return find_plain_rows(self.source, aside)

    def _check(self, ingested: Ingested, run: Run) -> None:
        if self.annotation.is_slow:
            ingested.count_rows(ingested.tweets.count(), may_be_empty=self.source.may_be_empty)
        if not self.may_lose_tweets:
            check_keeps_tweets(run, ingested.tweets)

    def _write(self, plain: PlainRows | None, run: Run) -> tuple[Ingested, Tally]:
        if not plain:
            return self.source.ingested, self.annotation.write(self.source.ingested.tweets, run)
        counts = self.annotation.write(plain.like, run, plain.scan)
        rest = plain.ingest_rest(counts.total())
        if counts.total() < rest.read:
            counts.update(self.annotation.write(rest.tweets, run))
        return rest, counts


@dataclass(frozen=True)
class AnnotateStored:
    """Annotate a folder's tweets anew. Every row stays, with the columns that it was read with."""

    folder: Location
    stored: RunManifest
    tweets: DataFrame
    annotation: Annotation
    name, outputs = "tweets", ROWS

    def fingerprint(self, run: Run) -> str:
        # In place, the tweets' own files are replaced, so they cannot be what it is made from.
        return fingerprint(self._origin, self._lasting_models, self.annotation.models)

    def execute(self, run: Run) -> None:
        stored, stale = self.stored, {"findings", "wording_version"}
        columns = [*ENTITY_COLUMNS] if stored.models.entities else []
        if stored.models.emotion and not self._lasting_models.emotion:
            columns += [*EMOTION_COLUMNS, *free_columns(self.tweets)]
            stale |= {"emotions", "feelings", "other_language", "languages"}
        run.manifest = RunManifest.model_validate(
            stored.model_dump(exclude_unset=True, exclude=stale)
            | {"models": self._lasting_models, "stamps": {"untagged": self._origin}}
        )
        with run.stopwatch.stage(*self.annotation.activity):
            counts = self.annotation.write(self.tweets.drop(*columns), run)
        self.annotation.record(counts, run.manifest)
        _copy_entries(self.folder, run, "rejected")

    @property
    def _lasting_models(self) -> Models:
        """Those whose columns stay: any translation, and the emotions under new entities alone."""
        is_tagging = self.annotation.entities and not self.annotation.emotion
        lasting = {"translation", "emotion"} if is_tagging else {"translation"}
        return Models(**self.stored.models.model_dump(include=lasting, exclude_unset=True))

    @property
    def _origin(self) -> Stamp:
        """The stamp of the tweets as they were first read."""
        return self.stored.stamps.get("untagged") or self.stored.stamps["tweets"]


@dataclass(frozen=True)
class TakeStored:
    """Take a folder's tweets as they are: a copy of them, unless the folder is `out` itself."""

    folder: Location
    stored: RunManifest
    name, outputs = "tweets", ROWS

    def fingerprint(self, run: Run) -> str | None:
        return None if self._is_in_place(run) else self.stored.stamps["tweets"].made_from

    def execute(self, run: Run) -> None:
        run.manifest = self.stored.model_copy(deep=True)
        if self._is_in_place(run):
            run.kept.update(ROWS)
        else:
            _copy_entries(self.folder, run, *ROWS)

    def _is_in_place(self, run: Run) -> bool:
        return self.folder.identity() == run.out.identity()


def _copy_entries(folder: Location, run: Run, *entries: str) -> None:
    for file in written_files(folder, TWEETS):
        if entry_of(file) in entries:
            copy_path(folder / file, run.staging / file)
