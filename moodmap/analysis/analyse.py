"""The whole analysis, as tables small enough for the driver."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial

import polars as pl
from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from moodmap.analysis import keywords_and_examples
from moodmap.analysis.corpus import AUTHOR, Corpus
from moodmap.analysis.counts import (
    counts_of,
    group_counts,
    rows_of,
    top_entities,
)
from moodmap.analysis.periods import Periods
from moodmap.analysis.timelines import Timeline
from moodmap.analysis.top_by_segment import commonest_entities
from moodmap.entities.alias_files import AliasSource, read_corrections
from moodmap.options import ReportOptions
from moodmap.spark.columns import with_text_in
from moodmap.spark.internals import persist
from moodmap.spark.scan import Scan
from moodmap.spark.table import ScannedTable
from moodmap.time_options import zone_of
from moodmap_udfs.analysis.measures import Baseline
from moodmap_udfs.analysis.segments import by_group
from moodmap_udfs.analysis.small_tables import by_distinctiveness, uses_by_feeling
from moodmap_udfs.emotions import FEELINGS

TOP_ENTITIES = 100  # of each emotion, by count and by distinctiveness
MOST_GROUPS = 30
_PROFILED = 250  # by count and by distinctiveness, shared between the emotions
_ENTITIES_A_GROUP = 5

# Stored as folders of Parquet: the large ones by `keep`, and the small ones from the `Analysis`.
LARGE_TABLES = ("entity_counts", "groups")
SMALL_TABLES = ("timeline", "entity_timeline", "spikes", "words", "examples", "group_entities")

Keep = Callable[[Scan, str], ScannedTable]


@dataclass(frozen=True)
class Analysis:
    """Each table is described in the manual's page on outputs. One that cannot be made is None."""

    corpus: Corpus
    periods: Periods | None
    top_entities: pl.DataFrame
    entities: pl.DataFrame  # every row of the entities that are profiled
    feelings: pl.DataFrame  # of those entities: `key`, `feeling` and `tweets`
    words: pl.DataFrame
    examples: pl.DataFrame | None
    timeline: pl.DataFrame | None
    entity_timeline: pl.DataFrame | None
    spikes: pl.DataFrame | None
    groups: pl.DataFrame | None  # of the largest
    group_entities: pl.DataFrame | None

    @property
    def baseline(self) -> Baseline:
        return self.corpus.baseline

    @property
    def merged_names(self) -> pl.DataFrame | None:
        return self.corpus.merges.names if self.corpus.merges else None


def analyse(
    tweets: DataFrame,
    *,
    group_by: str | None = None,
    timezone: str = "UTC",
    text_column: str | None = None,
    aliases: AliasSource = None,
    merge: bool = True,
) -> Analysis:
    """Analyse annotated tweets as `moodmap report` does, and return its tables."""
    options = ReportOptions(group_by=group_by)
    texts = with_text_in(tweets, text_column) if text_column else tweets
    corpus = Corpus.of(texts, None, group_by, corrections=read_corrections(aliases), merge=merge)
    return analysis_of(
        corpus, options, timezone, lambda rows, _: ScannedTable(persist(rows.result()))
    )


def analysis_of(corpus: Corpus, options: ReportOptions, timezone: str, keep: Keep) -> Analysis:
    """`keep` stores a table that may be large, under its name, and reads it back."""
    zone = zone_of(timezone)

    def over_time() -> tuple[Timeline | None, pl.DataFrame | None]:
        periods = Periods.of(corpus, zone)
        timeline = Timeline.of(corpus, periods) if periods else None
        return timeline, timeline.entities_in_spikes() if timeline else None

    # Each query leaves cores idle while it is planned and collected.
    with ThreadPoolExecutor() as pool:
        timing = pool.submit(over_time)
        grouping = pool.submit(_groups, corpus, keep) if options.group_by else None
        counts = keep(counts_of(corpus), "entity_counts")
        top = top_entities(counts, TOP_ENTITIES)
        timeline, in_spikes = timing.result()
        groups, in_groups = grouping.result() if grouping else (None, None)

    leading = _leading(top, _PROFILED // max(len(corpus.baseline.emotions), 1))
    leading += [] if in_groups is None else in_groups["key"].to_list()
    candidates = [] if in_spikes is None else in_spikes["key"].drop_nulls().to_list()
    entities = rows_of(counts, "key", [*leading, *candidates])
    spikes = timeline.spike_table(in_spikes, entities) if timeline else None
    if spikes is not None:
        leading += [each["key"] for behind in spikes["entities"].to_list() for each in behind]
    entities = entities.filter(pl.col("key").is_in(leading))
    texts, feelings, entity_timeline = _follow(corpus, timeline, entities)
    return Analysis(
        corpus,
        timeline.periods if timeline else None,
        top,
        entities,
        feelings,
        keywords_and_examples.telling_words(texts),
        None if options.no_examples else keywords_and_examples.examples(texts),
        timeline.table() if timeline else None,
        entity_timeline,
        spikes,
        groups,
        in_groups,
    )


def _follow(
    corpus: Corpus, timeline: Timeline | None, entities: pl.DataFrame
) -> tuple[pl.DataFrame, pl.DataFrame, pl.DataFrame | None]:
    """Sample the texts of some entities, and count them by feeling and by period, in one pass."""
    keys = entities["key"].unique(maintain_order=True).to_list()
    emotions = corpus.baseline.emotions
    summaries = [keywords_and_examples.text_summary(entities, keys, emotions)]
    summaries += [uses_by_feeling(emotions), *([timeline.entity_summary()] if timeline else [])]
    rows = corpus.scan_followed(
        keys, "wording", "created_at", "text", "confidence", "feeling", *AUTHOR
    )
    texts, feelings, *counts = rows.summarise(*summaries)
    feelings = feelings.sort("key", "feeling").with_columns(
        pl.lit(pl.Series("key", keys, pl.String)).gather("key"),
        pl.lit(pl.Series("feeling", list(FEELINGS))).gather("feeling"),
    )
    by_period = timeline.entity_table(keys, *counts) if timeline else None
    return keywords_and_examples.few_by_each_author(texts), feelings, by_period


def _leading(top: pl.DataFrame, most: int) -> list[str]:
    orders = (top, by_distinctiveness(top))
    firsts = (each.group_by("emotion", maintain_order=True).head(max(most, 10)) for each in orders)
    return [key for rows in firsts for key in rows["key"]]


def _groups(corpus: Corpus, keep: Keep) -> tuple[pl.DataFrame, pl.DataFrame]:
    counts = keep(group_counts(corpus), "groups")
    sizes = counts.frame.groupBy("group").agg(F.sum("tweets").alias("size"))
    largest = [row.group for row in sizes.orderBy(F.desc("size"), "group").head(MOST_GROUPS)]
    found = commonest_entities(
        corpus, "group", partial(by_group, groups=largest), _ENTITIES_A_GROUP
    )
    names = pl.Series("group", largest, pl.String).gather(found["segment"])
    in_groups = found.select(names, "key", "tweets", "texts").drop_nulls("key")
    groups = rows_of(counts, "group", largest)
    by_size = groups.sort(-pl.sum("tweets").over("group"), "group", "emotion")
    return by_size, in_groups.sort("group", maintain_order=True)
