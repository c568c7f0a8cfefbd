"""The words of a batch, each once, with what depends only on the word."""

import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np
import polars as pl
import pyarrow as pa
import pyarrow.compute as pc

from moodmap_udfs.hashing import HashIndex, Strings, hash_words, octets_of
from moodmap_udfs.kernels.distinct_words import (
    MENTION,
    cut_strings,
    find_parts,
    find_shapes,
    find_tags,
    lower_words,
)
from moodmap_udfs.kernels.hashes import hash_strings, number_hashes
from moodmap_udfs.kernels.scanner import LINK_MARK
from moodmap_udfs.text.alphabet import alphabet
from moodmap_udfs.text.emojis import STYLING

LINK = "URL"  # the norm of every link


@dataclass(frozen=True)
class Vocabulary:
    """Word `n` is `octets[bounds[n] : bounds[n + 1]]`. A word may be listed twice."""

    octets: np.ndarray
    bounds: np.ndarray

    @staticmethod
    def of(words: Strings) -> "Vocabulary":
        return Vocabulary(*octets_of(words))

    def __len__(self) -> int:
        return len(self.bounds) - 1

    def __add__(self, other: "Vocabulary") -> "Vocabulary":
        bounds = np.append(self.bounds, other.bounds[1:] + len(self.octets))
        both = Vocabulary(np.append(self.octets, other.octets), bounds)
        for name in {"hashes", "shapes"} & vars(self).keys():
            vars(both)[name] = np.append(getattr(self, name), getattr(other, name))
        return both

    def __getitem__(self, ids: np.ndarray) -> "Vocabulary":
        return self.cut(self.bounds.take(ids), self.bounds[1:].take(ids))

    def cut(self, starts: np.ndarray, ends: np.ndarray) -> "Vocabulary":
        return Vocabulary(*cut_strings(self.octets, starts, ends))

    def to_arrow(self) -> pa.Array:
        buffers = pa.py_buffer(self.bounds), pa.py_buffer(self.octets)
        return pa.LargeStringArray.from_buffers(len(self), *buffers)

    def to_list(self) -> list[str]:
        return self.to_arrow().to_pylist()

    @cached_property
    def words(self) -> pl.Series:
        return pl.Series(self.to_arrow())

    @cached_property
    def hashes(self) -> np.ndarray:
        return hash_strings(self.octets, self.bounds)

    @cached_property
    def shapes(self) -> np.ndarray:
        return find_shapes(self.octets, self.bounds, alphabet().classes)

    @cached_property
    def is_tag(self) -> np.ndarray:
        return find_tags(self.octets, self.bounds, alphabet().classes)

    def has_shape(self, bits: int) -> np.ndarray:
        """Mark the words that have any of these bits of `kernels.distinct_words`."""
        return (self.shapes & bits) != 0

    def is_in(self, words: Iterable[str]) -> np.ndarray:
        return index_of(tuple(words)).has(self.hashes)

    def replaced(self, ids: np.ndarray, words: Strings) -> "Vocabulary":
        if not len(ids):
            return self
        chosen = np.arange(len(self))
        chosen[ids] = len(self) + np.arange(len(ids))
        return (self + Vocabulary.of(words))[chosen]

    def prefixed(self, prefix: str) -> "Vocabulary":
        before, between = (pa.scalar(text, pa.large_string()) for text in (prefix, ""))
        return Vocabulary.of(pc.binary_join_element_wise(before, self.to_arrow(), between))

    def distinct(self) -> tuple["Vocabulary", np.ndarray]:
        """List each word once, and give each word's id in that list."""
        ids, firsts = number_hashes(self.hashes)
        distinct = self[firsts]
        vars(distinct)["hashes"] = self.hashes.take(firsts)
        return distinct, ids

    def merged(self, other: "Vocabulary") -> tuple["Vocabulary", np.ndarray]:
        """Add the new words of `other` to these distinct ones, and give the ids of all of its."""
        ids, firsts = number_hashes(np.append(self.hashes, other.hashes))
        return self + other[firsts[len(self) :] - len(self)], ids[len(self) :]

    @cached_property
    def norms(self) -> tuple["Vocabulary", np.ndarray]:
        """The distinct norms, and the id of each word's."""
        octets, bounds, unusual = lower_words(self.octets, self.bounds)
        lowered = Vocabulary(octets, bounds)
        return lowered.replaced(
            unusual, [_norm_of(word) for word in lowered[unusual].to_list()]
        ).distinct()

    @cached_property
    def parts(self) -> tuple["Vocabulary", np.ndarray]:
        """The parts of all words, and each word's bounds among them.

        `#PrayForBoston` has `Pray`, `For` and `Boston`, and `Canada's` has `Canada`, `'` and `s`.
        The parts' norms begin with those of the words, under the same ids.
        """
        bounds, starts, ends = find_parts(self.octets, self.bounds, self.is_tag)
        parts, counts = self.cut(starts, ends), np.diff(bounds)
        # Most words are their own only part, and have been normalised already.
        opened = np.flatnonzero(np.repeat(self.is_tag | (counts > 1), counts))
        (norms, ids), (more_norms, more_ids) = self.norms, parts[opened].norms
        norms, places = norms.merged(more_norms)
        ids = np.repeat(ids, counts)
        ids[opened] = places.take(more_ids)
        vars(parts)["norms"] = norms, ids
        return parts, bounds


@lru_cache(256)
def index_of(words: tuple[str, ...]) -> HashIndex:
    return HashIndex.of(hash_words(words))


@lru_cache(50_000)
def _norm_of(word: str) -> str:
    if word == LINK_MARK:
        return LINK
    if re.match("＠.", word):
        return MENTION
    if word.startswith(".."):
        return "..."
    if word.startswith(("!", "?")):
        return "?!" if re.match(r"!+\?|\?+!", word) else word[:2]
    plain = unicodedata.normalize("NFKC", re.sub(STYLING, "", word.lower()))
    return plain.lower().replace("’", "'")
