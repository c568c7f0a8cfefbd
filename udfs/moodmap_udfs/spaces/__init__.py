"""Fitted ways from tweets to the vectors that a classifier reads, one a module with `load`."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import ClassVar, Self, TypeAlias

import numpy as np
from scipy import sparse

from moodmap_udfs.features.featuriser import Featuriser
from moodmap_udfs.plugins import module_of
from moodmap_udfs.runtime.model_files import Files, pack_arrays, unpack_arrays
from moodmap_udfs.text.model_input import ModelInput

Arrays = Mapping[str, np.ndarray]
Matrix: TypeAlias = np.ndarray | sparse.csr_array


@dataclass(frozen=True)
class Vectoriser:
    featuriser: Featuriser
    arrays: Arrays
    kind: ClassVar[str]  # the name of its module

    def vectors(self, model_input: ModelInput) -> Matrix:
        raise NotImplementedError

    def files(self, **more: np.ndarray) -> Files:
        arrays = {**self.arrays, **more, "space": np.array(self.kind)}
        return {"weights.npz": pack_arrays(arrays), **self.featuriser.files()}

    @staticmethod
    def from_files(files: Files) -> "Vectoriser":
        arrays = unpack_arrays(files["weights.npz"])
        kind = str(arrays.pop("space", "weighted"))  # the only one of format 1
        return module_of(__name__, kind).load(Featuriser.load(files), arrays)


@dataclass(frozen=True)
class VectorScorer:
    """A classifier over a vectoriser. Both keep their arrays in one file."""

    vectoriser: Vectoriser
    arrays: Arrays

    def decide(self, vectors: Matrix) -> np.ndarray:
        raise NotImplementedError

    def scores(self, model_input: ModelInput) -> np.ndarray:
        return self.decide(self.vectoriser.vectors(model_input))

    def files(self) -> Files:
        return self.vectoriser.files(**self.arrays)

    @classmethod
    def load(cls, files: Files) -> Self:
        vectoriser = Vectoriser.from_files(files)
        return cls(vectoriser, vectoriser.arrays)
