"""K nearest neighbours by cosine similarity."""

import numpy as np
from scipy import sparse
from sparse_dot_topn import sp_matmul_topn

from moodmap_udfs.spaces import Matrix, VectorScorer

_NO_VOTES = 1e-3  # keeps the logarithm finite for a label that no neighbour has


class Neighbours(VectorScorer):
    """`values`, `indices` and `offsets` hold a row a feature and a column an example.

    `votes` has a row an example and a column a label.
    """

    kind = "neighbours"

    def decide(self, vectors: Matrix) -> np.ndarray:
        arrays = self.arrays
        parts = arrays["values"], arrays["indices"], arrays["offsets"]
        examples = sparse.csr_array(parts, (vectors.shape[1], len(arrays["votes"])))
        queries = _narrow(sparse.csr_array(vectors))
        nearest = sp_matmul_topn(queries, _narrow(examples), int(arrays["neighbours"]))
        votes = (nearest @ arrays["votes"]).clip(0)
        return np.log(votes / np.maximum(votes.sum(axis=1, keepdims=True), 1e-9) + _NO_VOTES)


load = Neighbours.load


def _narrow(matrix: sparse.csr_array) -> sparse.csr_matrix:
    parts = (matrix.data, matrix.indices.astype(np.int32), matrix.indptr.astype(np.int32))
    return sparse.csr_matrix(parts, matrix.shape, dtype=np.float32)
