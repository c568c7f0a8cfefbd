"""Spelling, abbreviations and hashtag splitting, worked out once a distinct word."""

import itertools
import math
import re
import string
from collections.abc import Callable, Iterator, Mapping
from functools import cache, lru_cache

import numpy as np
import polars as pl

from moodmap_udfs.hashing import octets_of
from moodmap_udfs.text.tokens import Tokens

_CACHED_WORDS = 200_000
_LONGEST_WORD = 24
_COMMON = 1e-6  # a slip is only ever mended into a word at least this frequent
_EVERYDAY = 2e-5
_STRETCHED_OR_CLIPPED = "|".join([*(3 * letter for letter in string.ascii_lowercase), "in$"])
_DIGIT_WORDS = {"2": "to", "4": "for"}


def correct_spelling(tokens: Tokens) -> Tokens:
    """Mend stretched words ("happyyyy") and common slips ("freind", "goin")."""
    rows = tokens.words.str.contains("^[a-z]{3,60}$").arg_true()
    words, (known, common_letters) = tokens.words.gather(rows), _known()
    # Most slips keep a word's first letter and its set of letters, which few unknown words share.
    is_near = words.str.contains(_STRETCHED_OR_CLIPPED) | _letters(words).is_in(common_letters)
    rows = rows.filter(is_near & ~words.is_in(known))
    mended = pl.Series(list(map(_corrected, tokens.words.gather(rows).to_list())), dtype=pl.String)
    return tokens.respelt(tokens.words.clone().scatter(rows, mended))


def expand_abbreviations(tokens: Tokens, abbreviations: Mapping[str, str]) -> Tokens:
    """Write out listed abbreviations ("idk") and digits that stand for words ("good4you")."""
    is_listed = tokens.words.is_in(list(abbreviations))
    meanings = tokens.words.filter(is_listed).replace(dict(abbreviations)).str.split(" ")
    listed = tokens.expanded(is_listed, meanings)
    return _rewritten(listed, r"^[a-z]+[24][a-z]+$", _with_digit_spelt)


def split_hashtags(tokens: Tokens) -> Tokens:
    """Follow each hashtag with its words: "#bestday" becomes "#bestday best day"."""
    return _rewritten(tokens, r"^#[a-z]{2,60}$", _tag_and_words)


def _rewritten(tokens: Tokens, candidates: str, rewrite: Callable[[str], str]) -> Tokens:
    is_candidate = tokens.words.str.contains(candidates)
    texts = pl.Series(
        [rewrite(word) for word in tokens.words.filter(is_candidate)], dtype=pl.String
    )
    return tokens.expanded(is_candidate, texts.str.split(" "))


def is_everyday(word: str) -> bool:
    return _frequencies().get(word.lower(), 0) >= _EVERYDAY


@cache
def _frequencies() -> dict[str, float]:
    from spellchecker import SpellChecker

    counts = SpellChecker().word_frequency
    return {word: count / counts.total_words for word, count in counts.items()}


@cache
def _known() -> tuple[pl.Series, pl.Series]:
    words, shares = pl.Series(list(_frequencies())), pl.Series(list(_frequencies().values()))
    common = words.filter((shares >= _COMMON) & words.str.contains("^[a-z]+$"))
    return words.implode(), _letters(common).implode()


def _letters(words: pl.Series) -> pl.Series:
    """Give each word of a to z a number for its first letter and the set of its letters."""
    octets, offsets = octets_of(words)
    places, starts = octets.astype(np.int64) - ord("a"), offsets[:-1]
    return pl.Series(np.bitwise_or.reduceat(1 << places, starts) | places[starts] << 26)


@lru_cache(_CACHED_WORDS)
def _corrected(word: str) -> str:
    frequencies = _frequencies()
    is_stretched = re.search(r"(.)\1\1", word)
    candidates = _shortenings(word) if is_stretched else _slips(word)
    best = max(candidates, key=lambda candidate: frequencies.get(candidate, 0), default=word)
    if frequencies.get(best, 0) >= (0.01 * _COMMON if is_stretched else _COMMON):
        return best
    return re.sub(r"(.)\1+", r"\1\1", word)


def _shortenings(word: str) -> Iterator[str]:
    runs = [(letter, len(list(run))) for letter, run in itertools.groupby(word)]
    choices = [[letter, letter * 2][: min(length, 2)] for letter, length in runs]
    return map("".join, itertools.islice(itertools.product(*choices), 64))


def _slips(word: str) -> Iterator[str]:
    """Undo the slips that seldom turn a name or a slang word into something else."""
    if word.endswith("in") and len(word) > 3:
        yield word + "g"
    if word[-1] == word[-2]:
        yield word[:-1]
    if len(word) < 5:
        return
    for place in range(1, len(word) - 1):
        start, letter, following, end = (
            word[:place],
            word[place],
            word[place + 1],
            word[place + 2 :],
        )
        yield start + following + letter + end
        if len(word) > 6:
            yield start + letter + ("" if letter == following else letter + following) + end


def _with_digit_spelt(word: str) -> str:
    before, digit, after = re.split("([24])", word)
    after = "you" if after == "u" else after
    are_words = all(len(part) > 1 and part in _frequencies() for part in (before, after))
    return f"{before} {_DIGIT_WORDS[digit]} {after}" if are_words else word


@lru_cache(_CACHED_WORDS)
def _tag_and_words(tag: str) -> str:
    """Find the likeliest run of dictionary words that spells the tag, if there is one."""
    letters, frequencies = tag[1:], _frequencies()
    best = {0: (0.0, tag)}
    for end in range(1, len(letters) + 1):
        options = [
            (best[start][0] + math.log(frequencies[word]), f"{best[start][1]} {word}")
            for start in range(max(0, end - _LONGEST_WORD), end)
            if start in best
            and (word := letters[start:end]) in frequencies
            and (len(word) > 1 or word in "ai")
        ]
        if options:
            best[end] = max(options)
    return best.get(len(letters), best[0])[1]
