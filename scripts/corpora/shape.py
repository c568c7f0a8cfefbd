"""The columns that every corpus is given. What a corpus does not say of a tweet is null.

`quadrants` and `feelings` mark those that its label allows, and `neutral` is 1 or 0. `allowed` and
`towards` have an entry a word: the bits of its possible tags, and its place in TOWARDS or -1.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np
import polars as pl

from moodmap_udfs.emotions import FEELINGS, QUADRANTS, valence_of
from moodmap_udfs.hashing import buckets_of, hash_words
from moodmap_udfs.text.near_duplicates import copy_keys
from moodmap_udfs.text.tokens import tokenise

SEED = 7
TRAIN, VALIDATION, TEST = "train", "validation", "test"
EXCITED, CALM, ANGRY, SAD = ([float(n == m) for m in range(4)] for n in range(4))
HAPPY, UNHAPPY = [1.0, 1.0, 0.0, 0.0], [0.0, 0.0, 1.0, 1.0]

_FLAGS = pl.List(pl.Float64)
_COLUMNS: dict[str, Any] = {
    "quadrants": _FLAGS,
    "feelings": _FLAGS,
    "neutral": pl.Float64,
    "allowed": pl.List(pl.Int32),
    "towards": pl.List(pl.Int8),
    "source": pl.String,
    "lang": pl.String,
    "split": pl.String,
}
_USUAL = {"lang": "en", "split": TRAIN}
# Whether each feeling can be in each quadrant.
_FITS = np.array(
    [
        [
            quadrant == usual or (feeling in ("love", "gratitude") and valence_of(quadrant) > 0)
            for quadrant in QUADRANTS
        ]
        for feeling, usual in FEELINGS.items()
    ]
)


def feelings(names: str) -> list[float]:
    return [float(feeling in names.split()) for feeling in FEELINGS]


def flags_for(labels: pl.Expr, flags: Mapping[str, list[float]]) -> pl.Expr:
    return labels.replace_strict(flags, default=None, return_dtype=_FLAGS)


def by_words(table: Mapping[str, str]) -> dict[str, list[float]]:
    """Take some feelings, and the labels that stand for any of them, each as a string of words."""
    return {label: feelings(names) for names, labels in table.items() for label in labels.split()}


def stated_split() -> pl.Expr:
    split = pl.col("split")
    is_test, is_validation = split.str.contains("^test"), split.str.contains("^(?:dev|val)")
    return (
        pl.when(is_test)
        .then(pl.lit(TEST))
        .when(is_validation)
        .then(pl.lit(VALIDATION))
        .otherwise(pl.lit(TRAIN))
    )


def carved(tweets: pl.DataFrame, split: str, one_in: int) -> pl.DataFrame:
    """Move one in so many of the training tweets to another split."""
    is_drawn = pl.Series(buckets_of(hash_words(split + tweets["text"]), one_in) == 0)
    own = pl.col("split") if "split" in tweets else pl.lit(TRAIN)
    return tweets.with_columns(
        split=pl.when(own == TRAIN, is_drawn).then(pl.lit(split)).otherwise(own)
    )


def shaped(tweets: pl.DataFrame, name: str) -> pl.DataFrame:
    """Give the usual columns and the keys of copies, in a seeded order."""
    usual = {**_USUAL, "source": name}
    columns = [
        (pl.col(column) if column in tweets else pl.lit(usual.get(column))).cast(kind).alias(column)
        for column, kind in _COLUMNS.items()
    ]
    rows = tweets.select("text", *columns).hstack(copy_keys(tokenise(tweets["text"].to_arrow())))
    rows = rows.with_columns(
        pl.col("quadrants").fill_null(_implied(rows["feelings"], _FITS)),
        pl.col("feelings").fill_null(_implied(rows["quadrants"], _fits_of_quadrants())),
    )
    return rows[np.random.default_rng(SEED).permutation(len(rows))]


def _fits_of_quadrants() -> np.ndarray:
    """A tweet that is said to be calm is taken for just that."""
    return np.array([[usual == quadrant for usual in FEELINGS.values()] for quadrant in QUADRANTS])


def _implied(flags: pl.Series, fits: np.ndarray) -> pl.Expr:
    given = flags.fill_null([0.0] * len(fits)).list.to_array(len(fits)).to_numpy()
    implied = pl.Series((given @ fits).clip(0, 1)).cast(_FLAGS)
    return pl.when(flags.is_not_null()).then(implied)
