"""Put a staging folder's files in the place of the old ones, so that a crash loses neither.

The plan is written first. Each step after it can be repeated, by whoever opens the folder next.
"""

import json
from collections.abc import Collection, Iterable
from pathlib import PurePosixPath

from moodmap.errors import OutputError
from moodmap.storage.inventory import (
    INVENTORY,
    entry_of,
    present,
    usual_files,
    write_inventory,
    written_files,
)
from moodmap.storage.layouts import FolderKind
from moodmap.storage.paths import Location, to_json

STAGING = "_unfinished-"
PROGRESS = "progress"  # in a staging folder: what a later try may go on from
_PLAN, _CLEARED = "swap.json", "cleared"


def stagings_in(out: Location) -> list[Location]:
    names = out.names() if out.is_folder() else []
    return [out / name for name in names if name.startswith(STAGING)]


def is_swapping(staging: Location) -> bool:
    return (staging / _PLAN).exists()


def plan_swap(staging: Location, out: Location, kind: FolderKind, kept: Collection[str]) -> None:
    """`kept` names the entries of `out` that stay as they are."""
    earlier = written_files(out, kind)
    new = list(staging.files_in(set(staging.names()) - {PROGRESS, kind.marker, f"{_PLAN}.new"}))
    _check_has_room(out, set(new).difference(earlier))
    stale = [file for file in earlier if entry_of(file) not in kept]
    write_inventory(staging, kind, sorted({*new, *set(earlier).difference(stale)}))
    (staging / f"{_PLAN}.new").write(to_json({"stale": stale, "new": new}))
    (staging / f"{_PLAN}.new").move(staging / _PLAN)


def finish_swap(staging: Location, out: Location, kind: FolderKind) -> None:
    """The marker goes first, and comes last."""
    stale, new = _read_plan(staging, out, kind)
    if not (staging / _CLEARED).exists():
        _delete(out, [kind.marker, INVENTORY, *present(out, set(stale))])
        (staging / _CLEARED).write(b"")
    for file in (*present(staging, set(new)), INVENTORY, kind.marker):
        if (staging / file).exists():
            (out / file).delete()  # a move between disks is a copy, and may have been cut short
            (staging / file).move(out / file)
    (staging / _PLAN).delete()
    staging.delete()


def _read_plan(staging: Location, out: Location, kind: FolderKind) -> tuple[list[str], list[str]]:
    plan = json.loads((staging / _PLAN).read())
    if isinstance(plan, dict):
        return plan["stale"], plan["new"]
    # Up to version 0.2, the plan was a list of the entries to keep.
    if not (staging / kind.marker).exists():
        return [], []
    marker = (staging / kind.marker).read()
    stale = [file for file in usual_files(out, kind, marker) if entry_of(file) not in plan]
    return stale, usual_files(staging, kind, marker)


def _check_has_room(out: Location, files: Collection[str]) -> None:
    taken = [file for file in files if (out / file).exists()]
    taken += [name for name in _folders_of(files) if not _is_folder_or_nothing(out / name)]
    if taken:
        raise OutputError(
            f"{out / min(taken)} is not from moodmap, and a result needs its name. "
            "Move it, and run again."
        )


def _is_folder_or_nothing(place: Location) -> bool:
    return place.is_folder() or not place.exists()


def _delete(out: Location, files: list[str]) -> None:
    for file in map(PurePosixPath, files):
        (out / str(file)).delete()
        if out.on_disk:  # up to version 0.2, Hadoop's checksum lay beside it
            (out / str(file.with_name(f".{file.name}.crc"))).delete()
    for name in sorted(_folders_of(files), reverse=True):
        (out / name).delete_if_empty()


def _folders_of(files: Iterable[str]) -> set[str]:
    return {str(folder) for file in files for folder in PurePosixPath(file).parents[:-1]}
