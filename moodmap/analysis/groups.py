"""The largest groups: their emotions, and their commonest entities."""

from collections.abc import Sequence
from functools import partial

import polars as pl
from pyspark.sql import functions as F
from pyspark.sql.types import IntegerType, LongType, StringType

from moodmap.analysis.corpus import Corpus
from moodmap.analysis.counts import rows_of
from moodmap.spark.shuffle import reduce_by_key
from moodmap.spark.table import ScannedTable
from moodmap_udfs.analysis.entity_counts import condensed
from moodmap_udfs.analysis.group_entities import count_uses, list_uses
from moodmap_udfs.analysis.small_tables import commonest_by_segment

MOST_GROUPS = 30
_ENTITIES_A_GROUP = 5


def largest_groups(counts: ScannedTable) -> pl.DataFrame:
    sizes = counts.frame.groupBy("group").agg(F.sum("tweets").alias("size"))
    largest = [row.group for row in sizes.orderBy(F.desc("size"), "group").head(MOST_GROUPS)]
    groups = rows_of(counts, "group", largest)
    return groups.sort(-pl.sum("tweets").over("group"), "group", "emotion")


def commonest_entities(corpus: Corpus, groups: Sequence[str]) -> pl.DataFrame:
    counts = reduce_by_key(
        corpus.scan("group", "keys", "wording"),
        partial(list_uses, groups=groups),
        count_uses,
        condensed,
        segment=IntegerType(),
        key=StringType(),
        tweets=LongType(),
        texts=LongType(),
    )
    [found] = counts.summarise(commonest_by_segment(_ENTITIES_A_GROUP))
    names = pl.Series("group", groups, pl.String).gather(found["segment"])
    return found.select(names, "key", "tweets", "texts").sort("group", maintain_order=True)
