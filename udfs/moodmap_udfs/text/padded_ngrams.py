"""Word n-grams, padded at the start so that a tweet of k tokens has k of every size."""

import numpy as np
import polars as pl

from moodmap_udfs.hashing import hash_word
from moodmap_udfs.kernels.hashes import hash_ngrams
from moodmap_udfs.text.tokens import Tokens, places_in_lists
from moodmap_udfs.text.vocabulary import Vocabulary

PADDING = "<s>"


def hashed_ngrams(tokens: Tokens, size: int) -> np.ndarray:
    """Hash the n-gram that ends at each token."""
    hashes = np.append(tokens.vocabulary.hashes, hash_word(PADDING))
    return hash_ngrams(hashes, tokens.ids, tokens.offsets, size)


def ngram_lists(tokens: Tokens, size: int) -> pl.Series:
    """List each tweet's n-grams, their words joined by spaces."""
    words, places = tokens.words.gather(tokens.ids), places_in_lists(tokens.lengths)
    grams = words
    for back in range(1, size):
        grams = words.shift(back).scatter(np.flatnonzero(places < back), PADDING) + " " + grams
    return Tokens(Vocabulary.of(grams), np.arange(len(grams)), tokens.offsets).to_lists()
