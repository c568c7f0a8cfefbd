"""Runs of bytes within words."""

from collections.abc import Iterator

import numpy as np

from moodmap_udfs.features.blocks import Block, FeatureSet
from moodmap_udfs.hashing import hash_character_grams, hash_pairs, hash_word, slots_of
from moodmap_udfs.kernels.distinct_words import MENTION, NEGATED
from moodmap_udfs.text.tokens import Tokens
from moodmap_udfs.text.vocabulary import LINK


def blocks(tokens: Tokens, wanted: FeatureSet) -> Iterator[Block]:
    is_negated = tokens.words.str.starts_with(NEGATED).to_numpy()
    letters = tokens.words.str.strip_chars_start(f"#{NEGATED}").replace([MENTION, LINK], "")
    for size in wanted["character_grams"]:
        hashes, offsets = hash_character_grams(letters, size)
        counts = np.diff(offsets)
        in_negated = np.flatnonzero(np.repeat(is_negated, counts))
        hashes[in_negated] = hash_pairs(hashes[in_negated], np.array([hash_word(NEGATED)]))
        yield Block.of_words(slots_of(hashes), offsets)
