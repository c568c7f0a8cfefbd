"""Find the entities of a DataFrame of tweets, with any engine."""

import json
from typing import Protocol

from pyspark.sql import DataFrame, SparkSession

from moodmap.entities.alias_files import digest_of_aliases
from moodmap.entities.engine_choice import ACCURATE, engine_files
from moodmap.options import NerOptions
from moodmap.spark.arrow import ArrowMap, broadcast
from moodmap.spark.one_pass import one_pass
from moodmap.storage.manifest import EntityModel
from moodmap.storage.paths import Location
from moodmap_udfs.annotate import Tagging
from moodmap_udfs.entities.aliases import Aliases
from moodmap_udfs.model import Model
from moodmap_udfs.runtime.broadcast import BroadcastModel
from moodmap_udfs.runtime.model_files import digest_of


class EntityEngine(Protocol):
    """Making one finds every file that it needs, so it fails before any tweet is read."""

    name: str  # of its model
    id: str  # changes when its answers may
    measured: dict[str, float] | None
    is_slow: bool  # whether it is worth checking the whole input before it starts

    def annotate(
        self,
        tweets: DataFrame,
        model: Model | None,
        aliases: BroadcastModel[Aliases],
        progress: Location | None,
        *,
        classifies: bool,
    ) -> ArrowMap:
        """Add the entities' columns and, if the `model` `classifies`, the emotion's.

        `progress` is a folder that every node sees, and that a later try will find again.
        """


class ArrowEngine:
    """An engine of `moodmap_udfs.entities.engines`, in one pass with the emotion model."""

    def __init__(self, options: NerOptions) -> None:
        self._load, self._files, reports = engine_files(options)
        self.name, self.is_slow = options.ner_model or "bundled", options.ner == ACCURATE
        self.id = digest_of(self._files) if self._files else str(options.ner)
        self.measured = json.loads(reports.get("metrics.json", "{}")).get("tagger")

    def annotate(
        self,
        tweets: DataFrame,
        model: Model | None,
        aliases: BroadcastModel[Aliases],
        progress: Location | None,
        *,
        classifies: bool,
    ) -> ArrowMap:
        is_own = model and model.id == self.id
        engine = None if is_own else broadcast(tweets.sparkSession, self._files, self._load)
        return one_pass(tweets, model, Tagging(engine, aliases), classifies=classifies)


class EntityAnnotator:
    """An engine, with the user's aliases."""

    def __init__(self, spark: SparkSession, options: NerOptions, aliases: Aliases) -> None:
        self.options, self.engine = options, _load_engine(spark, options)
        self._aliases = broadcast(spark, aliases.files(), Aliases.from_files)
        self.description = EntityModel(
            engine=str(options.ner),
            name=self.engine.name,
            id=self.engine.id,
            measured=self.engine.measured,
            aliases=digest_of_aliases(aliases),
        )

    def annotate(
        self,
        tweets: DataFrame,
        model: Model | None,
        progress: Location | None = None,
        *,
        classifies: bool = True,
    ) -> ArrowMap:
        return self.engine.annotate(tweets, model, self._aliases, progress, classifies=classifies)


def _load_engine(spark: SparkSession, options: NerOptions) -> EntityEngine:
    if options.ner != "spark-nlp":
        return ArrowEngine(options)
    from moodmap.entities.spark_nlp.engine import SparkNlpEngine  # pyspark.ml is slow to import

    return SparkNlpEngine(spark, options.ner_model)
