"""One pass over the tweets that gives each its theme, and follows the report's subjects."""

from collections.abc import Callable, Sequence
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
from moodmap_udfs.analysis.theme_finder import ThemeFinder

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
        numbers = dict.fromkeys(MARKS, IntegerType())
        lists = dict.fromkeys(ENTITY_MARKS, ArrayType(IntegerType()))
        return self.corpus.scan_entities(*_READ, *columns).adding(mark, **numbers, **lists)

    def with_themes(self, rows: Scan) -> Scan:
        return rows.adding(self.finder, theme=IntegerType())

    def follow(
        self, groups: pl.DataFrame | None, entities: pl.DataFrame, store: Callable[[Scan], Scan]
    ) -> Trail:
        """Take the counts of the groups and entities. `store` is shown each `id` and `theme`."""
        subjects, first_entity = self.subjects, self.subjects.first_entity
        of_groups = _texts_in(groups, "group", subjects.groups, subjects.emotions)
        of_entities = _texts_in(entities, "key", subjects.keys, subjects.emotions)
        sizes = np.vstack([self._estimate_texts(), of_groups, of_entities]).clip(0.01)
        is_entity = np.arange(len(sizes)) >= first_entity
        voices = np.where(is_entity, _TEXTS_AN_ENTITY, _TEXTS_OF_OTHERS) / sizes.sum(axis=1)
        texts = np.where(is_entity, sample_size(of_entities), LEAST_TEXTS_A_PAIR)[:, None] / sizes
        texts[WHOLE] = 0
        rows = store(self.with_themes(self.marked("id", "feeling")))
        by_period, by_leader, by_theme, by_feeling, of_voices, of_texts = rows.summarise(
            followed.tweets_by_period(),
            followed.tweets_by_leader(first_entity + LEADERS),
            followed.tweets_by_theme(),
            followed.tweets_by_feeling(),
            followed.sampled_voices(voices[:, None] * np.full(sizes.shape, bool(subjects.themes))),
            followed.sampled_examples(texts),
        )
        samples = of_voices, few_by_each_author(of_texts), voices.clip(max=1)
        return Trail(by_period, by_leader, by_theme, by_feeling, *samples)

    def _estimate_texts(self) -> np.ndarray:
        """Give the distinct texts of the whole and of each theme, by emotion, from the sample."""
        posts, emotions = self.corpus.posts, self.subjects.emotions
        sizes = np.ones((self.subjects.first_group, len(emotions)))  # for what the sample lacks
        if posts.is_empty():
            return sizes
        themes = self.finder.find(posts["text"].to_arrow())
        np.add.at(sizes, (themes, _places(posts["emotion"], emotions)), 1)
        sizes[WHOLE] = sizes.sum(axis=0)  # so far it had the texts without a theme
        return sizes * WORDINGS / (posts["wording"][-1] + 1)


def _texts_in(
    counts: pl.DataFrame | None, column: str, names: Sequence[str], emotions: Sequence[str]
) -> np.ndarray:
    sizes = np.zeros((len(names), len(emotions)))
    if counts is not None:
        sizes[_places(counts[column], names), _places(counts["emotion"], emotions)] = counts[
            "texts"
        ]
    return sizes


def _places(values: pl.Series, choices: Sequence[str]) -> np.ndarray:
    return values.cast(pl.Enum(choices)).to_physical().to_numpy()
