"""The categories that a dictionary, such as the General Inquirer, gives each word."""

from collections.abc import Iterator

import numpy as np
import polars as pl

from moodmap_udfs.features.blocks import Block, FeatureSet
from moodmap_udfs.hashing import hash_words, slots_of
from moodmap_udfs.kernels.distinct_words import NEGATED
from moodmap_udfs.text.tokens import Tokens


def blocks(tokens: Tokens, wanted: FeatureSet) -> Iterator[Block]:
    words, categories = tokens.words, wanted["categories"]
    names = [
        [f"category {NEGATED * (bare != word)}{name}" for name in categories.get(bare, [])]
        for word, bare in zip(words, words.str.strip_prefix(NEGATED), strict=True)
    ]
    flat = pl.Series([name for of_word in names for name in of_word], dtype=pl.String)
    yield Block(slots_of(hash_words(flat)), np.cumsum([0, *map(len, names)]), by_word=True)
