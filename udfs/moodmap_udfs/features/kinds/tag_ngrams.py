"""Parts of speech, and runs of them."""

from collections.abc import Iterator

from moodmap_udfs.features.blocks import Block, FeatureSet, ngram_blocks
from moodmap_udfs.kernels.distinct_words import NEGATED
from moodmap_udfs.text.tokens import Tokens


def blocks(tokens: Tokens, wanted: FeatureSet) -> Iterator[Block]:
    from moodmap_udfs.features.parts_of_speech import (
        tags_of,
    )  # jieba loads its dictionary on import

    tags = "tag " + tags_of(tokens.words.str.strip_prefix(NEGATED), wanted["language"])
    return ngram_blocks(tokens.respelt(tags), wanted["tag_ngrams"])
