"""Chinese characters, and runs of them across the bounds of words."""

from collections.abc import Iterator

from moodmap_udfs.features.blocks import Block, FeatureSet, ngram_blocks
from moodmap_udfs.text.alphabet import HAN
from moodmap_udfs.text.tokens import Tokens


def blocks(tokens: Tokens, wanted: FeatureSet) -> Iterator[Block]:
    is_han = tokens.words.str.contains(f"^[{HAN}]")
    cut = tokens.expanded(is_han, tokens.words.filter(is_han).str.split(""))
    characters = cut.renamed("character " + cut.words)
    return ngram_blocks(characters, wanted["han_ngrams"], by_word=False)
