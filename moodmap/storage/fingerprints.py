"""Digests of what a result was made from, by which a rerun knows what it may skip."""

import hashlib
import json
from collections.abc import Iterable
from functools import cache
from pathlib import Path

import moodmap_udfs
from moodmap.storage.paths import Location


def digest(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts, default=repr, sort_keys=True).encode()).hexdigest()[:16]


def fingerprint(*parts: object) -> str:
    """Other code may give other results, so it is part of every fingerprint."""
    return digest(_code(), *parts)


def digest_files(folder: Location, files: Iterable[str]) -> str:
    """Digest the names and sizes of some files. Moving them together changes neither."""
    return digest([(file, (folder / file).size()) for file in sorted(files)])


@cache
def _code() -> str:
    roots = (Path(__file__).parents[1], Path(moodmap_udfs.__file__).parent)
    files = (
        file
        for root in roots
        for kind in ("*.py", "*.css", "*.js", "*.jinja")
        for file in sorted(root.rglob(kind))
    )
    return hashlib.sha256(b"".join(f.read_bytes() for f in files)).hexdigest()
