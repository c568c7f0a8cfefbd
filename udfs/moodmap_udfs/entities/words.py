"""The words that names are made of: a tweet's tokens, with hashtags and possessives opened up."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from moodmap_udfs.hashing import hash_words
from moodmap_udfs.text.tokens import (
    GLUE,
    LINE_END,
    LINK,
    MENTION,
    SPACE,
    WORD_CHARACTER,
    RawTokens,
    Tokens,
    normalise,
    places_in_lists,
)

# A word's place in a hashtag.
OUTSIDE_TAG, TAG_START, TAG_REST = range(3)
# What it is. Only LETTERS start or end a name, and only a JOINER can come between them.
LETTERS, JOINER, HANDLE, NOISE = range(4)
# How it is cased.
UNCASED, LOWER, TITLE, UPPER, INITIAL, MIXED = CASES = range(6)

_JOINERS = list("-–&.,:'/+_!")
_SEAMS = (
    r"([a-z])([A-Z])|([A-Z]{2})([A-Z][a-z]{2})|([a-zA-Z])([0-9]{4})|([a-z][24])([A-Z][a-z])",
    "${1}${3}${5}${7} ${2}${4}${6}${8}",
)


@dataclass(frozen=True)
class Words:
    """`written` and `norms` have the same positions, and so has each array."""

    written: Tokens
    norms: Tokens
    gaps: np.ndarray
    tag_places: np.ndarray

    @cached_property
    def hashes(self) -> np.ndarray:
        """Of `norms.words`, not by position."""
        return hash_words(self.norms.words)

    @cached_property
    def kinds(self) -> np.ndarray:
        norms = self.norms.words
        is_letters = norms.str.contains(f"^{WORD_CHARACTER}") & ~norms.is_in([LINK, "rt"])
        is_emoticon = norms.str.contains("^[to]_+[to;]$|\u20e3")
        kinds = np.where(is_letters & ~is_emoticon, LETTERS, NOISE).astype(np.int8)
        kinds[norms.is_in(_JOINERS).to_numpy()] = JOINER
        kinds[(norms == MENTION).to_numpy()] = HANDLE
        return kinds.take(self.norms.ids)

    @cached_property
    def cases(self) -> np.ndarray:
        words = self.written.words
        later = words.str.slice(1)
        starts_upper = words.str.contains(r"^\p{Lu}").to_numpy()
        has_lower = words.str.contains(r"\p{Ll}").to_numpy()
        goes_on_upper = later.str.contains(r"\p{Lu}").to_numpy()
        by_bits = np.array([UNCASED, INITIAL, LOWER, TITLE, UPPER, UPPER, MIXED, MIXED], np.int8)
        cases = by_bits.take(starts_upper + 2 * has_lower + 4 * goes_on_upper)
        return cases.take(self.written.ids) * (self.kinds == LETTERS)

    @cached_property
    def is_first(self) -> np.ndarray:
        """Whether each word starts its tweet. One more entry stands for the end of the batch."""
        is_first = np.zeros(len(self.gaps) + 1, bool)
        is_first[self.norms.offsets] = True
        return is_first

    def is_norm(self, positions: np.ndarray, *norms: str) -> np.ndarray:
        is_wanted = self.norms.words.is_in(norms).to_numpy()
        return is_wanted.take(self.norms.ids.take(positions))

    def follows(self, positions: np.ndarray, *norms: str) -> np.ndarray:
        return ~self.is_first[positions] & self.is_norm(positions - 1, *norms)

    def can_go_on(self, positions: np.ndarray) -> np.ndarray:
        """Whether each word could be in one name with the word before it."""
        is_next_tag = (self.tag_places[positions] == TAG_START) & (
            self.tag_places[positions - 1] != OUTSIDE_TAG
        )
        return ~(self.is_first[positions] | is_next_tag | (self.gaps[positions] == LINE_END))

    def is_shouted(self, positions: np.ndarray) -> np.ndarray:
        """Whether each word's tweet is in capitals, so that they tell nothing."""
        tweets = self.norms.tweet_at(positions)
        lower, upper = (count_by_tweet(self.cases == case, self.norms) for case in (LOWER, UPPER))
        return (upper[tweets] > lower[tweets]) & (upper[tweets] > 1)


def words_of(written: RawTokens) -> Words:
    """`#PrayForBoston` becomes `Pray For Boston`, and `Canada's` becomes `Canada ' s`."""
    is_opened = written.words.str.contains("^[#＃].|.['’][sS]$")
    opened = written.words.filter(is_opened)
    is_tag = opened.str.contains("^[#＃]")
    spaced = opened.str.strip_chars_start("#＃").str.replace("(['’])([sS])$", " $1 $2")
    tags = (is_tag & spaced.str.contains(".[A-Z0-9]")).arg_true()
    seamed = spaced.gather(tags).str.replace_all(*_SEAMS).str.replace_all(*_SEAMS)
    parts = spaced.scatter(tags, seamed.str.replace_all(r"\b(Mc|De|Le|i|e) ", "$1")).str.split(" ")
    tokens = written.expanded(is_opened, parts)

    chosen, sizes = is_opened.to_numpy(), parts.list.len().to_numpy()
    is_rest = places_in_lists(sizes) > 0
    gaps = _visible_gaps(written)
    gaps = np.append(gaps[~chosen], np.where(is_rest, GLUE, np.repeat(gaps[chosen], sizes)))
    tag_places = np.zeros(len(gaps), np.int8)
    tag_places[len(gaps) - len(is_rest) :] = np.repeat(is_tag.to_numpy(), sizes) * (1 + is_rest)
    return Words(tokens, normalise(tokens), gaps.take(tokens.ids), tag_places.take(tokens.ids))


def count_by_tweet(is_counted: np.ndarray, tokens: Tokens) -> np.ndarray:
    running = np.zeros(len(is_counted) + 1, np.int32)
    np.cumsum(is_counted, out=running[1:])
    return np.diff(running.take(tokens.offsets))


def _visible_gaps(written: RawTokens) -> np.ndarray:
    """Only some kind of space can have parted two words of letters, unless as in `3.5mm`."""
    glued, gaps = np.flatnonzero(written.gaps == GLUE), written.gaps.copy()
    glued = glued[written.words.gather(glued).str.contains(f"^{WORD_CHARACTER}").to_numpy()]
    is_parted = written.words.gather(glued - 1).str.contains(f"^[#＃]?{WORD_CHARACTER}+$")
    gaps[glued[is_parted.to_numpy()]] = SPACE
    return gaps
