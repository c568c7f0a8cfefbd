"""The class of feeling that each emoji or emoticon shows."""

from collections.abc import Iterator

import numpy as np

from moodmap_udfs.features.blocks import Block, FeatureSet
from moodmap_udfs.features.preparation import symbol_classes
from moodmap_udfs.hashing import hash_words, slots_of
from moodmap_udfs.text.tokens import Tokens


def blocks(tokens: Tokens, wanted: FeatureSet) -> Iterator[Block]:
    positions, classes = symbol_classes(tokens.words)
    offsets = np.cumsum(np.bincount(positions + 1, minlength=len(tokens.words) + 1))
    yield Block(slots_of(hash_words("emoji class " + classes)), offsets, by_word=True)
