"""The class of feeling that each emoji or emoticon shows."""

from collections.abc import Iterator

import numpy as np

from moodmap_udfs.features.blocks import Block, FeatureSet
from moodmap_udfs.features.preparation import symbol_classes
from moodmap_udfs.hashing import hash_words, slots_of
from moodmap_udfs.text.tokens import Tokens, offsets_of


def blocks(tokens: Tokens, wanted: FeatureSet) -> Iterator[Block]:
    classes = symbol_classes(tokens.vocabulary)
    offsets = offsets_of(np.bincount(list(classes), minlength=len(tokens.vocabulary)))
    names = [f"emoji class {name}" for name in classes.values()]
    yield Block(slots_of(hash_words(names)), offsets, by_word=True)
