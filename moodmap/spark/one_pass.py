"""The columns that annotating adds, and the Arrow pass that fills them."""

import re
from collections.abc import Callable, Mapping
from functools import partial

from pyspark.sql import DataFrame
from pyspark.sql.types import (
    ArrayType,
    DataType,
    FloatType,
    LongType,
    StringType,
    StructField,
    StructType,
)

from moodmap.errors import InputError
from moodmap.spark.arrow import ArrowMap, broadcast, fields_of
from moodmap.spark.columns import swap_text, with_text_in
from moodmap_udfs.annotate import Tagging, annotate
from moodmap_udfs.model import Model

ENTITIES = ArrayType(StructType([StructField(n, StringType()) for n in ("text", "type", "key")]))
EMOTION_COLUMNS: dict[str, DataType] = {
    "emotion": StringType(),
    "quadrant": StringType(),
    "confidence": FloatType(),
    "basis": StringType(),
}
LANGUAGE = "language"
ENTITY_COLUMNS: dict[str, DataType] = {"entities": ENTITIES, "wording": LongType()}


def one_pass(
    tweets: DataFrame,
    model: Model | None,
    tagging: Tagging | None = None,
    *,
    by_valence: bool = False,
) -> ArrowMap:
    """Add the emotion's columns if there is a `model`, and the entities' if there is `tagging`."""
    spark = tweets.sparkSession
    compute = partial(
        annotate,
        model=broadcast(spark, model.scoring_files, Model.from_files) if model else None,
        tagging=tagging,
        by_valence=by_valence,
        keeps_language=has_language(tweets),
    )
    added = (EMOTION_COLUMNS if model else {}) | (ENTITY_COLUMNS if tagging else {})
    if model and not has_language(tweets):
        added[LANGUAGE] = StringType()
    # A column that is made again keeps its place.
    made = {field.name: field for field in fields_of(added)}
    kept = [made.pop(field.name.lower(), field) for field in tweets.schema]
    return ArrowMap(tweets, compute, StructType([*kept, *made.values()]))


def has_language(tweets: DataFrame) -> bool:
    """Many exports have a column of that name, which is left as it is."""
    return LANGUAGE in map(str.lower, tweets.columns)


def transform_text(
    tweets: DataFrame,
    text_column: str,
    transform: Callable[[DataFrame], DataFrame],
    *added: Mapping[str, DataType],
) -> DataFrame:
    """Apply a `transform` that reads `text` and adds some groups of columns to a user's frame."""
    texts = with_text_in(tweets, text_column)
    for columns in added:
        _require_room(tweets, columns)
    return swap_text(transform(texts), text_column)


def _has_own(tweets: DataFrame, columns: Mapping[str, DataType]) -> bool:
    """Whether these columns are moodmap's. They are if all are there, with moodmap's types."""
    found = {field.name: field.dataType for field in tweets.schema}
    return all(name in found and _is_like(found[name], kind) for name, kind in columns.items())


def taken_column(name: str) -> InputError:
    return InputError(
        f"The tweets have a column {name!r}, and moodmap writes one of that name. "
        "Rename yours with withColumnRenamed, or drop it."
    )


def _require_room(tweets: DataFrame, columns: Mapping[str, DataType]) -> None:
    """Fail if adding these columns would overwrite one of the user's."""
    taken = [name for name in tweets.columns if name.lower() in columns]
    if taken and not _has_own(tweets, columns):
        raise taken_column(taken[0])


def _is_like(found: DataType, kind: DataType) -> bool:
    # A trip through pandas or JSON widens floats, and reorders the fields of a struct.
    def spelling(each: DataType) -> list[str]:
        return sorted(re.findall(r"\w+", each.simpleString().replace("double", "float")))

    return spelling(found) == spelling(kind)
