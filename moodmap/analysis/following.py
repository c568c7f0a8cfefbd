"""One pass over the tweets that gives each its theme, and follows the report's subjects."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
import polars as pl
from pyspark.sql.types import ArrayType, IntegerType

from moodmap.analysis.corpus import AUTHOR, Corpus
from moodmap.analysis.keywords_and_examples import (
    LEAST_TEXTS_A_PAIR,
    few_by_each_author,
    sample_size,
)
from moodmap.analysis.periods import Periods
from moodmap.spark.scan import Scan
from moodmap_udfs.analysis import followed
from moodmap_udfs.analysis.entity_counts import WORDINGS
from moodmap_udfs.analysis.followed import ENTITY_MARKS, MARKS, WHOLE, Subjects
from moodmap_udfs.analysis.themes import NO_THEME, ThemeFinder

LEADERS = 8  # the entities whose coming or going may change the mix of the whole
_TEXTS_AN_ENTITY, _TEXTS_OF_OTHERS = 2000, 10_000  # whose voices are counted by theme
_READ = ("keys", "own_emotions", "group", "wording", "created_at", "text", "confidence", *AUTHOR)


@dataclass(frozen=True)
class Trail:
    """Each table has the numbers of a `subject` and, but for `by_feeling`, of an `emotion`."""

    by_period: pl.DataFrame
    by_leader: pl.DataFrame  # and period. It has a tweet once, so its rows add up.
    by_theme: pl.DataFrame
    by_feeling: pl.DataFrame
    voices: pl.DataFrame  # a sample
    texts: pl.DataFrame  # a smaller one
    fractions: np.ndarray  # of each subject's texts that `voices` has


@dataclass(frozen=True)
class Follower:
    corpus: Corpus
    subjects: Subjects
    periods: Periods | None
    finder: ThemeFinder

    def marked(self, *columns: str) -> Scan:
        """Go over the tweets with their subjects, but with no `theme` yet."""
        mark = partial(self.subjects.mark, clock=self.periods.clock() if self.periods else None)
        kinds = dict.fromkeys(MARKS, IntegerType()) | dict.fromkeys(
            ENTITY_MARKS, ArrayType(IntegerType())
        )
        rows = self.corpus.scan_entities(*_READ, *columns).adding(mark, **kinds)
        return rows.adding(
            lambda batch: {"theme": pl.repeat(None, len(batch), eager=True)}, theme=IntegerType()
        )

    def with_themes(self, rows: Scan) -> Scan:
        return rows.adding(self.finder, theme=IntegerType())

    def follow(
        self, groups: pl.DataFrame | None, entities: pl.DataFrame, store: Callable[[Scan], Scan]
    ) -> Trail:
        """Take the counts of the groups and entities. `store` is shown each `id` and `theme`."""
        sizes, first_entity = self._sizes(groups, entities), self.subjects.first_entity
        is_entity = np.arange(len(sizes))[:, None] >= first_entity
        voices = np.where(is_entity, _TEXTS_AN_ENTITY, _TEXTS_OF_OTHERS) / sizes.sum(
            axis=1, keepdims=True
        )
        texts = np.where(is_entity, sample_size(sizes[first_entity:]), LEAST_TEXTS_A_PAIR) / sizes
        texts[WHOLE] = 0
        *tables, drawn = store(self.with_themes(self.marked("id", "feeling"))).summarise(
            followed.tweets_by_period(),
            followed.tweets_by_leader(first_entity + LEADERS),
            followed.tweets_by_theme(),
            followed.tweets_by_feeling(),
            followed.sampled_voices(
                np.broadcast_to(voices * bool(self.subjects.themes), sizes.shape)
            ),
            followed.sampled_examples(texts),
        )
        return Trail(*tables, few_by_each_author(drawn), voices.ravel().clip(max=1))  # type: ignore[call-arg, arg-type]

    def _sizes(self, groups: pl.DataFrame | None, entities: pl.DataFrame) -> np.ndarray:
        """Give the distinct texts of each subject and emotion. A sample tells the themes'."""
        subjects, posts = self.subjects, self.corpus.posts
        sizes = np.full((len(subjects), len(subjects.emotions)), 0.01)

        def places(column: pl.Series, choices: object) -> np.ndarray:
            return column.cast(pl.Enum(choices)).to_physical().to_numpy().astype(int)  # type: ignore[arg-type]

        if len(posts):
            themes, emotions = (
                self.finder.find(posts["text"].to_arrow()),
                places(posts["emotion"], subjects.emotions),
            )
            np.add.at(sizes, (themes[themes != NO_THEME], emotions[themes != NO_THEME]), 1)
            np.add.at(sizes[WHOLE], emotions, 1)
            sizes[: subjects.first_group] += 1  # what the sample lacks may still be there
            sizes[: subjects.first_group] *= WORDINGS / (posts["wording"][-1] + 1)
        for table, column, names, first in (
            (groups, "group", subjects.groups, subjects.first_group),
            (entities, "key", subjects.keys, subjects.first_entity),
        ):
            if table is not None:
                rows, emotions = (
                    places(table[column], names),
                    places(table["emotion"], subjects.emotions),
                )
                sizes[first + rows, emotions] = table["texts"]
        return sizes
