"""How many tweets name each entity under each emotion, and how particular to it the entity is."""

from collections.abc import Iterable
from functools import partial

import polars as pl
from pyspark.sql import DataFrame, Window
from pyspark.sql import functions as F
from pyspark.sql.types import BooleanType, DataType, DoubleType, LongType, StringType

from moodmap.analysis.corpus import Corpus
from moodmap.spark.columns import is_among, looked_up
from moodmap.spark.internals import collect_polars
from moodmap.spark.shuffle import reduce_by_key
from moodmap_udfs.analysis.entity_counts import condensed, count_keys, list_occurrences

_COLUMNS: dict[str, DataType] = {
    **dict.fromkeys(("emotion", "key", "name", "type"), StringType()),
    **dict.fromkeys(("tweets", "texts"), LongType()),
    **dict.fromkeys(("voices", "share", "lift", "distinctiveness", "low", "high"), DoubleType()),
    "is_distinctive": BooleanType(),
    **dict.fromkeys(("valence", "arousal"), DoubleType()),
}


def count_entities(tweets: DataFrame) -> DataFrame:
    """Return the table `entity_counts`: a row for each entity and emotion, with its measures.

    A tweet counts once for each entity in it. An entity has one name and type under all emotions:
    its commonest, and a mention's only if it is never written as a name.
    """
    return counts_of(Corpus.of(tweets))


def counts_of(corpus: Corpus) -> DataFrame:
    occurrences = corpus.tweets.where(F.size("entities") > 0)
    return reduce_by_key(
        occurrences.select("emotion", "entities", "wording", "author"),
        partial(list_occurrences, emotions=corpus.baseline.emotions),
        partial(count_keys, baseline=corpus.baseline),
        condensed,
        **_COLUMNS,
    )


def group_counts(corpus: Corpus) -> DataFrame:
    """Measure each group as if it were an entity that all its tweets name."""
    group = F.col("group")
    entity = F.struct(group.alias("text"), F.lit("MISC").alias("type"), group.alias("key"))
    grouped = Corpus(corpus.tweets.withColumn("entities", F.array(entity)), corpus.baseline)
    return counts_of(grouped).drop("name", "type").withColumnRenamed("key", "group")


def top_entities(counts: DataFrame, most: int) -> pl.DataFrame:
    """Keep each emotion's `most` commonest entities, and as many of its most distinctive."""
    # Finding the least count that can be among them spares a sort of millions of rare names.
    least, passed = {"": 0}, {"": 0}
    histogram = counts.groupBy("emotion", "tweets").count().collect()
    for emotion, tweets, entities in sorted(histogram, reverse=True):
        if passed.get(emotion, 0) < most:
            least[emotion], passed[emotion] = tweets, passed.get(emotion, 0) + entities
    tweets, is_leaning = F.col("tweets"), F.col("low") > 0
    likely = counts.where((tweets >= looked_up(F.col("emotion"), least)) | is_leaning)
    of_emotion = Window.partitionBy("emotion")
    by_count = F.row_number().over(of_emotion.orderBy(tweets.desc(), "key"))
    by_measure = F.row_number().over(
        of_emotion.orderBy(F.desc("is_distinctive"), F.desc("low"), "key")
    )
    ranked = likely.withColumn("is_top", (by_count <= most) | (is_leaning & (by_measure <= most)))
    top = collect_polars(ranked.where("is_top").drop("is_top"))
    return top.sort("emotion", -pl.col("tweets"), "key")


def by_distinctiveness(counts: pl.DataFrame) -> pl.DataFrame:
    """Keep the rows whose interval is above zero, the surest first."""
    leaning = counts.filter(pl.col("low") > 0)
    return leaning.sort(~pl.col("is_distinctive"), -pl.col("low"), "key")


def rows_of(counts: DataFrame, keys: Iterable[str]) -> pl.DataFrame:
    return collect_polars(counts.where(is_among("key", keys))).sort("key", "emotion")
