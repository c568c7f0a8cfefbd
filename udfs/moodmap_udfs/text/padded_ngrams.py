"""Word n-grams, padded at the start so that a tweet of k tokens has k of every size."""

from collections.abc import Callable
from typing import TypeVar

import numpy as np
import polars as pl

from moodmap_udfs.hashing import hash_pairs, hash_word
from moodmap_udfs.text.tokens import Tokens

PADDING = "<s>"

_Grams = TypeVar("_Grams")


def hashed_ngrams(tokens: Tokens, word_hashes: np.ndarray, size: int) -> np.ndarray:
    """Hash the n-gram that ends at each token."""
    hashes = np.append(word_hashes, hash_word(PADDING))
    return _joined(tokens, size, hashes.take, hash_pairs)


def ngram_lists(tokens: Tokens, size: int) -> pl.Series:
    """List each tweet's n-grams, their words joined by spaces."""
    words = pl.concat([tokens.words, pl.Series([PADDING])])
    grams = _joined(tokens, size, words.gather, lambda first, second: first + " " + second)
    return Tokens(grams, np.arange(len(grams)), tokens.offsets).to_lists()


def _joined(
    tokens: Tokens,
    size: int,
    look_up: Callable[[np.ndarray], _Grams],
    join: Callable[[_Grams, _Grams], _Grams],
) -> _Grams:
    starts = tokens.offsets[:-1][tokens.lengths > 0]
    ids, grams = tokens.ids, look_up(tokens.ids)
    for _ in range(size - 1):
        ids = np.roll(ids, 1)
        ids[starts] = len(tokens.words)
        grams = join(look_up(ids), grams)
    return grams
