"""A small network over hashed features, as the bundled model is."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from moodmap_udfs.features import extract
from moodmap_udfs.features.blocks import FeatureSet, row_table, weight_rows
from moodmap_udfs.features.preparation import norms_for
from moodmap_udfs.runtime.model_files import Files, pack_arrays, unpack_arrays
from moodmap_udfs.text.masks import MASKS, Masks
from moodmap_udfs.text.model_input import ModelInput
from moodmap_udfs.text.tokens import Tokens

_TWEETS_AT_ONCE = 512


@dataclass(frozen=True)
class Network:
    """Sums a vector a feature, then applies one hidden layer.

    `arrays` holds `slots`, their int8 `vectors` with `scales`, and the weights and bias of the
    `hidden` and `output` layers. With `masks`, it sees no name.
    """

    features: FeatureSet
    arrays: Mapping[str, np.ndarray]
    masks: Masks | None = None
    kind = "network"

    def _read(self, model_input: ModelInput) -> Tokens:
        if self.masks:
            return model_input.masked_norms(self.masks)
        return norms_for(model_input, self.features)

    def hidden(self, tokens: Tokens) -> np.ndarray:
        return self._activated(self._summed(tokens))

    def scores(self, model_input: ModelInput) -> np.ndarray:
        summed = self._summed(self._read(model_input))
        # A few tweets at a time, so that the wide hidden layer never leaves the processor's cache.
        parts = np.array_split(summed, 1 + len(summed) // _TWEETS_AT_ONCE)
        scores = [self._activated(part) @ self.arrays["output_weights"] for part in parts]
        return np.concatenate(scores) + self.arrays["output_bias"]

    def files(self) -> Files:
        features = json.dumps(self.features).encode()
        listed = {MASKS: self.masks.packed} if self.masks else {}
        return {"features.json": features, "weights.npz": pack_arrays(self.arrays), **listed}

    def _summed(self, tokens: Tokens) -> np.ndarray:
        return extract(tokens, self.features).dot(self._rows, self._vectors)

    def _activated(self, summed: np.ndarray) -> np.ndarray:
        hidden = summed @ self.arrays["hidden_weights"]
        hidden += self.arrays["hidden_bias"]
        return np.maximum(hidden, 0, out=hidden)

    @cached_property
    def _rows(self) -> np.ndarray:
        return row_table(self.arrays["slots"])

    @cached_property
    def _vectors(self) -> np.ndarray:
        return weight_rows(self.arrays["vectors"], self.arrays["scales"][:, None])


def load(files: Files) -> Network:
    masks = Masks(files[MASKS]) if MASKS in files else None
    return Network(json.loads(files["features.json"]), unpack_arrays(files["weights.npz"]), masks)
