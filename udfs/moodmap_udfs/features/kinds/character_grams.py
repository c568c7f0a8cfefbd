"""Runs of bytes within words."""

from collections.abc import Iterator

import numpy as np

from moodmap_udfs.features.blocks import Block, FeatureSet
from moodmap_udfs.hashing import hash_character_grams, hash_pairs, hash_word, slots_of
from moodmap_udfs.text.negation import NEGATED
from moodmap_udfs.text.tokens import LINK, MENTION, Tokens


def blocks(tokens: Tokens, wanted: FeatureSet) -> Iterator[Block]:
    is_negated = tokens.words.str.starts_with(NEGATED).to_numpy()
    letters = tokens.words.str.strip_chars_start(f"#{NEGATED}").replace([MENTION, LINK], "")
    for size in wanted["character_grams"]:
        hashes, offsets = hash_character_grams(letters, size)
        counts = np.diff(offsets)
        in_negated = np.flatnonzero(np.repeat(is_negated, counts))
        hashes[in_negated] = hash_pairs(hashes[in_negated], np.array([hash_word(NEGATED)]))
        # Together a word's n-grams weigh as much as the word, however long it is.
        weights = 1 / np.sqrt(np.maximum(counts, 1), dtype=np.float32)
        yield Block(slots_of(hashes), offsets, np.repeat(weights, counts), by_word=True)
