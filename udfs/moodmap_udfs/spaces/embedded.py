"""The weighted mean of a text's word `embeddings`, less `centre`, on principal `components`."""

from functools import cached_property

import numpy as np

from moodmap_udfs.spaces import Matrix
from moodmap_udfs.spaces.weighted import Weighted
from moodmap_udfs.text.model_input import ModelInput


class Embedded(Weighted):
    kind = "embedded"

    def vectors(self, model_input: ModelInput) -> Matrix:
        sums = self.dot(model_input, self._embeddings)
        means = sums / np.sqrt((sums**2).mean(axis=1, keepdims=True) + 1e-12)
        return (means - self.arrays["centre"]) @ self.arrays["components"]

    @cached_property
    def _embeddings(self) -> np.ndarray:
        return self.folded(self.arrays["embeddings"])


load = Embedded
