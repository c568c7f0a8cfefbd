"""How much of a text is positive, and how much negative, by a lexicon and by its emoticons."""

from collections.abc import Iterator

import numpy as np
import polars as pl

from moodmap_udfs.features.blocks import Block, FeatureSet
from moodmap_udfs.features.lexicon_scores import polarities
from moodmap_udfs.hashing import hash_words, slots_of
from moodmap_udfs.text.tokens import Tokens

_WEIGHT = 4  # IDF makes little of features that most texts have


def blocks(tokens: Tokens, wanted: FeatureSet) -> Iterator[Block]:
    slots = slots_of(hash_words(pl.Series(["lexicon positive", "lexicon negative"])))
    yield Block.dense(slots, _WEIGHT * np.stack(polarities(tokens, wanted["lexicon"]), axis=1))
