"""Texts as tokens. A tweet is an array of ids, so each distinct word is looked at once."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl
import pyarrow as pa

from moodmap_udfs.hashing import Strings, octets_of
from moodmap_udfs.kernels.scanner import rewrite, scan
from moodmap_udfs.kernels.sequences import add_rows, find_marked, substitute
from moodmap_udfs.text.alphabet import alphabet
from moodmap_udfs.text.vocabulary import Vocabulary

Marks = np.ndarray | pl.Series  # a flag for each word


@dataclass(frozen=True)
class Tokens:
    """A batch of tokenised tweets: tweet `n` is `words[ids[offsets[n] : offsets[n + 1]]]`.

    `words` is short, but may hold a word twice, or one that no tweet uses.
    """

    vocabulary: Vocabulary
    ids: np.ndarray
    offsets: np.ndarray

    @staticmethod
    def of_lists(lists: pl.Series) -> "Tokens":
        """Take a list of tokens for each tweet."""
        array = lists.to_arrow()
        sizes = array.value_lengths().fill_null(0).to_numpy()
        return Tokens(*Vocabulary.of(array.flatten()).distinct(), offsets_of(sizes))

    def __len__(self) -> int:
        return len(self.offsets) - 1

    @property
    def words(self) -> pl.Series:
        return self.vocabulary.words

    @cached_property
    def lengths(self) -> np.ndarray:
        return np.diff(self.offsets)

    def where(self, is_wanted: Marks) -> np.ndarray:
        """Find the positions of the tokens whose word is marked in `is_wanted`."""
        return find_marked(self.ids, self._checked(is_wanted))

    def tweet_at(self, positions: np.ndarray) -> np.ndarray:
        return np.searchsorted(self.offsets, positions, side="right") - 1

    def uses(self) -> pl.DataFrame:
        """Count the `uses` of each `word`, commonest first."""
        counts = pl.DataFrame(
            {"word": self.words, "uses": np.bincount(self.ids, minlength=len(self.words))}
        )
        return counts.group_by("word").sum().sort("uses", "word", descending=True)

    def only(self, tweets: np.ndarray) -> "Tokens":
        """Take a few tweets out of the batch, with just the words that they use."""
        used, ids = np.unique(self.ids[self.positions_in(tweets)], return_inverse=True)
        return Tokens(self.vocabulary[used], ids, offsets_of(self.lengths[tweets]))

    def positions_in(self, tweets: np.ndarray) -> np.ndarray:
        return ranges(self.offsets[tweets], self.lengths[tweets])

    def having(self, is_wanted: Marks) -> np.ndarray:
        """Find the tweets that have a marked word."""
        return np.unique(self.tweet_at(self.where(is_wanted)))

    def sums(self, by_word: np.ndarray) -> np.ndarray:
        """Add up, for each tweet, the rows of its tokens' words."""
        return sum_runs(by_word, self.ids, self.offsets)

    def substituted(self, vocabulary: Vocabulary, ids: np.ndarray, bounds: np.ndarray) -> "Tokens":
        """Replace word `n` by the words `ids[bounds[n] : bounds[n + 1]]` of another vocabulary."""
        return Tokens(vocabulary, *substitute(self.ids, self.offsets, ids, bounds))

    def without(self, is_unwanted: Marks) -> "Tokens":
        """Remove the marked words from every tweet."""
        is_kept = ~self._checked(is_unwanted)
        return self.substituted(self.vocabulary, np.flatnonzero(is_kept), offsets_of(is_kept))

    def respelt(self, words: Strings) -> "Tokens":
        """Give each word a new spelling. Every word keeps its id."""
        return Tokens(Vocabulary.of(words), self.ids, self.offsets)

    def renamed(self, words: Strings) -> "Tokens":
        """Give each word a new spelling, and merge the words that then agree."""
        distinct, ids = Vocabulary.of(words).distinct()
        return Tokens(distinct, ids.take(self.ids), self.offsets)

    def expanded(self, is_replaced: Marks, parts: pl.Series) -> "Tokens":
        """Replace each marked word by its list in `parts`, which has one list a marked word."""
        is_replaced, lists = self._checked(is_replaced), Tokens.of_lists(parts)
        kept = self.vocabulary[np.flatnonzero(~is_replaced)]
        sizes = np.ones(len(is_replaced), np.int32)
        sizes[is_replaced] = lists.lengths
        is_part = np.repeat(is_replaced, sizes)
        ids = np.empty(len(is_part), np.int32)
        ids[~is_part], ids[is_part] = np.arange(len(kept)), len(kept) + lists.ids
        return self.substituted(kept + lists.vocabulary, ids, offsets_of(sizes))

    def to_lists(self) -> pl.Series:
        """List each tweet's tokens."""
        flat = self.vocabulary[self.ids].to_arrow()
        return pl.Series(pa.LargeListArray.from_arrays(self.offsets.astype(np.int64), flat))

    def _checked(self, marks: Marks) -> np.ndarray:
        if len(marks) != len(self.vocabulary):  # a kernel would not notice
            raise ValueError(f"There are {len(self.vocabulary)} words, but {len(marks)} marks.")
        return np.asarray(marks, bool)


@dataclass(frozen=True)
class RawTokens(Tokens):
    """Tokens as they were written. Each array has an entry for each token."""

    gaps: np.ndarray  # what comes before it: SPACE, GLUE or LINE_END
    starts: np.ndarray  # in the characters of its text, as that is stored
    ends: np.ndarray


def split(texts: Strings) -> RawTokens:
    """Split texts into tokens as they were written, but for links, escapes and fancy letters."""
    octets, bounds, ids, offsets, gaps, starts, ends = scan(*octets_of(texts), alphabet())
    return RawTokens(Vocabulary(octets, bounds), ids, offsets, gaps, starts, ends)


def normalise(written: Tokens) -> Tokens:
    """Give each token its norm: in lower case and one variant, or else USERID or URL."""
    norms, ids = written.vocabulary.norms
    return Tokens(norms, ids.take(written.ids), written.offsets)


def tokenise(texts: Strings) -> Tokens:
    return normalise(split(texts))


def unescape(texts: Strings, *, link: str | None = None) -> pl.Series:
    """Decode HTML escapes and, if a `link` is given, put it in the place of each."""
    mark = np.frombuffer((link or "").encode(), np.uint8)
    return Vocabulary(*rewrite(*octets_of(texts), alphabet(), link is not None, mark)).words


def offsets_of(sizes: np.ndarray) -> np.ndarray:
    """Give the bounds of some lists laid end to end."""
    offsets = np.zeros(len(sizes) + 1, np.int32)
    np.cumsum(sizes, dtype=np.int32, out=offsets[1:])
    return offsets


def sum_runs(table: np.ndarray, rows: np.ndarray, offsets: np.ndarray) -> np.ndarray:
    """Add up each run `table[rows[offsets[n] : offsets[n + 1]]]`. The rows must be in the table."""
    sums = np.zeros((len(offsets) - 1, table.shape[1]), np.float32)
    add_rows(sums, table, rows, offsets, np.empty(0, np.float32))
    return sums


def places_in_lists(sizes: np.ndarray) -> np.ndarray:
    """Count from 0 within each of some lists laid end to end."""
    offsets = offsets_of(sizes)
    return np.arange(offsets[-1]) - np.repeat(offsets[:-1], sizes)


def ranges(starts: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """Lay runs of consecutive numbers end to end."""
    return np.repeat(starts, sizes) + places_in_lists(sizes)
