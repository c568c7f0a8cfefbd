"""How many tweets name each entity under each emotion, and how particular to it the entity is."""

from collections.abc import Callable, Sequence
from functools import partial

import polars as pl
from pyspark.sql import DataFrame
from pyspark.sql.types import BooleanType, DataType, DoubleType, LongType, StringType, StructType

from moodmap.analysis.corpus import AUTHOR, Corpus
from moodmap.spark.arrow import fields_of
from moodmap.spark.scan import Scan
from moodmap.spark.shuffle import reduce_by_key
from moodmap.spark.table import ScannedTable
from moodmap_udfs.analysis.entity_counts import condensed, count_keys, list_groups, list_occurrences
from moodmap_udfs.analysis.small_tables import rows_with, top_counts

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
    return counts_of(Corpus.of(tweets)).result()


def counts_of(corpus: Corpus) -> Scan:
    return _count(corpus, corpus.scan_entities("entities", "wording", *AUTHOR), list_occurrences)


def group_counts(corpus: Corpus) -> Scan:
    """Measure each group as if it were an entity that all its tweets name."""
    kinds = {"group" if name == "key" else name: kind for name, kind in _COLUMNS.items()}
    del kinds["name"], kinds["type"]
    counts = _count(corpus, corpus.scan("group", "wording", *AUTHOR), list_groups)
    return counts.mapped(lambda batch: {"group": batch["key"]}, StructType(fields_of(kinds)))


def top_entities(counts: ScannedTable, most: int) -> pl.DataFrame:
    """Keep each emotion's `most` commonest entities, and as many of its most distinctive."""
    [top] = counts.scan().summarise(top_counts(most))
    return top.sort("emotion", -pl.col("tweets"), "key")


def rows_of(counts: ScannedTable, column: str, values: Sequence[str]) -> pl.DataFrame:
    [rows] = counts.scan().summarise(rows_with(column, values))
    return rows.sort(column, "emotion")


def _count(corpus: Corpus, rows: Scan, list_uses: Callable[..., pl.DataFrame]) -> Scan:
    return reduce_by_key(
        rows,
        partial(list_uses, emotions=corpus.baseline.emotions),
        partial(count_keys, baseline=corpus.baseline),
        condensed,
        **_COLUMNS,
    )
