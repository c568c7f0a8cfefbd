"""Annotated tweets as the analysis sees them, and what is usual among them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial

import polars as pl
from pyspark.sql import DataFrame
from pyspark.sql import functions as F
from pyspark.sql.types import ArrayType, IntegerType, LongType, StructType

from moodmap.spark.arrow import with_computed
from moodmap.spark.columns import count_by, quoted, require_columns
from moodmap.spark.internals import persist
from moodmap.spark.scan import Scan
from moodmap.spark.table import ScannedTable, files_of
from moodmap_udfs.analysis.counted import with_emotions
from moodmap_udfs.analysis.entity_counts import count_voices
from moodmap_udfs.analysis.measures import Baseline
from moodmap_udfs.analysis.small_tables import find_followed, sampled_texts, spans_by_hour
from moodmap_udfs.entities.wordings import add_wordings
from moodmap_udfs.runtime.part_reader import IN_LIST

AUTHOR = ("author", "is_retweet")  # the columns that say who wrote a text
_BASELINE_TEXTS = 100_000
_OPTIONAL = {
    "author": "string",
    "is_retweet": "boolean",
    "created_at": "timestamp",
    "text": "string",
    "feeling": "string",
    "confidence": "float",
}


@dataclass(frozen=True)
class Corpus:
    table: ScannedTable
    baseline: Baseline
    hours: pl.DataFrame  # the `first` and `last` second of each, and its `tweets`

    @staticmethod
    def of(
        tweets: DataFrame, totals: Mapping[str, int] | None = None, group_by: str | None = None
    ) -> "Corpus":
        """`totals`, the tweets of each emotion, is given for stored tweets. Others are kept."""
        require_columns(
            tweets, "emotion", "entities", remedy="Run classify and find_entities first."
        )
        if group_by:
            group_by = next((c for c in tweets.columns if c.lower() == group_by.lower()), group_by)
            require_columns(tweets, group_by, remedy="Carry it along from the input with --keep.")
        table = ScannedTable(_narrowed(tweets, group_by))
        if totals is None:
            table = ScannedTable(persist(table.frame))
            totals = dict(sorted(count_by(table.frame, "emotion").items()))
        elif "wording" in tweets.columns and dict(tweets.dtypes)[group_by or "text"] == "string":
            stored_as = {"keys": f"entities{IN_LIST}key", "group": group_by or ""}
            table = ScannedTable(table.frame, files_of(tweets), stored_as)
        sample = sampled_texts(_BASELINE_TEXTS / max(sum(totals.values()), 1))
        rows = _scan(table, "wording", "created_at", *AUTHOR)
        texts, hours = rows.summarise(sample, spans_by_hour())
        counts = count_voices(texts.with_columns(key=pl.lit(0, pl.UInt64), weight=1.0))
        voices = dict(counts.select("emotion", "voices").iter_rows())
        emotions = list(totals)
        baseline = Baseline(emotions, list(totals.values()), [voices.get(e, 0) for e in emotions])
        return Corpus(table, baseline, hours.sort("hour"))

    @property
    def tweets(self) -> DataFrame:
        """Those with an emotion."""
        return self.table.frame

    def scan(self, *columns: str) -> Scan:
        """Go over the tweets' emotions and some more columns. `keys` lists their entities' keys."""
        return _scan(self.table, *columns)

    def scan_entities(self, *columns: str) -> Scan:
        """As `scan`, for those who count only `first_uses`, which spares a copy of each batch."""
        return self.table.scan("emotion", *columns)

    def scan_followed(self, keys: Sequence[str], *columns: str) -> Scan:
        """As `scan_entities`, with `followed`: the places of a tweet's keys among these."""
        rows = self.scan_entities("keys", *columns)
        schema = StructType(list(rows.schema)).add("followed", ArrayType(IntegerType()))
        return rows.mapped(partial(find_followed, keys=keys), schema)


def _scan(table: ScannedTable, *columns: str) -> Scan:
    rows = table.scan("emotion", *columns)
    return rows.then(with_emotions, rows.schema)


def _narrowed(tweets: DataFrame, group_by: str | None) -> DataFrame:
    if "wording" not in tweets.columns and "text" in tweets.columns:
        tweets = with_computed(tweets, add_wordings, wording=LongType())
    found = tweets.columns
    own_number = "shiftrightunsigned(xxhash64(monotonically_increasing_id()), 1)"
    return tweets.where("emotion is not null").select(
        "emotion",
        "entities",
        F.expr("entities.key as keys"),
        F.expr(f"{'wording' if 'wording' in found else own_number} as wording"),
        *(
            F.expr(f"{kind}({name if name in found else 'null'}) as {name}")
            for name, kind in _OPTIONAL.items()
        ),
        (quoted(group_by) if group_by else F.lit(None)).cast("string").alias("group"),
    )
