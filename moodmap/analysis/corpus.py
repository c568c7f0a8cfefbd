"""Annotated tweets as the analysis sees them, and what is usual among them."""

from collections.abc import Mapping
from dataclasses import dataclass

import polars as pl
from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F
from pyspark.sql.types import LongType

from moodmap.spark.arrow import with_computed
from moodmap.spark.columns import count_by, quoted, require_columns
from moodmap.spark.internals import collect_polars, persist
from moodmap_udfs.analysis.entity_counts import WORDINGS, count_voices
from moodmap_udfs.analysis.measures import Baseline
from moodmap_udfs.entities.wordings import add_wordings

NO_GROUP = "(none)"
_BASELINE_TEXTS = 100_000


@dataclass(frozen=True)
class Corpus:
    tweets: DataFrame  # those with an emotion; `author` is a hash, and `second` a Unix time
    baseline: Baseline

    @staticmethod
    def of(
        tweets: DataFrame, totals: Mapping[str, int] | None = None, group_by: str | None = None
    ) -> "Corpus":
        """Without `totals`, the tweets of each emotion, the frame may be costly, and is kept."""
        require_columns(
            tweets, "emotion", "entities", remedy="Run classify and find_entities first."
        )
        tweets = _narrowed(tweets, group_by)
        if totals is None:
            tweets = persist(tweets)
            totals = dict(sorted(count_by(tweets, "emotion").items()))
        emotions = list(totals)
        fraction = _BASELINE_TEXTS / max(sum(totals.values()), 1)
        sample = tweets.where(is_sampled(F.lit(fraction))).groupBy("emotion", "wording")
        texts = collect_polars(sample.agg(F.min("author").alias("author")))
        counts = count_voices(texts.with_columns(key=pl.lit(0, pl.UInt64), weight=1.0))
        voices = dict(counts.select("emotion", "voices").iter_rows())
        baseline = Baseline(emotions, list(totals.values()), [voices.get(e, 0) for e in emotions])
        return Corpus(tweets, baseline)


def is_sampled(fraction: Column) -> Column:
    """Choose distinct texts by their hashes: the same ones however the tweets are partitioned."""
    return F.col("wording") <= fraction * float(WORDINGS)


def entity_keys() -> Column:
    """A row for each entity of a tweet."""
    keys = F.col("entities.key")
    # Most tweets have nothing to repeat, and building a set for each would be most of the work.
    return F.explode(F.when(F.size(keys) > 1, F.array_distinct(keys)).otherwise(keys)).alias("key")


def _narrowed(tweets: DataFrame, group_by: str | None) -> DataFrame:
    if group_by:
        group_by = next((c for c in tweets.columns if c.lower() == group_by.lower()), group_by)
        require_columns(tweets, group_by, remedy="Carry it along from the input with --keep.")
    if "wording" not in tweets.columns and "text" in tweets.columns:
        tweets = with_computed(tweets, add_wordings, wording=LongType())

    def optional(name: str, kind: str) -> Column:
        return (F.col(name) if name in tweets.columns else F.lit(None)).cast(kind)

    own_number = F.shiftrightunsigned(F.xxhash64(F.monotonically_increasing_id()), 1)
    author = optional("author", "string")
    # A text is credited to its least author, who is then no retweeter if the original is there.
    rank = F.shiftleft(F.coalesce(optional("is_retweet", "long"), F.lit(0)).cast("long"), 62)
    group = F.trim(quoted(group_by).cast("string")) if group_by else F.lit(None)
    return tweets.where(F.col("emotion").isNotNull()).select(
        "emotion",
        "entities",
        (F.col("wording") if "wording" in tweets.columns else own_number).alias("wording"),
        F.when(author != "", F.shiftrightunsigned(F.xxhash64(author), 2) + rank).alias("author"),
        F.unix_seconds(optional("created_at", "timestamp")).alias("second"),
        optional("created_at", "timestamp").alias("created_at"),
        optional("text", "string").alias("text"),
        optional("confidence", "float").alias("confidence"),
        F.when(group != "", group).otherwise(NO_GROUP).alias("group"),
    )
