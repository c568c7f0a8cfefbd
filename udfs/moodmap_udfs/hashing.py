"""Hashes of words and n-grams. Stored models depend on every constant here.

The libraries' own hashes are either slow from Python or free to change between versions.
"""

import numpy as np
import polars as pl
import pyarrow as pa

SLOT_BITS = 22
SLOTS = 1 << SLOT_BITS

_BASE = 0x9E3779B97F4A7C15
_MIXER = np.uint64(0xBF58476D1CE4E5B9)


def hash_words(words: pl.Series) -> np.ndarray:
    """Hash each word's UTF-8 bytes."""
    return hash_sequences(*octets_of(words))


def hash_sequences(values: np.ndarray, offsets: np.ndarray) -> np.ndarray:
    """Hash each run `values[offsets[n] : offsets[n + 1]]` as a polynomial modulo 2**64."""
    lengths = np.diff(offsets)
    powers = np.cumprod(np.full(lengths.max(initial=0), _BASE, np.uint64))
    place_in_run = np.arange(len(values)) - np.repeat(offsets[:-1], lengths)
    sums = np.zeros(len(values) + 1, np.uint64)
    np.cumsum(powers.take(place_in_run) * values, out=sums[1:])
    return _mixed(np.diff(sums.take(offsets)))


def hash_word(word: str) -> np.uint64:
    return hash_words(pl.Series([word]))[0]


def hash_pairs(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Hash pairs of hashes, in order."""
    pairs = first * np.uint64(_BASE)
    pairs += second
    return pairs


def hash_character_grams(words: pl.Series, size: int) -> tuple[np.ndarray, np.ndarray]:
    """Hash each run of `size` bytes (8 at most) in `<word>`, and give each word's offsets."""
    octets, offsets = octets_of("<" + words + ">")
    counts = np.maximum(np.diff(offsets) - size + 1, 0)
    gram_offsets = np.concatenate([[0], np.cumsum(counts)])
    starts = np.repeat(offsets[:-1] - gram_offsets[:-1], counts) + np.arange(gram_offsets[-1])
    padded = np.concatenate([octets, np.zeros(8, np.uint8)])
    eight_bytes_from = np.ndarray(len(octets), "<u8", padded, strides=(1,))
    grams = eight_bytes_from[starts]
    grams <<= np.uint64(64 - 8 * size)
    return _mixed(grams), gram_offsets


def slots_of(hashes: np.ndarray) -> np.ndarray:
    """Reduce hashes to feature numbers below SLOTS."""
    return (hashes >> np.uint64(64 - SLOT_BITS)).view(np.int64)


def buckets_of(keys: np.ndarray, buckets: int) -> np.ndarray:
    """Share 64-bit keys evenly between buckets, in the same way on every node."""
    return (_mixed(keys.astype(np.uint64)) >> np.uint64(32)) % np.uint64(buckets)


def _mixed(values: np.ndarray) -> np.ndarray:
    values ^= values >> np.uint64(32)
    values *= _MIXER
    return values


def octets_of(words: pl.Series) -> tuple[np.ndarray, np.ndarray]:
    array = words.to_arrow().cast(pa.large_string())
    _, offset_buffer, data = array.buffers()
    offsets = np.frombuffer(offset_buffer, np.int64)[array.offset :][: len(array) + 1]
    return np.frombuffer(data, np.uint8)[offsets[0] : offsets[-1]], offsets - offsets[0]
