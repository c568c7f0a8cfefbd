"""The columns that annotating adds, and the Arrow pass that fills them."""

import re
from collections.abc import Callable, Mapping
from functools import partial
from itertools import takewhile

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
from moodmap.spark.arrow import ArrowMap, broadcast
from moodmap.spark.columns import swap_text, with_text_in
from moodmap_udfs.annotate import Tagging, annotate
from moodmap_udfs.model import Answer, Model

ENTITIES = ArrayType(StructType([StructField(n, StringType()) for n in ("text", "type", "key")]))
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
    confidence_in: Answer = "emotion",
) -> ArrowMap:
    """Add the emotion's columns if there is a `model`, and the entities' if there is `tagging`."""
    spark, free = tweets.sparkSession, free_columns(tweets)
    compute = partial(
        annotate,
        model=broadcast(spark, model.scoring_files, Model.from_files) if model else None,
        tagging=tagging,
        confidence_in=confidence_in,
        unwanted=set(YIELDING_COLUMNS) - set(free),
    )
    added = {**EMOTION_COLUMNS, **dict.fromkeys(free, StringType())} if model else {}
    return ArrowMap.adding(tweets, compute, **added, **(ENTITY_COLUMNS if tagging else {}))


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
    # A trip through pandas or JSON widens floats, and reorders the fields of a struct.
    def spelling(each: DataType) -> list[str]:
        return sorted(re.findall(r"\w+", each.simpleString().replace("double", "float")))

    return spelling(found) == spelling(kind)
