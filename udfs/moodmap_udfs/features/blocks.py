"""A matrix of hashed features, kept in factors so that a word's features are summed once."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
from scipy import sparse

from moodmap_udfs.hashing import SLOTS, slots_of
from moodmap_udfs.kernels.sequences import add_rows
from moodmap_udfs.text.padded_ngrams import hashed_ngrams
from moodmap_udfs.text.tokens import Tokens

# A recipe's `[features]`, with the content of its lexicons in place of their paths.
FeatureSet = Mapping[str, Any]


@dataclass(frozen=True)
class Block:
    """Features of one kind: row `n` holds `slots[offsets[n] : offsets[n + 1]]`."""

    slots: np.ndarray
    offsets: np.ndarray
    values: np.ndarray | None = None  # all ones unless given
    by_word: bool = False  # whether a row is one of the batch's words, and not a tweet

    @staticmethod
    def dense(slots: np.ndarray, values: np.ndarray, *, by_word: bool = False) -> "Block":
        """`values` has a row a tweet or a word, and a column for each of `slots`."""
        offsets = np.arange(len(values) + 1) * len(slots)
        return Block(
            np.tile(slots, len(values)), offsets, values.astype(np.float32).ravel(), by_word
        )

    @staticmethod
    def of_words(slots: np.ndarray, offsets: np.ndarray) -> "Block":
        """Together a word's features weigh as much as one, however many it has."""
        counts = np.diff(offsets)
        weights = 1 / np.sqrt(np.maximum(counts, 1), dtype=np.float32)
        return Block(slots, offsets, np.repeat(weights, counts), by_word=True)

    def add_to(self, sums: np.ndarray, table: np.ndarray, rows: np.ndarray | None = None) -> None:
        """Add `matrix(rows) @ table` to `sums`."""
        chosen = self.slots if rows is None else rows.take(self.slots)
        values = np.empty(0, np.float32) if self.values is None else self.values
        fits_sums = len(self.offsets) == len(sums) + 1 and sums.shape[1] <= table.shape[1]
        is_whole = self.offsets[-1] <= len(chosen) and len(values) in (0, len(chosen))
        if not (fits_sums and is_whole and chosen.max(initial=-1) < len(table)):
            # The kernel would not notice.
            raise ValueError("Some features do not fit their weights. Is the model whole?")
        add_rows(sums, table, chosen, self.offsets, values)

    def matrix(self, columns: np.ndarray | None, width: int) -> sparse.csr_array:
        values = np.ones(len(self.slots), np.float32) if self.values is None else self.values
        indices = self.slots.astype(np.int32) if columns is None else columns.take(self.slots)
        offsets = self.offsets.astype(np.int32, copy=False)
        return sparse.csr_array((values, indices, offsets), (len(offsets) - 1, width))


@dataclass(frozen=True)
class Features:
    tokens: Tokens
    blocks: list[Block]

    def matrix(self, row_of_slot: np.ndarray | None = None, width: int = SLOTS) -> sparse.csr_array:
        """A row a tweet, and a column a slot, or else its number in `row_of_slot`."""
        total = sparse.csr_array((len(self.tokens), width), dtype=np.float32)
        for block in self.blocks:
            part = block.matrix(row_of_slot, width)
            part = self._occurrences() @ part if block.by_word else part.copy()
            part.sum_duplicates()
            total += part
        total.data *= np.repeat(length_scale(self.tokens), np.diff(total.indptr))
        return total

    def dot(self, row_of_slot: np.ndarray, weights: np.ndarray) -> np.ndarray:
        """Equal `matrix() @ weights[row_of_slot]`, without building either."""
        tokens = self.tokens
        by_word = np.zeros((len(tokens.vocabulary), weights.shape[1]), np.float32)
        total = np.zeros((len(tokens), weights.shape[1]), np.float32)
        for block in self.blocks:
            block.add_to(by_word if block.by_word else total, weights, row_of_slot)
        Block(tokens.ids, tokens.offsets).add_to(total, by_word)
        total *= length_scale(self.tokens)[:, None]
        return total

    def _occurrences(self) -> sparse.csr_array:
        return Block(self.tokens.ids, self.tokens.offsets).matrix(None, len(self.tokens.vocabulary))


def ngram_blocks(tokens: Tokens, sizes: Iterable[int], *, by_word: bool = True) -> Iterator[Block]:
    """`by_word` is for tokens that have the batch's own words, or a new name for each."""
    hashes = tokens.vocabulary.hashes
    for size in sizes:
        if size == 1 and by_word:
            yield Block(slots_of(hashes), np.arange(len(hashes) + 1), by_word=True)
        else:
            yield Block(slots_of(hashed_ngrams(tokens, size)), tokens.offsets)


def row_table(slots: np.ndarray) -> np.ndarray:
    """Number the known slots from 1. Every other slot gets row 0, which weighs nothing."""
    rows = np.zeros(SLOTS, np.int32)
    rows[slots] = np.arange(1, len(slots) + 1)
    return rows


def weight_rows(weights: np.ndarray, scales: np.ndarray | float = 1) -> np.ndarray:
    """Scale some rows of weights, and put a row of zeros first, as `row_table` needs."""
    rows = aligned_rows(len(weights) + 1, weights.shape[1])
    rows[0] = 0
    np.multiply(weights, np.float32(scales), out=rows[1:])
    return rows


def aligned_rows(count: int, width: int) -> np.ndarray:
    """Arrow aligns memory to cache lines, and numpy does not: a row would straddle two."""
    return np.frombuffer(pa.allocate_buffer(count * width * 4), np.float32).reshape(count, width)


def length_scale(tokens: Tokens) -> np.ndarray:
    """Give long and short tweets vectors of about the same length."""
    return 1 / np.sqrt(np.maximum(tokens.lengths, 1), dtype=np.float32)
