"""A random forest. The nodes of all trees lie end to end, and a leaf is its own child."""

import numpy as np
from scipy import sparse

from moodmap_udfs.spaces import Matrix, VectorScorer

_TWEETS_AT_ONCE = 128
_NO_VOTES = 1e-3  # keeps the logarithm finite


class Forest(VectorScorer):
    kind = "forest"

    def decide(self, vectors: Matrix) -> np.ndarray:
        starts = range(0, vectors.shape[0], _TWEETS_AT_ONCE)
        parts = [self._votes(vectors[start : start + _TWEETS_AT_ONCE]) for start in starts]
        return np.log(np.concatenate(parts) + _NO_VOTES)

    def _votes(self, vectors: Matrix) -> np.ndarray:
        arrays = self.arrays
        dense = vectors.toarray() if isinstance(vectors, sparse.sparray) else vectors
        nodes = np.repeat(arrays["roots"][:, None], len(dense), axis=1)
        rows = np.arange(len(dense), dtype=np.int32) * dense.shape[1]
        for _ in range(int(arrays["depth"])):
            values = dense.take(rows + arrays["features"].take(nodes))
            nodes = arrays["children"].take(2 * nodes + (values > arrays["thresholds"].take(nodes)))
        return arrays["shares"].take(nodes, axis=0).mean(axis=0)


load = Forest.load
