"""The `weights` and `bias` of a linear SVM, a logistic regression or naive Bayes."""

from functools import cached_property
from typing import cast

import numpy as np

from moodmap_udfs.spaces import Matrix, VectorScorer
from moodmap_udfs.spaces.weighted import Weighted
from moodmap_udfs.text.model_input import ModelInput


class Linear(VectorScorer):
    kind = "linear"

    def decide(self, vectors: Matrix) -> np.ndarray:
        return vectors @ self.arrays["weights"] + self.arrays["bias"]

    def scores(self, model_input: ModelInput) -> np.ndarray:
        if type(self.vectoriser) is not Weighted:
            return super().scores(model_input)
        return self.vectoriser.dot(model_input, self._folded) + self.arrays["bias"]

    @cached_property
    def _folded(self) -> np.ndarray:
        return cast(Weighted, self.vectoriser).folded(self.arrays["weights"])


load = Linear.load
