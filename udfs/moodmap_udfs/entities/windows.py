"""What the tagger's network reads of a batch. Training and tagging both build it here."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pyarrow.compute as pc

from moodmap_udfs.features.blocks import Block
from moodmap_udfs.hashing import hash_character_grams, hash_pairs, slots_of
from moodmap_udfs.kernels.tagger_layers import REACH, lay_out
from moodmap_udfs.text.tokens import Tokens
from moodmap_udfs.text.vocabulary import Vocabulary
from moodmap_udfs.text.words import JOINER, Words

WINDOW = np.arange(-REACH, REACH + 1, dtype=np.int32)
SUBWORDS = 1 << 15


@dataclass(frozen=True)
class WindowBatch:
    """Tweets end to end, with REACH cells of padding around each, so no window spans two."""

    norms: Tokens
    cells: np.ndarray  # of each word
    ids: np.ndarray  # in each cell; padding is one past the last norm
    shapes: np.ndarray  # in each cell
    may_be_name: np.ndarray  # for each word

    @staticmethod
    def of(words: Words) -> "WindowBatch":
        return WindowBatch.of_parts(words.norms, words.cases, words.tag_places, words.kinds)

    @staticmethod
    def of_parts(
        norms: Tokens, cases: np.ndarray, tag_places: np.ndarray, kinds: np.ndarray
    ) -> "WindowBatch":
        laid_out = lay_out(norms.ids, norms.offsets, cases, tag_places, len(norms.vocabulary))
        return WindowBatch(norms, *laid_out, kinds <= JOINER)

    def pair_slots(self, cells: np.ndarray) -> np.ndarray:
        """Hash the word in each cell with the one before it, and with the one after."""
        hashes = np.append(self.norms.vocabulary.hashes, np.uint64(1))
        before, own, after = (hashes.take(self.ids.take(cells + step)) for step in (-1, 0, 1))
        return slots_of(np.stack([hash_pairs(before, own), hash_pairs(own, after)], axis=1))

    def tweet_at(self, positions: np.ndarray) -> np.ndarray:
        return (self.cells[positions] - positions) // REACH - 1


def subwords(norms: Vocabulary) -> Iterator[Block]:
    """A row a norm: its runs of three bytes, its runs of four, and its suffix."""
    words = norms.to_arrow()
    heads, tails = pc.utf8_slice_codeunits(words, 0, 24), pc.utf8_slice_codeunits(words, -3)
    suffixes = Vocabulary.of(tails).prefixed("suffix ").hashes, np.arange(len(norms) + 1)
    for hashes, offsets in (*(hash_character_grams(heads, size) for size in (3, 4)), suffixes):
        yield Block.of_words(slots_of(hashes) & (SUBWORDS - 1), offsets)
