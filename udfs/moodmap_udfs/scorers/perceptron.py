"""A network with two hidden layers of sigmoids."""

import numpy as np
from scipy.special import expit

from moodmap_udfs.spaces import Matrix, VectorScorer


class Perceptron(VectorScorer):
    kind = "perceptron"

    def decide(self, vectors: Matrix) -> np.ndarray:
        def layer(number: int, inputs: Matrix) -> np.ndarray:
            return inputs @ self.arrays[f"weights_{number}"] + self.arrays[f"bias_{number}"]

        return layer(2, expit(layer(1, expit(layer(0, vectors)))))


load = Perceptron.load
