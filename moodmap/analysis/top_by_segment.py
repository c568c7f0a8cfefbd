"""The commonest entities in each of a few parts of a corpus, such as its spikes or its groups."""

import polars as pl
from pyspark.sql import Column, DataFrame, Window
from pyspark.sql import functions as F

from moodmap.spark.internals import collect_polars


def commonest_entities(tweets: DataFrame, part: Column, most: int) -> pl.DataFrame:
    """Give `part, key, tweets, texts`. A null key is the whole part."""
    keys = F.array_distinct(F.concat("entities.key", F.array(F.lit(None).cast("string"))))
    within = tweets.withColumn("part", part).where(F.col("part").isNotNull())
    counts = (
        within.select("part", F.explode(keys).alias("key"), "wording")
        .groupBy("part", "key")
        .agg(F.count("*").alias("tweets"), F.count_distinct("wording").alias("texts"))
    )
    order = Window.partitionBy("part").orderBy(F.desc("tweets"), "key")
    ranked = counts.withColumn("rank", F.row_number().over(order)).where(F.col("rank") <= most + 1)
    return collect_polars(ranked).sort("part", "rank").drop("rank")
