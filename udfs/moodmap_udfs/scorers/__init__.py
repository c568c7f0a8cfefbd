"""Fitted classifiers, one kind a module, each with a function `load(files) -> Scorer`."""

from typing import Protocol

import numpy as np

from moodmap_udfs.plugins import module_of
from moodmap_udfs.runtime.model_files import Files
from moodmap_udfs.text.model_input import ModelInput

MULTITASK = "multitask"  # the kind of the bundled model `accurate`
SLOW_KINDS = (
    MULTITASK,
    "encoder",
)  # they read hundreds of tweets a second, not hundreds of thousands


class Scorer(Protocol):
    @property
    def kind(self) -> str:
        """The name of the module that loads it."""

    def scores(self, model_input: ModelInput) -> np.ndarray:
        """Return a row of logits a tweet."""

    def files(self) -> Files:
        """Return what `load` needs, by file name."""


def load_scorer(kind: str, files: Files) -> Scorer:
    return module_of(__name__, kind).load(files)


def pack_scorer(scorer: Scorer) -> Files:
    return {"kind": scorer.kind.encode(), **scorer.files()}


def unpack_scorer(files: Files) -> Scorer:
    return load_scorer(files["kind"].decode(), files)
