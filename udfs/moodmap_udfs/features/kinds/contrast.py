"""The words before a "but", which the writer goes on to take back."""

from collections.abc import Iterator

import numpy as np

from moodmap_udfs.features.blocks import Block, FeatureSet
from moodmap_udfs.hashing import hash_pairs, hash_words, slots_of
from moodmap_udfs.text.tokens import Tokens, offsets_of, ranges

_REACH = 8


def blocks(tokens: Tokens, wanted: FeatureSet) -> Iterator[Block]:
    ends = tokens.where(tokens.vocabulary.is_in(["but"]))
    tweets = tokens.tweet_at(ends)
    sizes = np.minimum(ends - tokens.offsets[tweets], _REACH)
    conceded = tokens.vocabulary.hashes[tokens.ids[ranges(ends - sizes, sizes)]]
    counts = np.bincount(tweets, sizes, len(tokens)).astype(np.int32)
    yield Block(slots_of(as_conceded(conceded)), offsets_of(counts))


def as_conceded(hashes: np.ndarray) -> np.ndarray:
    return hash_pairs(hashes, hash_words(["before but"]))
