"""Some `slots` of the hashed features, each times its `scale`, such as its IDF."""

from functools import cached_property

import numpy as np
from scipy import sparse

from moodmap_udfs.features.blocks import row_table, weight_rows
from moodmap_udfs.spaces import Matrix, Space
from moodmap_udfs.text.model_input import Reading


class Weighted(Space):
    kind = "weighted"

    def vectors(self, reading: Reading) -> Matrix:
        counts = self.featuriser.extract(reading).matrix(self._rows, len(self.scale) + 1)
        return counts[:, 1:] @ sparse.diags_array(self.scale)

    def folded(self, weights: np.ndarray) -> np.ndarray:
        return weight_rows(weights * self.scale[:, None])

    def dot(self, reading: Reading, folded: np.ndarray) -> np.ndarray:
        """Multiply the vectors by some `folded` weights, without building them."""
        return self.featuriser.extract(reading).dot(self._rows, folded)

    @cached_property
    def scale(self) -> np.ndarray:
        # Format 1 has it in the classifier's weights.
        return self.arrays.get("scale", np.ones(len(self.arrays["slots"]), np.float32))

    @cached_property
    def _rows(self) -> np.ndarray:
        return row_table(self.arrays["slots"])


load = Weighted
