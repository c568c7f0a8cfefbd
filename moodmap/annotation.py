"""The Python API's functions that find entities, with or without emotions."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from pyspark.sql import DataFrame

from moodmap.entities.alias_files import AliasSource, read_aliases
from moodmap.entities.annotator import EntityAnnotator
from moodmap.entities.engine_choice import suited_to
from moodmap.ml.model_folders import ModelSource, load_model
from moodmap.options import NerOptions
from moodmap.spark.one_pass import EMOTION_COLUMNS, ENTITY_COLUMNS, transform_text
from moodmap_udfs.model import Model


def find_entities(tweets: DataFrame, *, text_column: str = "text", **options: Any) -> DataFrame:
    """Add `entities`, a list of `{text, type, key}`, and `wording` to tweets.

    The options are `ner`, `ner_model`, `aliases` and `ignore`, as on the command line; `aliases`
    may also be a dict, and `ignore` a list. Tweets that `classify` left without an emotion, for
    their language, get no entities.
    """

    def add_entities(texts: DataFrame) -> DataFrame:
        return _annotate(texts, None, **options)

    return transform_text(tweets, text_column, add_entities, ENTITY_COLUMNS)


def annotate(
    tweets: DataFrame, model: ModelSource = None, *, text_column: str = "text", **options: Any
) -> DataFrame:
    """Do `classify` and `find_entities`, in one pass where the engine allows it."""

    def add_both(texts: DataFrame) -> DataFrame:
        return _annotate(texts, load_model(model), **options)

    return transform_text(tweets, text_column, add_both, EMOTION_COLUMNS, ENTITY_COLUMNS)


def _annotate(
    tweets: DataFrame,
    model: Model | None,
    *,
    ner: Any = None,
    ner_model: str | Path | None = None,
    aliases: AliasSource = None,
    ignore: str | Path | Iterable[str] | None = None,
) -> DataFrame:
    given = NerOptions(ner=ner, ner_model=str(ner_model) if ner_model else None)
    options = suited_to(given, model.scorer.kind, model.languages) if model else suited_to(given)
    annotator = EntityAnnotator(tweets.sparkSession, options, read_aliases(aliases, ignore))
    return annotator.annotate(tweets, model).result()
