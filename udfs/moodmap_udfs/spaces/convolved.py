"""The most that each of a CNN's `filters` finds in a text, over the `embeddings` of its words."""

from functools import cached_property

import numpy as np

from moodmap_udfs.features.blocks import row_table, weight_rows
from moodmap_udfs.features.preparation import norms_for, prepare
from moodmap_udfs.hashing import hash_words, slots_of
from moodmap_udfs.spaces import Matrix, Vectoriser
from moodmap_udfs.text.model_input import ModelInput
from moodmap_udfs.text.tokens import Tokens

WIDTH = 3  # in words
_CELLS_AT_ONCE = 2000  # so that a layer's output stays in the processor's cache


class Convolved(Vectoriser):
    kind = "convolved"

    def numbered(self, model_input: ModelInput) -> Tokens:
        """Give each token the row of its embedding, counted from 1, or 0 if it has none."""
        features = self.featuriser.features
        tokens = prepare(norms_for(model_input, features), features)
        rows = self._rows.take(slots_of(hash_words(tokens.words)))
        return Tokens(tokens.vocabulary, rows.take(tokens.ids), tokens.offsets)

    def vectors(self, model_input: ModelInput) -> Matrix:
        tokens = self.numbered(model_input)
        # One empty cell after each text keeps windows apart, and gives an empty text a window.
        cells = np.pad(np.insert(tokens.ids, tokens.offsets[1:], 0), 1)
        starts = tokens.offsets + np.arange(len(tokens) + 1)
        firsts = np.unique(np.searchsorted(starts, np.arange(0, starts[-1], _CELLS_AT_ONCE)))
        pooled = np.empty((len(tokens), len(self.arrays["filter_bias"])), np.float32)
        for first, end in zip(firsts, [*firsts[1:], len(tokens)], strict=True):
            ids, own = (
                cells[starts[first] : starts[end] + 2],
                starts[first : end + 1] - starts[first],
            )
            found = self._tables[0].take(ids[:-2], axis=0)
            found += self._tables[1].take(ids[1:-1], axis=0)
            found += self._tables[2].take(ids[2:], axis=0)
            found[own[1:] - 1] = -np.inf
            for text, (start, stop) in enumerate(zip(own.tolist(), own[1:].tolist(), strict=False)):
                found[start:stop].max(axis=0, out=pooled[first + text])
        return np.maximum(pooled + self.arrays["filter_bias"], 0)

    @cached_property
    def _tables(self) -> list[np.ndarray]:
        """The embeddings are fixed, so a filter's answer to each word is worked out once."""
        embeddings = self.arrays["embeddings"].astype(np.float32)
        return [weight_rows(embeddings @ weights) for weights in self.arrays["filters"]]

    @cached_property
    def _rows(self) -> np.ndarray:
        return row_table(self.arrays["slots"])


load = Convolved
