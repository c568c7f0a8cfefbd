"""Hashes of words and n-grams. Stored models depend on them.

The libraries' own hashes are either slow from Python or free to change between versions.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
import polars as pl
import pyarrow as pa

from moodmap_udfs.kernels.hashes import (
    ABSENT,
    BASE,
    MIXER,
    find_hashes,
    hash_byte_runs,
    hash_strings,
    index_hashes,
)

SLOT_BITS = 22
SLOTS = 1 << SLOT_BITS

Strings: TypeAlias = pl.Series | pa.Array | Iterable[str]


@dataclass(frozen=True)
class HashIndex:
    """Finds hashes among some that are known."""

    keys: np.ndarray
    cells: np.ndarray

    @staticmethod
    def of(keys: np.ndarray) -> "HashIndex":
        return HashIndex(keys, index_hashes(keys))

    def find(self, hashes: np.ndarray) -> np.ndarray:
        """Give each one's place among the keys, or -1."""
        return find_hashes(hashes, self.cells, self.keys)

    def has(self, hashes: np.ndarray) -> np.ndarray:
        return self.find(hashes) != ABSENT


def hash_words(words: Strings) -> np.ndarray:
    """Hash each word's UTF-8 bytes."""
    return hash_strings(*octets_of(words))


def hash_word(word: str) -> np.uint64:
    return hash_words([word])[0]


def hash_pairs(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Hash pairs of hashes, in order."""
    pairs = first * BASE
    pairs += second
    return pairs


def hash_character_grams(words: Strings, size: int) -> tuple[np.ndarray, np.ndarray]:
    """Hash each run of `size` bytes (8 at most) in `<word>`, and give each word's offsets."""
    return hash_byte_runs(*octets_of(words), size)


def slots_of(hashes: np.ndarray) -> np.ndarray:
    """Reduce hashes to feature numbers below SLOTS."""
    return (hashes >> np.uint64(64 - SLOT_BITS)).view(np.int64)


def buckets_of(keys: np.ndarray, buckets: int) -> np.ndarray:
    """Share 64-bit keys evenly between buckets, in the same way on every node."""
    hashes = keys.astype(np.uint64)
    return ((hashes ^ hashes >> np.uint64(32)) * MIXER >> np.uint64(32)) % np.uint64(buckets)


def octets_of(strings: Strings) -> tuple[np.ndarray, np.ndarray]:
    """Give Arrow's own bytes, and the bounds of each string in them. A null is an empty string."""
    if isinstance(strings, pl.Series):
        strings = strings.to_arrow()
    elif not isinstance(strings, pa.Array):
        strings = pa.array(strings, pa.large_string())
    if strings.type != pa.large_string():
        strings = strings.cast(pa.large_string())
    if strings.null_count:
        strings = strings.fill_null("")
    _, bound_buffer, data = strings.buffers()
    bounds = np.frombuffer(bound_buffer, np.int64)[strings.offset :][: len(strings) + 1]
    return np.frombuffer(data or b"", np.uint8)[bounds[0] : bounds[-1]], bounds - bounds[0]
