"""Words, and runs of them."""

from collections.abc import Iterator

from moodmap_udfs.features.blocks import Block, FeatureSet, ngram_blocks
from moodmap_udfs.text.tokens import Tokens


def blocks(tokens: Tokens, wanted: FeatureSet) -> Iterator[Block]:
    return ngram_blocks(tokens, wanted["ngrams"])
