"""The columns that annotating adds, and the Arrow pass that fills them."""

from collections.abc import Callable, Mapping
from functools import partial
from itertools import takewhile

from pyspark.sql import DataFrame
from pyspark.sql.types import (
    ArrayType,
    DataType,
    DoubleType,
    FloatType,
    LongType,
    StringType,
)

from moodmap.errors import InputError
from moodmap.spark.arrow import ArrowMap, broadcast
from moodmap.spark.columns import swap_text, with_text_in
from moodmap.spark.internals import from_arrow_type
from moodmap_udfs.annotate import Tagging, annotate
from moodmap_udfs.entities.lists import ENTITY
from moodmap_udfs.model import Answer, Model

ENTITIES = ArrayType(from_arrow_type(ENTITY))
EMOTION_COLUMNS: dict[str, DataType] = {
    "emotion": StringType(),
    "quadrant": StringType(),
    "confidence": FloatType(),
    "basis": StringType(),
}
# These follow those above, but give way to a column of the user's: many exports have such names.
YIELDING_COLUMNS = ("feeling", "language")
ENTITY_COLUMNS: dict[str, DataType] = {"entities": ENTITIES, "wording": LongType()}


def one_pass(
    tweets: DataFrame,
    model: Model | None,
    tagging: Tagging | None = None,
    *,
    classifies: bool = True,
    confidence_in: Answer = "emotion",
) -> ArrowMap:
    """Add the emotion's columns if a `model` `classifies`, and the entities' if there is `tagging`.

    Entities that the tweets have already get their sides anew, since those follow the emotion.
    """
    added: dict[str, DataType] = {}
    if model and classifies:
        added |= EMOTION_COLUMNS | dict.fromkeys(free_columns(tweets), StringType())
    if tagging or _has_own(tweets, ENTITY_COLUMNS):
        added |= ENTITY_COLUMNS
    spark = tweets.sparkSession
    compute = partial(
        annotate,
        model=broadcast(spark, model.scoring_files, Model.from_files) if model else None,
        tagging=tagging,
        confidence_in=confidence_in,
        wanted=set(added),
    )
    return ArrowMap.adding(tweets, compute, **added)


def free_columns(tweets: DataFrame) -> list[str]:
    """List the yielding columns that the tweets lack, or have from an earlier `classify`."""
    names = [name.lower() for name in tweets.columns]
    following = names[names.index("basis") + 1 :] if _has_own(tweets, EMOTION_COLUMNS) else []
    ours = list(takewhile(YIELDING_COLUMNS.__contains__, following))
    return [name for name in YIELDING_COLUMNS if name in ours or name not in names]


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
    """A trip through pandas or JSON widens numbers, and reorders or drops a struct's fields."""
    if kind == ENTITIES:
        entity = getattr(found, "elementType", None)
        return {"text", "type", "key"} <= set(getattr(entity, "names", ())) <= set(ENTITY.names)
    return found == kind or (found, kind) == (DoubleType(), FloatType())
