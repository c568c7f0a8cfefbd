"""Make tweets into a network's batches. Each showing of a tweet is masked and cased afresh."""

import re
from dataclasses import dataclass

import numpy as np
import polars as pl

from corpora import Corpora
from moodmap.neural.fine_tuning import batches_of_like_length
from moodmap_udfs.entities.bio_labels import OUTSIDE, TAGS
from moodmap_udfs.text.masks import MENTIONED, NAME, UNMASKED, Masks
from moodmap_udfs.text.word_pieces import PieceCutter, Window, as_inputs
from moodmap_udfs.text.words import LETTERS, Words

ANY_TAG = (1 << len(TAGS)) - 1
NO_WORD = -1
_LOWERED = 0.1  # of the tweets


@dataclass(frozen=True)
class Batch:
    """A row a window. `tweets` and `words` are positions among those of all the lessons."""

    inputs: dict[str, np.ndarray]
    tweets: np.ndarray
    words: np.ndarray


@dataclass(frozen=True)
class Batcher:
    """A `DataLoader` takes it for a data set whose keys are some tweets and a seed."""

    corpora: Corpora
    cutter: PieceCutter
    masks: Masks
    size: int

    def __getitem__(self, key: tuple[pl.DataFrame, int]) -> list[Batch]:
        """Besides a corpus's columns, the tweets have `row`, `first_word` and `words`."""
        tweets, random = key[0], np.random.default_rng(key[1])
        seen = self.corpora.read(self._with_some_lowered(tweets, random))
        words = seen.whole_words
        masks = _varied(self.masks.of(words), tweets, words, random)
        windows = self.cutter.windows(words, masks, seen.is_in_label_tag)
        worded = [window for window in windows if window.words]
        rows = tweets["row"].to_numpy()
        shifts = tweets["first_word"].to_numpy() - words.norms.offsets[:-1]
        lengths = np.array([len(window.ids) for window in worded])
        return [
            _batch([worded[each] for each in chosen], rows, shifts)
            for chosen in batches_of_like_length(lengths, self.size, random)
        ]

    def _with_some_lowered(self, tweets: pl.DataFrame, random: np.random.Generator) -> pl.DataFrame:
        """A hashtag keeps its capitals, which say where its words are."""
        lowered = pl.Series(
            "text",
            [
                re.sub(r"(?<!\S)[^#\s]+", lambda word: word[0].lower(), text) if is_drawn else text
                for text, is_drawn in zip(
                    tweets["text"], random.random(len(tweets)) < _LOWERED, strict=True
                )
            ],
        )
        sizes = pl.Series(self.corpora.read(lowered.to_frame()).whole_words.norms.lengths)
        return tweets.with_columns(lowered.zip_with(sizes == tweets["words"], tweets["text"]))


def by_word(lists: pl.Series, lengths: np.ndarray, unknown: int) -> np.ndarray:
    values = np.full(lengths.sum(), unknown, np.int64)
    values[np.repeat(lists.is_not_null().to_numpy(), lengths)] = flattened(lists).to_numpy()
    return values


def flattened(lists: pl.Series) -> pl.Series:
    return lists.drop_nulls().explode().drop_nulls()


def _batch(windows: list[Window], rows: np.ndarray, shifts: np.ndarray) -> Batch:
    inputs = as_inputs(windows)
    words = np.full_like(inputs["firsts"], NO_WORD)
    for own, window in zip(words, windows, strict=True):
        own[: len(window.words)] = shifts[window.tweet] + window.words
    return Batch(inputs, rows[[window.tweet for window in windows]], words)


def _varied(
    masks: np.ndarray, tweets: pl.DataFrame, words: Words, random: np.random.Generator
) -> np.ndarray:
    """Mask other words than the lists would, so that the network does not lean on them."""
    lengths, is_letters = words.norms.lengths, words.kinds == LETTERS
    draws, lone_draws = np.repeat(random.random(len(lengths)), lengths), random.random(len(masks))
    is_tagged = (by_word(tweets["allowed"], lengths, ANY_TAG) >> OUTSIDE & 1) == 0
    is_target = by_word(tweets["towards"], lengths, -1) >= 0
    masks[(masks == NAME) & (draws > 0.9)] = UNMASKED
    masks[(masks == UNMASKED) & is_letters & (lone_draws < 0.01)] = NAME
    masks[is_letters & ((is_tagged & (draws < 0.15)) | (is_target & (draws < 0.45)))] = NAME
    masks[is_letters & is_target & (draws < 0.15)] = MENTIONED
    return masks
