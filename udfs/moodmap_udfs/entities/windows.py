"""What the tagger's network reads of a batch. Training and tagging both build it here."""

from dataclasses import dataclass

import numpy as np
import polars as pl
from scipy import sparse

from moodmap_udfs.entities.words import (
    CASES,
    JOINER,
    LOWER,
    TITLE,
    UNCASED,
    UPPER,
    Words,
    count_by_tweet,
)
from moodmap_udfs.hashing import hash_character_grams, hash_pairs, hash_words, slots_of
from moodmap_udfs.text.tokens import Tokens

REACH = 2  # words on each side
WINDOW = np.arange(-REACH, REACH + 1)
SUBWORDS = 1 << 15

_STYLES, _TAG_PLACES = 5, 3
SHAPES = 1 + _STYLES * _TAG_PLACES * len(CASES)  # the first is the padding's


@dataclass(frozen=True)
class WindowBatch:
    """Tweets end to end, with REACH cells of padding around each, so no window spans two."""

    norms: Tokens
    cells: np.ndarray  # of each word
    ids: np.ndarray  # in each cell; padding is one past the last norm
    shapes: np.ndarray  # in each cell
    may_be_name: np.ndarray  # for each word

    @staticmethod
    def of(words: Words) -> "WindowBatch":
        return WindowBatch.of_parts(words.norms, words.cases, words.tag_places, words.kinds)

    @staticmethod
    def of_parts(
        norms: Tokens, cases: np.ndarray, tag_places: np.ndarray, kinds: np.ndarray
    ) -> "WindowBatch":
        cells = np.repeat(REACH * np.arange(1, len(norms) + 1), norms.lengths)
        cells += np.arange(len(cells))
        size = len(cells) + REACH * (len(norms) + 1)
        ids, shapes = np.full(size, len(norms.words)), np.zeros(size, np.int64)
        styles = np.repeat(_styles(norms, cases), norms.lengths)
        ids[cells] = norms.ids
        shapes[cells] = 1 + cases + len(CASES) * (tag_places + _TAG_PLACES * styles)
        return WindowBatch(norms, cells, ids, shapes, kinds <= JOINER)

    def pair_slots(self, hashes: np.ndarray, cells: np.ndarray) -> np.ndarray:
        """Hash the word in each cell with the one before it, and with the one after."""
        trio = np.append(hashes, np.uint64(1)).take(self.ids.take(cells[:, None] + [-1, 0, 1]))
        return slots_of(hash_pairs(trio[:, :2], trio[:, 1:]))

    def means(self) -> sparse.csr_array:
        """The matrix that averages vectors of norms over each tweet."""
        norms = self.norms
        weights = np.repeat(1 / np.maximum(norms.lengths, 1).astype(np.float32), norms.lengths)
        return sparse.csr_array((weights, norms.ids, norms.offsets), (len(norms), len(norms.words)))


def subwords(norms: pl.Series) -> sparse.csr_array:
    """A row a norm: its runs of three and of four bytes, and its suffix."""
    runs = [hash_character_grams(norms.str.head(24), size) for size in (3, 4)]
    suffixes = hash_words("suffix " + norms.str.tail(3)), np.arange(len(norms) + 1)
    total = sparse.csr_array((len(norms), SUBWORDS), dtype=np.float32)
    for hashes, offsets in (*runs, suffixes):
        counts = np.diff(offsets)
        weights = np.repeat(1 / np.sqrt(np.maximum(counts, 1), dtype=np.float32), counts)
        total += sparse.csr_array((weights, slots_of(hashes) % SUBWORDS, offsets), total.shape)
    return total


def _styles(norms: Tokens, cases: np.ndarray) -> np.ndarray:
    """Class tweets by their capitals, which mean little in a headline, a shout or a mumble."""
    cased, lower, title, upper = (
        count_by_tweet(marked, norms)
        for marked in (cases != UNCASED, cases == LOWER, cases == TITLE, cases == UPPER)
    )
    styles = np.digitize((cased - lower) / np.maximum(cased, 1), [1e-6, 0.3, 0.65])
    return np.where(upper > lower + title, _STYLES - 1, styles).astype(np.int8)
