"""Which files of a folder moodmap wrote. It reads no others as its own, and deletes no others."""

import hashlib
import json
import re
from collections.abc import Collection, Iterable
from typing import TypedDict

from moodmap.storage.layouts import FolderKind
from moodmap.storage.paths import Location, to_json

INVENTORY = ".written.json"


class _Inventory(TypedDict):
    kind: str
    marker: str  # a digest, since a marker may be copied over without the hidden files
    files: list[str]


def write_inventory(folder: Location, kind: FolderKind, files: Iterable[str]) -> None:
    marker = _digest((folder / kind.marker).read())
    (folder / INVENTORY).write(to_json(_Inventory(kind=kind.name, marker=marker, files=[*files])))


def is_complete(folder: Location, kind: FolderKind) -> bool:
    """Whether the folder is a finished one of this kind."""
    if not (folder / kind.marker).exists():
        return False
    marker = (folder / kind.marker).read()
    if inventory := _read_inventory(folder, marker):
        return inventory["kind"] == kind.name
    return (folder / kind.telltale).exists() and b'"format_version"' in marker


def written_files(folder: Location, kind: FolderKind) -> list[str]:
    """List moodmap's files that are there, but for the marker, by their relative paths."""
    if not (folder / kind.marker).exists():
        return []
    marker = (folder / kind.marker).read()
    if inventory := _read_inventory(folder, marker):
        return present(folder, set(inventory["files"]))
    return usual_files(folder, kind, marker)


def usual_files(folder: Location, kind: FolderKind, marker: bytes) -> list[str]:
    """Without an inventory, as up to version 0.2, moodmap's files are known by their names."""
    return list(filter(re.compile(kind.usual_files(marker)).fullmatch, folder.files_in()))


def present(folder: Location, files: Collection[str]) -> list[str]:
    """Keep the files that a listing of the folder finds, so that none lies outside it."""
    entries = {entry_of(file) for file in files}.intersection(folder.names())
    return [file for file in folder.files_in(sorted(entries)) if file in files]


def entry_of(file: str) -> str:
    """Give the first step of a relative path."""
    return file.partition("/")[0]


def _read_inventory(folder: Location, marker: bytes) -> _Inventory | None:
    if not (folder / INVENTORY).exists():
        return None
    inventory = json.loads((folder / INVENTORY).read())
    return inventory if inventory["marker"] == _digest(marker) else None


def _digest(marker: bytes) -> str:
    return hashlib.sha256(marker).hexdigest()[:16]
