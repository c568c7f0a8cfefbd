"""The words that names are made of: a tweet's tokens, with hashtags and possessives opened up."""

from dataclasses import dataclass
from functools import cached_property
from typing import cast

import numpy as np
import pyarrow.compute as pc

from moodmap_udfs.kernels import distinct_words as shapes
from moodmap_udfs.kernels.names import find_later, open_words, place_words
from moodmap_udfs.kernels.scanner import SPACE
from moodmap_udfs.kernels.tagger_layers import INITIAL, LOWER, MIXED, TITLE, UNCASED, UPPER
from moodmap_udfs.text.tokens import RawTokens, Tokens, normalise, offsets_of
from moodmap_udfs.text.vocabulary import LINK, index_of

# What a word is. Only LETTERS start or end a name, and only a JOINER can come between them.
LETTERS, JOINER, HANDLE, NOISE = range(4)

_JOINERS = "-–&.,:'/+_!"
# These begin with a letter or a digit, but are no words.
_NO_WORDS = (
    LINK,
    "rt",
    *(f"{digit}\u20e3" for digit in range(10)),
    *(f"{eye}{'_' * size}{other}" for eye in "to" for other in "to;" for size in range(1, 20)),
)
_CASE_BITS = shapes.STARTS_UPPER | shapes.HAS_LOWER | shapes.GOES_ON_UPPER
_CASE_OF_BITS = np.array([UNCASED, INITIAL, LOWER, TITLE, UPPER, UPPER, MIXED, MIXED], np.uint8)


@dataclass(frozen=True)
class Words:
    """`written` and `norms` have the same positions, and so has each array."""

    tokens: Tokens  # before they were opened
    written: Tokens
    gaps: np.ndarray
    tag_places: np.ndarray
    can_go_on: np.ndarray  # whether it could be in one name with the word before it

    @cached_property
    def norms(self) -> Tokens:
        return normalise(self.written)

    @cached_property
    def kinds(self) -> np.ndarray:
        return self._kind_of_word.take(self.written.ids)

    @cached_property
    def cases(self) -> np.ndarray:
        return self.case_of_word.take(self.written.ids)

    @cached_property
    def case_of_word(self) -> np.ndarray:
        """An entry for each of the distinct words that are `written`."""
        cases = _CASE_OF_BITS.take(self.written.vocabulary.shapes & _CASE_BITS)
        return cases * (self._kind_of_word == LETTERS)

    @cached_property
    def is_first(self) -> np.ndarray:
        """Whether each word starts its tweet. One more entry stands for the end of the batch."""
        is_first = np.zeros(len(self.gaps) + 1, bool)
        is_first[self.norms.offsets] = True
        return is_first

    @cached_property
    def is_possessive(self) -> np.ndarray:
        """Mark both words of each `'s`."""
        positions = np.arange(len(self.gaps))
        is_possessive = self.is_norm(positions, "s") & self.follows(positions, "'")
        is_possessive[:-1] |= is_possessive[1:]
        return is_possessive

    @cached_property
    def places(self) -> tuple[np.ndarray, np.ndarray]:
        """Each word's start and end, in the characters of its text."""
        tokens = cast(RawTokens, self.tokens)
        (parts, bounds), is_tag = tokens.vocabulary.parts, tokens.vocabulary.is_tag
        sizes = pc.utf8_length(parts.to_arrow()).to_numpy()
        return place_words(
            tokens.ids, tokens.starts, tokens.ends, bounds, sizes, is_tag, len(self.gaps)
        )

    def between(
        self, tweets: np.ndarray, starts: np.ndarray, ends: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """Give the positions from which, and up to which, some runs of characters have words."""
        (word_starts, word_ends), offsets = self.places, self.written.offsets
        firsts = find_later(word_ends, offsets, tweets, starts)
        return firsts, find_later(word_starts, offsets, tweets, ends - 1)

    def is_norm(self, positions: np.ndarray, *norms: str) -> np.ndarray:
        hashes = self.norms.vocabulary.hashes.take(self.norms.ids.take(positions))
        return index_of(norms).has(hashes)

    def follows(self, positions: np.ndarray, *norms: str) -> np.ndarray:
        return ~self.is_first[positions] & self.is_norm(positions - 1, *norms)

    def follows_lower_case(self, positions: np.ndarray) -> np.ndarray:
        return self.can_go_on[positions] & (self.cases[positions - 1] == LOWER)

    def is_shouted(self, positions: np.ndarray) -> np.ndarray:
        """Whether each word's tweet is in capitals, so that they tell nothing."""
        tweets, which = np.unique(self.norms.tweet_at(positions), return_inverse=True)
        cases = self.cases[self.norms.positions_in(tweets)]
        bounds = offsets_of(self.norms.lengths[tweets])
        lower, upper = (np.diff(offsets_of(cases == case)[bounds]) for case in (LOWER, UPPER))
        return ((upper > lower) & (upper > 1))[which]

    @cached_property
    def _kind_of_word(self) -> np.ndarray:
        norms, ids = self.written.vocabulary.norms
        kinds = np.full(len(norms), NOISE, np.uint8)
        kinds[norms.has_shape(shapes.STARTS_WORD) & ~norms.is_in(_NO_WORDS)] = LETTERS
        kinds[norms.is_in(_JOINERS)] = JOINER
        kinds[norms.is_in([shapes.MENTION])] = HANDLE
        return kinds.take(ids)


def words_of(tokens: Tokens) -> Words:
    """`#PrayForBoston` becomes `Pray For Boston`, and `Canada's` becomes `Canada ' s`."""
    is_tag, (parts, bounds) = tokens.vocabulary.is_tag, tokens.vocabulary.parts
    gaps = tokens.gaps if isinstance(tokens, RawTokens) else np.full(len(tokens.ids), SPACE)
    ids, offsets, *of_parts = open_words(tokens.ids, tokens.offsets, gaps, bounds, is_tag)
    return Words(tokens, Tokens(parts, ids, offsets), *of_parts)
