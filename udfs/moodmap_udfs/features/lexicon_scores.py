"""What each token adds to a text's polarity, by a lexicon, with negation and degree words."""

from collections.abc import Mapping
from typing import TypedDict

import numpy as np
import polars as pl

from moodmap_udfs.emotions import QUADRANT_OF, valence_of
from moodmap_udfs.kernels.distinct_words import NEGATED
from moodmap_udfs.lang import languages
from moodmap_udfs.text.alphabet import HAN, WORD_CHARACTER
from moodmap_udfs.text.emoticons import emotion_of
from moodmap_udfs.text.tokens import Tokens

_REACH = 3


class Lexicon(TypedDict):
    """An entry is one token, or two with a space between them."""

    polar: Mapping[str, float]  # 1 or -1
    degrees: Mapping[str, float]  # what a following polar word is multiplied by


def polarities(tokens: Tokens, lexicon: Lexicon) -> tuple[np.ndarray, np.ndarray]:
    """Return each tweet's sum of positive words, and that of its negative words."""
    words = tokens.words.str.strip_prefix(NEGATED)
    factors = _factors(words, lexicon)
    is_symbol = ~words.str.contains(f"^#?{WORD_CHARACTER}").to_numpy()
    by_word = _looked_up(words.str.strip_chars("#[]"), lexicon["polar"], 0) * (factors == 1)
    # Jieba leaves a short modifier on its word: 很脏, 不贵.
    rows = np.flatnonzero(
        (by_word == 0) & (factors == 1) & words.str.contains(f"^[{HAN}]").to_numpy()
    )
    modifiers = _factors(words.gather(rows).str.head(1), lexicon)
    stems = _looked_up(words.gather(rows).str.slice(1), lexicon["polar"], 0)
    by_word[rows] = modifiers * stems * (modifiers != 1)
    faces = [_polarity_of_symbol(symbol) for symbol in words.filter(is_symbol)]
    by_word[is_symbol] = np.where(faces, faces, by_word[is_symbol])
    values = by_word.take(tokens.ids)
    _with_pairs(values, tokens.respelt(words), lexicon["polar"])

    positions = np.flatnonzero(values)
    tweets, weights = tokens.tweet_at(positions), values[positions]
    is_reached = ~is_symbol[tokens.ids[positions]]  # nothing negates a smile
    for before in (positions - step for step in range(1, _REACH + 1)):
        ids = tokens.ids.take(before, mode="clip")
        is_reached &= (before >= tokens.offsets[tweets]) & ~is_symbol[ids]
        is_reached &= values.take(before, mode="clip") == 0
        weights *= np.where(is_reached, factors[ids], 1)
    positive, negative = (
        np.bincount(tweets, np.maximum(side * weights, 0), len(tokens)) for side in (1, -1)
    )
    return positive, negative


def _factors(words: pl.Series, lexicon: Lexicon) -> np.ndarray:
    negators = [word for language in languages().values() for word in language.negators]
    is_negator = words.is_in(negators).to_numpy()
    return np.where(is_negator, -1, _looked_up(words, lexicon["degrees"], 1))


def _with_pairs(values: np.ndarray, tokens: Tokens, polar: Mapping[str, float]) -> None:
    """An entry of two tokens puts its value on the first, in place of their own."""
    pairs = {entry: value for entry, value in polar.items() if " " in entry}
    halves = pl.Series(list(pairs), dtype=pl.String).str.split(" ")
    is_first, is_second = (tokens.words.is_in(halves.list.get(n).implode()) for n in (0, 1))
    firsts = tokens.where(is_first)
    firsts = firsts[firsts + 1 < tokens.offsets[tokens.tweet_at(firsts) + 1]]
    firsts = firsts[is_second.to_numpy()[tokens.ids[firsts + 1]]]
    first, second = (tokens.words.gather(tokens.ids[firsts + step]) for step in (0, 1))
    found = _looked_up(first + " " + second, pairs, 0)
    values[firsts[found != 0]] = found[found != 0]
    values[firsts[found != 0] + 1] = 0


def _looked_up(words: pl.Series, values: Mapping[str, float], default: float) -> np.ndarray:
    old, new = (
        pl.Series(list(values), dtype=pl.String),
        pl.Series(list(values.values()), dtype=pl.Float64),
    )
    return words.replace_strict(old, new, default=default).cast(float).to_numpy()


def _polarity_of_symbol(symbol: str) -> int:
    emotion = emotion_of(symbol)
    return 0 if emotion in (None, "surprise") else valence_of(QUADRANT_OF[emotion])
