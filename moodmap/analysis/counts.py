"""How many tweets name each entity under each emotion, and how particular to it the entity is."""

from collections.abc import Callable, Sequence
from functools import partial

import polars as pl
from pyspark.sql import DataFrame
from pyspark.sql.types import (
    ArrayType,
    BooleanType,
    DataType,
    DoubleType,
    LongType,
    StringType,
    StructType,
)

from moodmap.analysis.corpus import AUTHOR, Corpus
from moodmap.analysis.merging import Merges
from moodmap.entities.alias_files import AliasSource, read_corrections
from moodmap.spark.arrow import fields_of
from moodmap.spark.scan import Scan
from moodmap.spark.shuffle import reduce_by_key
from moodmap.spark.table import ScannedTable
from moodmap_udfs.analysis.counted import ENTITY_LISTS
from moodmap_udfs.analysis.entity_counts import condensed, count_keys, list_groups, list_occurrences
from moodmap_udfs.analysis.small_tables import rows_with, top_counts

_COLUMNS: dict[str, DataType] = {
    **dict.fromkeys(("emotion", "key", "name", "type"), StringType()),
    **dict.fromkeys(("tweets", "texts"), LongType()),
    **dict.fromkeys(("voices", "share", "lift", "distinctiveness", "low", "high"), DoubleType()),
    "is_distinctive": BooleanType(),
    **dict.fromkeys(("valence", "arousal"), DoubleType()),
    **dict.fromkeys(("for", "against"), LongType()),
    **dict.fromkeys(("net", "net_low", "net_high"), DoubleType()),
    "merged": ArrayType(StringType()),
}


def count_entities(
    tweets: DataFrame, *, aliases: AliasSource = None, merge: bool = True
) -> DataFrame:
    """Return the table `entity_counts`: a row for each entity and emotion, with its measures.

    A tweet counts once for each entity in it. Names `merge` by themselves, once any `aliases` have
    corrected them. An entity has one name and type under all emotions.
    """
    return counts_of(Corpus.of(tweets, corrections=read_corrections(aliases), merge=merge)).result()


def counts_of(corpus: Corpus) -> Scan:
    rows = corpus.scan_entities(*ENTITY_LISTS, "wording", *AUTHOR)
    return _count(corpus, rows, list_occurrences, corpus.merges)


def group_counts(corpus: Corpus) -> Scan:
    """Measure each group as if it were an entity that all its tweets name."""
    kinds = {"group" if name == "key" else name: kind for name, kind in _COLUMNS.items()}
    del kinds["name"], kinds["type"], kinds["merged"]
    counts = _count(corpus, corpus.scan("group", "wording", *AUTHOR), list_groups, None)
    return counts.mapped(lambda batch: {"group": batch["key"]}, StructType(fields_of(kinds)))


def top_entities(counts: ScannedTable, most: int) -> pl.DataFrame:
    """Keep each emotion's `most` commonest entities, and as many of its most distinctive."""
    [top] = counts.scan().summarise(top_counts(most))
    return top.sort("emotion", -pl.col("tweets"), "key")


def net_scores(counts: pl.DataFrame) -> pl.DataFrame:
    """Add up the rows of each key that has sides. The commonest comes first."""
    sums = (
        counts.drop_nulls("net")
        .group_by("key", "name")
        .agg(pl.sum("tweets", "for", "against", "voices"), pl.first("net", "net_low", "net_high"))
    )
    return sums.sort(-pl.col("tweets"), "key").select(
        "name",
        "tweets",
        "for",
        "against",
        (pl.col("tweets") - pl.col("for") - pl.col("against")).alias("neither"),
        "net",
        "net_low",
        "net_high",
        "key",
        "voices",
    )


def rows_of(counts: ScannedTable, column: str, values: Sequence[str]) -> pl.DataFrame:
    [rows] = counts.scan().summarise(rows_with(column, values))
    return rows.sort(column, "emotion")


def _count(
    corpus: Corpus, rows: Scan, list_uses: Callable[..., pl.DataFrame], merges: Merges | None
) -> Scan:
    merged = (merges or Merges()).spellings.rename({"key": "written_key"})
    return reduce_by_key(
        rows,
        partial(list_uses, emotions=corpus.baseline.emotions),
        partial(count_keys, baseline=corpus.baseline, merged=merged),
        condensed,
        **_COLUMNS,
    )
