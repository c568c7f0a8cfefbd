"""Some `slots` of the hashed features, each times its `scale`, such as its IDF."""

from functools import cached_property

import numpy as np
from scipy import sparse

from moodmap_udfs.features.blocks import row_table, weight_rows
from moodmap_udfs.spaces import Matrix, Vectoriser
from moodmap_udfs.text.model_input import ModelInput


class Weighted(Vectoriser):
    kind = "weighted"

    def vectors(self, model_input: ModelInput) -> Matrix:
        counts = self.featuriser.extract(model_input).matrix(self._rows, len(self.scale) + 1)
        return counts[:, 1:] @ sparse.diags_array(self.scale)

    def folded(self, weights: np.ndarray) -> np.ndarray:
        return weight_rows(weights, self.scale[:, None])

    def dot(self, model_input: ModelInput, folded: np.ndarray) -> np.ndarray:
        """Multiply the vectors by some `folded` weights, without building them."""
        return self.featuriser.extract(model_input).dot(self._rows, folded)

    @cached_property
    def scale(self) -> np.ndarray:
        # Format 1 has it in the classifier's weights.
        return self.arrays.get("scale", np.ones(len(self.arrays["slots"]), np.float32))

    @cached_property
    def _rows(self) -> np.ndarray:
        return row_table(self.arrays["slots"])


load = Weighted
