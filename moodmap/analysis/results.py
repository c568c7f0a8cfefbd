"""The tables of the analysis, which are small enough for the driver."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import polars as pl
from pyspark.sql import DataFrame

from moodmap.analysis.corpus import Corpus
from moodmap.analysis.following import Follower
from moodmap.analysis.periods import Periods
from moodmap.analysis.themes.theme import Theme
from moodmap_udfs.analysis.followed import Subjects
from moodmap_udfs.analysis.measures import Baseline

Kind = Literal["theme", "group", "key"]  # of subject, by the column that names it


@dataclass(frozen=True)
class Profiles:
    """Each table has the number of a `subject`. One that cannot be made is None."""

    feelings: pl.DataFrame
    words: pl.DataFrame
    examples: pl.DataFrame | None
    timelines: pl.DataFrame | None
    themes: pl.DataFrame | None  # by emotion
    theme_counts: pl.DataFrame | None


@dataclass(frozen=True)
class Analysis:
    """The manual's page on the report describes each table. One that cannot be made is None."""

    follower: Follower
    top_entities: pl.DataFrame
    entities: pl.DataFrame  # every row of the entities that are followed
    other_entities: pl.DataFrame  # and of the next commonest
    has_every_entity: bool  # between those two tables
    groups: pl.DataFrame | None  # of the largest
    group_entities: pl.DataFrame | None
    theme_list: Sequence[Theme] | None
    profiles: Profiles
    timeline: pl.DataFrame | None
    spikes: pl.DataFrame | None

    @property
    def corpus(self) -> Corpus:
        return self.follower.corpus

    @property
    def subjects(self) -> Subjects:
        return self.follower.subjects

    @property
    def periods(self) -> Periods | None:
        return self.follower.periods

    @property
    def baseline(self) -> Baseline:
        return self.corpus.baseline

    @cached_property
    def names(self) -> dict[str, str]:
        """Of the entities that are followed, by their keys."""
        return dict(self.entities.select("key", "name").iter_rows())

    @property
    def merged_names(self) -> pl.DataFrame | None:
        return self.corpus.merges.names if self.corpus.merges else None

    @property
    def feelings(self) -> pl.DataFrame:
        return self._of_kind(self.profiles.feelings, "key")

    @property
    def words(self) -> pl.DataFrame:
        return self._of_kind(self.profiles.words, "key")

    @property
    def examples(self) -> pl.DataFrame | None:
        return self._of_kind_if_any(self.profiles.examples, "key")

    @property
    def entity_timeline(self) -> pl.DataFrame | None:
        return self._of_kind_if_any(self.profiles.timelines, "key")

    @property
    def themes(self) -> pl.DataFrame | None:
        if self.theme_list is None or (counts := self.theme_counts) is None:
            return None
        rows = [(number, name, list(own)) for number, (name, own) in enumerate(self.theme_list, 1)]
        schema = {"theme": pl.Int32(), "name": pl.String(), "phrases": pl.List(pl.String)}
        sizes = counts.group_by("theme").agg(pl.sum("tweets"))
        themes = pl.DataFrame(rows, schema, orient="row").join(sizes, on="theme", how="left")
        if (examples := self._of_kind_if_any(self.profiles.examples, "theme")) is not None:
            texts = examples.group_by("theme").agg(examples="text")
            themes = themes.join(texts, on="theme", how="left")
        return themes.with_columns(pl.col("tweets").fill_null(0)).sort("theme")

    @property
    def tweet_themes(self) -> DataFrame | None:
        """The only table that is as long as the corpus, and so one of Spark's."""
        rows = self.follower.with_themes(self.corpus.table.scan("emotion", "id", "text"))
        return None if self.theme_list is None else rows.select("id", "theme").result()

    @property
    def theme_counts(self) -> pl.DataFrame | None:
        return self._of_kind_if_any(self.profiles.theme_counts, "theme")

    @property
    def theme_timeline(self) -> pl.DataFrame | None:
        timelines = None if self.theme_list is None else self.profiles.timelines
        return self._of_kind_if_any(timelines, "theme")

    @property
    def entity_themes(self) -> pl.DataFrame | None:
        return self._of_kind_if_any(self.profiles.themes, "key")

    @property
    def group_themes(self) -> pl.DataFrame | None:
        return None if self.groups is None else self._of_kind_if_any(self.profiles.themes, "group")

    def _of_kind_if_any(self, table: pl.DataFrame | None, kind: Kind) -> pl.DataFrame | None:
        return None if table is None else self._of_kind(table, kind)

    def _of_kind(self, table: pl.DataFrame, kind: Kind) -> pl.DataFrame:
        """Keep the rows of one kind of subject, and name those."""
        subjects = self.subjects
        first, names = {
            "theme": (1, pl.int_range(1, subjects.first_group, dtype=pl.Int32, eager=True)),
            "group": (subjects.first_group, pl.Series(subjects.groups, dtype=pl.String)),
            "key": (subjects.first_entity, pl.Series(subjects.keys, dtype=pl.String)),
        }[kind]
        rows = table.filter(pl.col("subject").is_between(first, first + len(names) - 1))
        return rows.select(names.gather(rows["subject"] - first).alias(kind), pl.exclude("subject"))
