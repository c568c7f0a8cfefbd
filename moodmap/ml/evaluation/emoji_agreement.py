"""Figures on the symbols that the `emoji` model goes by."""

import polars as pl
from pyspark.sql import DataFrame
from pyspark.sql import functions as F
from pyspark.sql.types import ArrayType, StringType

from moodmap.spark.arrow import select_computed
from moodmap.spark.internals import collect_polars
from moodmap_udfs.emotions import QUADRANT_OF
from moodmap_udfs.scorers.symbols import list_symbols
from moodmap_udfs.text.emoticons import emotion_of

_MOST_ROWS = 500_000  # more than there are emoji, for each of a hundred labels


def symbol_counts(tweets: DataFrame, *by: str) -> pl.DataFrame:
    """Count the `tweets` that have each `symbol`, with its `emotion` and `quadrant`."""
    lists = select_computed(
        tweets.select("text", *by), list_symbols, *by, symbols=ArrayType(StringType())
    )
    counted = lists.select(F.explode("symbols").alias("symbol"), *by).groupBy("symbol", *by).count()
    rows = collect_polars(counted.orderBy(F.desc("count"), "symbol", *by).limit(_MOST_ROWS))
    emotions = pl.Series(map(emotion_of, rows["symbol"]), dtype=pl.String)
    quadrants = emotions.replace_strict(QUADRANT_OF, return_dtype=pl.String)
    return rows.select("symbol", *by, emotion=emotions, quadrant=quadrants, tweets="count")


def agreement(examples: DataFrame, label_of: dict[str, int]) -> dict[str, object]:
    """How often a tweet with each symbol has the label that the symbol's emotion stands for.

    A symbol whose emotion is none of the labels cannot be checked, and is left out.
    """
    counts = symbol_counts(examples, "label").filter(pl.col("emotion").is_in(list(label_of)))
    meant = pl.col("emotion").replace_strict(label_of, return_dtype=pl.Float64)
    agreeing = (pl.col("tweets").filter(pl.col("label") == meant).sum() / pl.sum("tweets")).round(4)
    each = counts.group_by("symbol", "emotion").agg(pl.sum("tweets"), agreement=agreeing)
    return {
        "agreement": counts.select(agreeing.fill_nan(None)).item(),
        "each": each.sort(-pl.col("tweets"), "symbol").to_dicts(),
    }
