"""The whole analysis. Each pass over the tweets asks what the one before it has made possible."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import polars as pl
from pyspark.sql import DataFrame

from moodmap.analysis.corpus import Corpus
from moodmap.analysis.counts import counts_of, group_counts, rows_of, top_entities
from moodmap.analysis.following import Follower, Trail
from moodmap.analysis.groups import commonest_entities, largest_groups
from moodmap.analysis.keywords_and_examples import examples, telling_words
from moodmap.analysis.periods import Periods
from moodmap.analysis.results import Analysis, Profiles
from moodmap.analysis.spike_contents import spike_table
from moodmap.analysis.themes.crossing import cross_themes, measure_themes
from moodmap.analysis.themes.files import ThemeSource, read_themes
from moodmap.analysis.themes.learning import learn_themes
from moodmap.analysis.themes.theme import Theme, finder_of
from moodmap.analysis.timelines import Timeline
from moodmap.entities.alias_files import AliasSource, read_corrections
from moodmap.options import Period, ReportOptions
from moodmap.spark.columns import with_text_in
from moodmap.spark.internals import persist
from moodmap.spark.scan import Scan
from moodmap.spark.table import ScannedTable
from moodmap.time_options import zone_of
from moodmap_udfs.analysis.followed import Subjects
from moodmap_udfs.analysis.small_tables import top_counts
from moodmap_udfs.emotions import FEELINGS

TOP_ENTITIES = 100  # of each emotion, by count and by distinctiveness
_FOLLOWED = 250  # by count and by distinctiveness, shared between the emotions
_SEARCHABLE = 20_000  # likewise

# Stored as folders of Parquet: the large ones by a `Store`, and the small ones from the `Analysis`.
LARGE_TABLES = ("entity_counts", "groups", "tweet_themes")
SMALL_TABLES = (
    *("timeline", "entity_timeline", "spikes", "words", "examples", "group_entities"),
    *("themes", "theme_counts", "theme_timeline", "entity_themes", "group_themes"),
)


@dataclass(frozen=True)
class Store:
    """Where the large tables go. By default they stay in Spark's memory."""

    keep: Callable[[Scan, str], ScannedTable] = lambda rows, _: ScannedTable(persist(rows.result()))
    keep_themes: Callable[[Scan], Scan] = lambda rows: rows  # as the tweets go by


def analyse(
    tweets: DataFrame,
    *,
    group_by: str | None = None,
    timezone: str = "UTC",
    period: Period | None = None,
    text_column: str | None = None,
    aliases: AliasSource = None,
    merge: bool = True,
    themes: ThemeSource | bool = True,
) -> Analysis:
    """Analyse annotated tweets as `moodmap report` does, and return its tables.

    `themes` are learnt unless they are False, a file, or a dict from each name to its phrases.
    """
    options = ReportOptions(group_by=group_by, period=period, no_themes=themes is False)
    own = None if isinstance(themes, bool) else read_themes(themes)
    texts = with_text_in(tweets, text_column) if text_column else tweets
    corpus = Corpus.of(
        texts,
        None,
        group_by,
        corrections=read_corrections(aliases),
        merge=merge,
        for_themes=not options.no_themes,
    )
    return analysis_of(corpus, options, timezone, own, Store())


def analysis_of(
    corpus: Corpus,
    options: ReportOptions,
    timezone: str,
    themes: Sequence[Theme] | None,
    store: Store,
) -> Analysis:
    emotions = corpus.baseline.emotions
    periods = Periods.of(corpus, zone_of(timezone), options.period)
    searchable = max(_SEARCHABLE // max(len(emotions), 1), TOP_ENTITIES)
    # Each query leaves cores idle while it is planned and collected.
    with ThreadPoolExecutor() as pool:
        learning = pool.submit(lambda: themes or learn_themes(corpus.posts))
        grouping = pool.submit(_groups, corpus, store) if options.group_by else None
        counts = store.keep(counts_of(corpus), "entity_counts")
        common = top_entities(counts, searchable)
        groups, in_groups = grouping.result() if grouping else (None, None)
        themes = learning.result()

    leading = _firsts(common, max(_FOLLOWED // max(len(emotions), 1), 10))["key"]
    leading = leading if in_groups is None else leading.append(in_groups["key"])
    known = rows_of(counts, "key", pl.concat([common["key"], leading]).unique().to_list())
    known = known.sort(-pl.sum("tweets").over("key"), "key", "emotion")
    is_leading = pl.col("key").is_in(leading.implode())
    entities = known.filter(is_leading)
    subjects = Subjects(
        emotions,
        [theme.name for theme in themes],
        [] if groups is None else groups["group"].unique(maintain_order=True).to_list(),
        entities["key"].unique(maintain_order=True).to_list(),
    )
    follower = Follower(corpus, subjects, periods, finder_of(themes))
    trail = follower.follow(groups, entities, store.keep_themes)
    timeline = Timeline(subjects, periods, trail) if periods else None
    with ThreadPoolExecutor() as pool:
        describing = pool.submit(_profiles, follower, trail, timeline, options)
        spikes = _spikes(follower, timeline, entities, groups, in_groups) if timeline else None
    if spikes is not None and options.no_examples:
        spikes = spikes.drop("examples")
    return Analysis(
        follower,
        _firsts(common, TOP_ENTITIES),
        entities,
        known.filter(~is_leading),
        (common["emotion"].unique_counts() < searchable).all(),
        groups,
        in_groups,
        None if options.no_themes else themes,
        describing.result(),
        timeline.table() if timeline else None,
        spikes,
    )


def _firsts(counts: pl.DataFrame, most: int) -> pl.DataFrame:
    return top_counts(most).merge(counts).sort("emotion", -pl.col("tweets"), "key")


def _groups(corpus: Corpus, store: Store) -> tuple[pl.DataFrame, pl.DataFrame]:
    groups = largest_groups(store.keep(group_counts(corpus), "groups"))
    return groups, commonest_entities(corpus, groups["group"].unique().to_list())


def _spikes(
    follower: Follower,
    timeline: Timeline,
    entities: pl.DataFrame,
    groups: pl.DataFrame | None,
    in_groups: pl.DataFrame | None,
) -> pl.DataFrame:
    shares = {}
    if groups is not None and in_groups is not None:
        sizes = dict(groups.group_by("group").agg(pl.sum("tweets")).iter_rows())
        shares = {(group, key): tweets / sizes[group] for group, key, tweets, _ in in_groups.rows()}
    return spike_table(follower, timeline, dict(entities.select("key", "name").rows()), shares)


def _profiles(
    follower: Follower, trail: Trail, timeline: Timeline | None, options: ReportOptions
) -> Profiles:
    subjects = follower.subjects

    def named(table: pl.DataFrame) -> pl.DataFrame:
        emotions = pl.Series("emotion", subjects.emotions, pl.String)
        return table.with_columns(emotions.gather(table["emotion"]))

    of_entities = trail.texts.filter(pl.col("subject") >= subjects.first_entity)
    keys = pl.Series("key", subjects.keys, pl.String).gather(
        of_entities["subject"] - subjects.first_entity
    )
    feelings = trail.by_feeling.sort("subject", "feeling")
    has_themes = not options.no_themes
    return Profiles(
        feelings.with_columns(pl.Series("feeling", list(FEELINGS)).gather(feelings["feeling"])),
        named(telling_words(of_entities.with_columns(keys))),
        None if options.no_examples else named(examples(trail.texts)),
        named(timeline.of_subjects()) if timeline else None,
        named(cross_themes(trail)) if has_themes else None,
        named(measure_themes(trail, subjects, follower.corpus.baseline)) if has_themes else None,
    )
