"""The public corpora that the bundled models learn from, and are measured on."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import polars as pl

from corpora import emotions, spans
from corpora.shape import TRAIN, shaped
from moodmap.ml.labelling.hashtag_dictionary import read_hashtags
from moodmap_udfs.text.model_input import ModelInput
from moodmap_udfs.text.tokens import split

# It learnt from a teacher of its own, and no build changes it.
RELEASED_TAGGER = str(Path(__file__).parents[2] / "tests/stored/released-0.2/tagger")

_READERS = (
    *(emotions.semeval, emotions.umsab, emotions.tweeteval, emotions.crowdflower),
    *(emotions.goemotions, emotions.emoevent, emotions.hashtagged, emotions.query_tagged),
    *(emotions.cued, emotions.sarcastic, emotions.unlabelled, emotions.foreign),
    *(spans.conll, spans.pictured_entities, spans.xlime, spans.targeted),
)


def distinct(tweets: pl.DataFrame) -> pl.DataFrame:
    return tweets.unique("dedup_key", keep="first", maintain_order=True)


@dataclass(frozen=True)
class Corpora:
    """A corpus is named as the function that reads it is. `shape.py` describes its columns."""

    folder: Path

    @cached_property
    def label_tags(self) -> dict[str, str]:
        """Every tag that gives a label, to be removed from every text."""
        return read_hashtags().label_of | emotions.scoring_tags(self.folder)

    def read(self, tweets: pl.DataFrame) -> ModelInput:
        return ModelInput(split(tweets["text"].to_arrow()), self.label_tags)

    def train(self, name: str) -> pl.DataFrame:
        """Give each distinct tweet that may be learnt from, in a seeded order."""
        return distinct(self.unseen(self._all[name].filter(split=TRAIN)))

    def held_out(self, name: str, part: str) -> pl.DataFrame:
        return self._all[name].filter(split=part)

    def unseen(self, tweets: pl.DataFrame) -> pl.DataFrame:
        """Leave out every tweet that any corpus holds out, and its copies."""
        return tweets.filter(~pl.col("prefix_group").is_in(self._held_out_groups.implode()))

    @cached_property
    def _all(self) -> dict[str, pl.DataFrame]:
        return {read.__name__: shaped(read(self.folder), read.__name__) for read in _READERS}

    @cached_property
    def _held_out_groups(self) -> pl.Series:
        held_out = (tweets.filter(pl.col("split") != TRAIN) for tweets in self._all.values())
        return pl.concat(held_out)["prefix_group"]
