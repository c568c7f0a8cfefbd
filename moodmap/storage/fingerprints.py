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


def stamp_of(*parts: object) -> str:
    """Other code may give other results, so it is part of every stamp."""
    return digest(_code(), *parts)


def content_of(folder: Location, names: Iterable[str]) -> str:
    """Digest the names and sizes of the files in some entries. Moving them changes neither."""
    return digest([(path, (folder / path).size()) for path in folder.files_in(names)])


@cache
def _code() -> str:
    roots = (Path(__file__).parent, Path(moodmap_udfs.__file__).parent)
    files = (
        file
        for root in roots
        for kind in ("*.py", "page.*", "*.jinja")
        for file in sorted(root.rglob(kind))
    )
    return hashlib.sha256(b"".join(f.read_bytes() for f in files if f.suffix != ".pyc")).hexdigest()
