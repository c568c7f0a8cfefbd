"""Find listed names among the words of tweets."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from moodmap_udfs.hashing import HashIndex
from moodmap_udfs.kernels.names import follow_phrases, hash_beginnings
from moodmap_udfs.text.tokens import Tokens
from moodmap_udfs.text.words import Words


@dataclass(frozen=True)
class Phrases:
    norms: Tokens  # a row a phrase, with one word or more

    def find(self, words: Words) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Give the start, the end and the row of the longest phrase that begins at each word."""
        norms, (beginnings, rows) = words.norms, self._beginnings
        hashes = norms.vocabulary.hashes
        starts = norms.where(self._first_words.has(hashes))
        index = beginnings.cells, beginnings.keys, rows >= 0
        places = follow_phrases(starts, hashes, norms.ids, words.can_go_on, *index)
        starts, found = starts[places >= 0], rows[places[places >= 0]]
        return starts, starts + self.norms.lengths[found], found

    @cached_property
    def _first_words(self) -> HashIndex:
        return HashIndex.of(self.norms.vocabulary.hashes[self.norms.ids[self.norms.offsets[:-1]]])

    @cached_property
    def _beginnings(self) -> tuple[HashIndex, np.ndarray]:
        """The phrases, with their rows, and then all that they begin with, whose row is -1."""
        norms = self.norms
        hashes = hash_beginnings(norms.vocabulary.hashes[norms.ids], norms.offsets)
        rows = np.append(np.arange(len(norms)), np.full(len(hashes), -1))
        return HashIndex.of(np.append(hashes[norms.offsets[1:] - 1], hashes)), rows
