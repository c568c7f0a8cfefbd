"""A model as files in memory, which is how it is stored and how it travels."""

import hashlib
import io
from collections.abc import Mapping

import numpy as np

Files = Mapping[str, bytes]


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


def digest_of(files: Files) -> str:
    digest = hashlib.sha256()
    for name, content in sorted(files.items()):
        digest.update(name.encode() + content)
    return digest.hexdigest()[:16]
