"""The Python API's functions that find entities, with or without emotions."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from pyspark.sql import DataFrame

from moodmap.entities.alias_files import AliasSource, read_aliases
from moodmap.entities.annotator import EntityAnnotator
from moodmap.entities.engine_choice import suited_to
from moodmap.ml.classification import MODEL_ID
from moodmap.ml.model_folders import ModelSource, bundled_judge, load_model
from moodmap.options import NerOptions
from moodmap.spark.one_pass import EMOTION_COLUMNS, ENTITY_COLUMNS, transform_text
from moodmap_udfs.model import Model


def find_entities(tweets: DataFrame, *, text_column: str = "text", **options: Any) -> DataFrame:
    """Add `entities` and `wording` to tweets.

    The options are `ner`, `ner_model`, `aliases` and `ignore`, as on the command line; `aliases`
    may also be a dict, and `ignore` a list. Tweets that `classify` left without an emotion, for
    their language, get no entities. `towards` is from the model that `classify` used, if any.
    """

    def add_entities(texts: DataFrame) -> DataFrame:
        labelled_by = texts.schema["emotion"].metadata if "emotion" in texts.columns else {}
        judge = bundled_judge(labelled_by.get(MODEL_ID) or load_model().id)
        return _annotate(texts, judge, classifies=False, **options)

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
    classifies: bool = True,
    ner: Any = None,
    ner_model: str | Path | None = None,
    aliases: AliasSource = None,
    ignore: str | Path | Iterable[str] | None = None,
) -> DataFrame:
    given = NerOptions(ner=ner, ner_model=str(ner_model) if ner_model else None)
    options = suited_to(given, model.scorer.kind, model.languages) if model else suited_to(given)
    annotator = EntityAnnotator(tweets.sparkSession, options, read_aliases(aliases, ignore))
    return annotator.annotate(tweets, model, classifies=classifies).result()
