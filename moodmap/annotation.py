"""Find entities with either engine."""

import json
from functools import partial
from typing import TYPE_CHECKING

from pyspark.sql import DataFrame, SparkSession
from pyspark.sql.types import LongType

from moodmap.entities.alias_files import read_aliases
from moodmap.entities.engines import for_languages, load_engine
from moodmap.ml.classification import COLUMNS, emotion_pass, shipped
from moodmap.ml.model_folders import ModelSource, load_model
from moodmap.options import NerOptions
from moodmap.spark.arrow import Pass, ship, with_computed
from moodmap.spark.columns import ENTITIES, require_text
from moodmap.storage.fingerprints import digest
from moodmap.storage.paths import Location
from moodmap_udfs import annotate as annotating
from moodmap_udfs.entities.aliases import Aliases
from moodmap_udfs.entities.tagger import Tagger
from moodmap_udfs.entities.wordings import add_wordings
from moodmap_udfs.model import Model
from moodmap_udfs.runtime.batches import Parcel

if TYPE_CHECKING:
    from pyspark.ml import PipelineModel


def find_entities(tweets: DataFrame, **options: str | None) -> DataFrame:
    """Add `entities`, a list of `{text, type, key}`, and `wording` to tweets with a `text`.

    The options are `ner`, `ner_model`, `aliases` and `ignore`, as on the command line. Tweets that
    `classify` left without an emotion, for their language, get none.
    """
    require_text(tweets)
    return Finder(tweets.sparkSession, for_languages(_options(options))).annotate(tweets)


def annotate(tweets: DataFrame, model: ModelSource = None, **options: str | None) -> DataFrame:
    """Do `classify` and `find_entities`, in one pass where the engine allows it."""
    require_text(tweets)
    loaded = load_model(model)
    finder = Finder(tweets.sparkSession, for_languages(_options(options), loaded.languages))
    return finder.annotate(tweets, loaded)


class Finder:
    """Making one finds every file that it needs, so it fails before any tweet is read."""

    def __init__(self, spark: SparkSession, options: NerOptions) -> None:
        aliases = read_aliases(options.aliases, options.ignore)
        self._spark, self._aliases = spark, ship(spark, aliases.files(), Aliases.from_files)
        self.shares_a_pass = options.ner != "spark-nlp"
        self._pipeline: PipelineModel | None = None
        name, measured = options.ner_model or "bundled", None
        if not self.shares_a_pass:
            from moodmap.entities.spark_nlp.pipelines import DEFAULT_MODEL, Pipeline

            name = options.ner_model or DEFAULT_MODEL
            self._source = Pipeline.named(spark, name)
            id = self._source.id
        elif isinstance(engine := load_engine(options), Tagger):
            tagger = ship(spark, engine.files, Tagger.from_files)
            self._engine: Parcel[Tagger] | annotating.Engine = tagger
            id, measured = (
                tagger.id,
                json.loads(engine.reports.get("metrics.json", "{}")).get("tagger"),
            )
        else:
            self._engine, id = engine, str(options.ner)
        self.description = {
            "engine": options.ner,
            "name": name,
            "id": id,
            "measured": measured,
            "aliases": digest(sorted(aliases.table.rows(), key=repr)),
        }

    def prepare(self, shared: Location | None = None) -> "PipelineModel | None":
        """Load Spark NLP's model. `shared` is a folder that every executor can read."""
        if not self.shares_a_pass and self._pipeline is None:
            self._pipeline = self._source.load(self._spark, shared)
        return self._pipeline

    def annotate(
        self, tweets: DataFrame, model: Model | None = None, progress: Location | None = None
    ) -> DataFrame:
        """Add `entities` and, given a `model`, the emotion's columns.

        Spark NLP is slow, and keeps its finished parts in `progress` for a later try.
        """
        if pipeline := self.prepare():
            from moodmap.entities.spark_nlp.engine import with_entities

            classified = emotion_pass(tweets, model).result() if model else tweets
            tagged = with_entities(classified, pipeline, self._aliases, progress)
            return with_computed(tagged, add_wordings, wording=LongType())
        return self.one_pass(tweets, model).result()

    def one_pass(self, tweets: DataFrame, model: Model | None = None) -> Pass:
        """For an engine that `shares_a_pass`."""
        compute = partial(
            annotating.annotate,
            model=shipped(tweets.sparkSession, model) if model else None,
            tagging=annotating.Tagging(self._engine, self._aliases),
        )
        emotion = COLUMNS if model else {}
        return Pass.adding(tweets, compute, **emotion, entities=ENTITIES, wording=LongType())


def _options(given: dict) -> NerOptions:
    return NerOptions(**{name: str(value) for name, value in given.items() if value})  # type: ignore[arg-type]
