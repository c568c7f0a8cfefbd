"""Annotated tweets as the analysis sees them, and what is usual among them."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial

import polars as pl
from pyspark.sql import DataFrame
from pyspark.sql import functions as F
from pyspark.sql.types import LongType

from moodmap.analysis.merging import Merges, find_merges
from moodmap.spark.arrow import with_computed
from moodmap.spark.columns import quoted, require_columns
from moodmap.spark.internals import persist
from moodmap.spark.scan import Scan
from moodmap.spark.table import ScannedTable, files_of
from moodmap_udfs.analysis.counted import ENTITY_LISTS, with_emotions
from moodmap_udfs.analysis.entity_counts import count_voices
from moodmap_udfs.analysis.measures import Baseline
from moodmap_udfs.analysis.renaming import Merger, apply_corrections
from moodmap_udfs.analysis.small_tables import (
    sampled_names,
    sampled_posts,
    sampled_texts,
    spans_by_hour,
)
from moodmap_udfs.entities.aliases import Aliases
from moodmap_udfs.entities.wordings import add_wordings
from moodmap_udfs.runtime.part_reader import IN_LIST

AUTHOR = ("author", "is_retweet")  # the columns that say who wrote a text
NAMES = ("keys", "spellings", "types", "names")  # the lists that say what an entity is called
_HAS_EMOTION = "emotion is not null"
_BASELINE_TEXTS, _MERGING_TEXTS = 100_000, 200_000
_THEME_TEXTS, _COPIES_A_TEXT = 20_000, 5  # with more copies than that, the sample is smaller
_OPTIONAL = {
    "id": "string",
    "author": "string",
    "is_retweet": "boolean",
    "created_at": "timestamp",
    "text": "string",
    "feeling": "string",
    "confidence": "float",
}


@dataclass(frozen=True)
class Corpus:
    """Its entities are read with the user's `corrections`, and then with the `merges`."""

    table: ScannedTable
    baseline: Baseline
    hours: pl.DataFrame  # the `first` and `last` second of each, and its `tweets`
    corrections: Aliases | None
    merges: Merges | None
    posts: pl.DataFrame  # a sample of distinct texts, for themes

    @staticmethod
    def of(
        tweets: DataFrame,
        totals: Mapping[str, int] | None = None,
        group_by: str | None = None,
        *,
        corrections: Aliases | None = None,
        merge: bool = True,
        for_themes: bool = False,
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
            totals = _count_emotions(table.frame.where(_HAS_EMOTION))
        elif "wording" in tweets.columns and dict(tweets.dtypes)[group_by or "text"] == "string":
            lists = {name: f"entities{IN_LIST}{field}" for name, field in ENTITY_LISTS.items()}
            table = ScannedTable(table.frame, files_of(tweets), lists | {"group": group_by or ""})

        size = max(sum(totals.values()), 1)
        summaries = [
            sampled_texts(_BASELINE_TEXTS / size),
            spans_by_hour(),
            sampled_names(merge * _MERGING_TEXTS / size),
            sampled_posts(for_themes * _THEME_TEXTS * _COPIES_A_TEXT / size, _THEME_TEXTS),
        ]
        rows = _corrected(table, corrections, "wording", "created_at", "text", *AUTHOR, *NAMES)
        texts, hours, names, posts = rows.then(with_emotions, rows.schema).summarise(*summaries)
        counts = count_voices(texts.with_columns(key=pl.lit(0, pl.UInt64), weight=1.0, side=0))
        voices = dict(counts.select("emotion", "voices").iter_rows())
        emotions = list(totals)
        baseline = Baseline(emotions, list(totals.values()), [voices.get(e, 0) for e in emotions])
        merges = find_merges(names) if merge else None
        return Corpus(table, baseline, hours.sort("hour"), corrections, merges, posts)

    @property
    def tweets(self) -> DataFrame:
        """Those with an emotion."""
        return self.table.frame.where(_HAS_EMOTION)

    def scan(self, *columns: str) -> Scan:
        """Go over the tweets' emotions and some more columns, which may be ENTITY_LISTS."""
        rows = self.scan_entities(*columns)
        return rows.then(with_emotions, rows.schema)

    def scan_entities(self, *columns: str) -> Scan:
        """As `scan`, for those who count only `Uses`, which spares a copy of each batch."""
        rows = _corrected(self.table, self.corrections, *columns)
        if "keys" in columns and self.merges and len(self.merges.table):
            return rows.mapped(Merger(self.merges.keys), rows.schema)
        return rows


def _corrected(table: ScannedTable, corrections: Aliases | None, *columns: str) -> Scan:
    if corrections is None or "keys" not in columns:
        return table.scan("emotion", *columns)
    rows = table.scan("emotion", *dict.fromkeys([*columns, *NAMES]))
    return rows.mapped(partial(apply_corrections, aliases=corrections), rows.schema)


def _count_emotions(tweets: DataFrame) -> dict[str, int]:
    """An emotion that only entities have is there with no tweets."""
    own = F.explode(F.array_append(F.array_compact("own_emotions"), F.lit(None).cast("string")))
    rows = tweets.select(own.alias("own"), "emotion").groupBy("own", "emotion").count().collect()
    totals = {row.own: 0 for row in rows if row.own}
    totals |= {row.emotion: row["count"] for row in rows if row.own is None}
    return dict(sorted(totals.items()))


def _narrowed(tweets: DataFrame, group_by: str | None) -> DataFrame:
    if "wording" not in tweets.columns and "text" in tweets.columns:
        tweets = with_computed(tweets, add_wordings, wording=LongType())
    found, fields = tweets.columns, tweets.schema["entities"].dataType.elementType.names  # type: ignore[attr-defined]
    own_number = "shiftrightunsigned(xxhash64(monotonically_increasing_id()), 1)"
    nulls = "transform(entities, entity -> null)"
    return tweets.select(
        "emotion",
        *(
            F.expr(f"entities.{field}" if field in fields else nulls)
            .cast("array<string>")
            .alias(name)
            for name, field in ENTITY_LISTS.items()
        ),
        F.expr(f"{'wording' if 'wording' in found else own_number} as wording"),
        *(
            F.expr(f"{kind}({name if name in found else 'null'}) as {name}")
            for name, kind in _OPTIONAL.items()
        ),
        (quoted(group_by) if group_by else F.lit(None)).cast("string").alias("group"),
    )
