"""Fitted classifiers, one kind a module, each with a function `load(files) -> Scorer`."""

import io
from collections.abc import Mapping
from typing import Protocol

import numpy as np

from moodmap_udfs.plugins import module_of
from moodmap_udfs.text.model_input import Reading

Files = Mapping[str, bytes]


class Scorer(Protocol):
    @property
    def kind(self) -> str:
        """The name of the module that loads it."""

    def scores(self, reading: Reading) -> np.ndarray:
        """Return a row of logits a tweet."""

    def files(self) -> Files:
        """Return what `load` needs, by file name."""


def load_scorer(kind: str, files: Files) -> Scorer:
    return module_of(__name__, kind).load(files)


def pack_scorer(scorer: Scorer) -> Files:
    return {"kind": scorer.kind.encode(), **scorer.files()}


def unpack_scorer(files: Files) -> Scorer:
    return load_scorer(files["kind"].decode(), files)


def pack_arrays(arrays: Mapping[str, np.ndarray]) -> bytes:
    buffer = io.BytesIO()
    np.savez(buffer, allow_pickle=False, **arrays)
    return buffer.getvalue()


def unpack_arrays(packed: bytes) -> dict[str, np.ndarray]:
    return dict(np.load(io.BytesIO(packed), allow_pickle=False))


def nested(folder: str, files: Files) -> Files:
    return {f"{folder}/{name}": content for name, content in files.items()}


def within(folder: str, files: Files) -> Files:
    inside = {name: content for name, content in files.items() if name.startswith(f"{folder}/")}
    return {name.removeprefix(f"{folder}/"): content for name, content in inside.items()}
