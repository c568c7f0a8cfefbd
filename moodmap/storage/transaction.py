"""Output folders. One is complete once its marker is there, and is replaced only by its like."""

import json
import uuid
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

from moodmap.errors import InputError, OutputError
from moodmap.storage.locks import LEASES, locked
from moodmap.storage.paths import Location

FORMAT_VERSION = 1
PROGRESS = "progress"  # in a staging folder: what a later run with the same stamp may go on from
_STAGING = "_unfinished-"
_SWAP, _CLEARED = "swap.json", "cleared"


@dataclass(frozen=True)
class FolderKind:
    name: str
    marker: str
    entries: tuple[str, ...]  # the first is in every complete folder of this kind


ROWS = ("tweets", "rejected")
SMALL_TABLES = ("timeline", "entity_timeline", "spikes", "words", "examples", "group_entities")
SHEETS = ("top_entities.csv", "for_and_against.csv", "symbols.csv")
REPORT = ("entity_counts", "groups", *SMALL_TABLES, *SHEETS, "clouds", "report.html")
TWEETS = FolderKind("tweets", "run.json", (*ROWS, *REPORT))
MERGED = FolderKind("a report of days", "run.json", ("days.csv", *REPORT))
MODEL = FolderKind(
    "a model",
    "model.json",
    ("classifier", "neutral", "metrics.json", "dictionary.json", "curves.svg"),
)
TAGGER = FolderKind("a tagger", "tagger.json", ("weights.npz", "metrics.json", "teacher"))
EVALUATION = FolderKind("an evaluation", "run.json", ("metrics.json",))
COMPARISON = FolderKind(
    "a comparison", "run.json", ("comparison.csv", "comparison.svg", "comparison.json")
)


@dataclass
class Claim:
    """The right to write a folder."""

    out: Location
    kind: FolderKind
    check_held: Callable[[], None]
    kept: set[str] = field(default_factory=set)  # earlier results that are to stay

    @contextmanager
    def staging(self, stamp: str | None = None) -> Iterator[Location]:
        """Yield a folder to write to, and swap its content in once it has the marker.

        Files that a user added to `out` stay. With a `stamp`, so does a failed run's progress.
        """
        staging = self.out / f"{_STAGING}{stamp or uuid.uuid4().hex[:8]}"
        try:
            (staging / self.kind.marker).delete()
            (staging / ".writable").write(b"")
            yield staging
        except BaseException as error:
            self.check_held()
            if not (staging / PROGRESS).exists():
                staging.delete()
            if isinstance(error, OSError):
                raise OutputError(
                    f"Cannot write to {self.out}: {error.strerror or error}. Earlier results are "
                    "untouched. Mend that, or choose another --out."
                ) from error
            raise
        self.check_held()
        if (staging / self.kind.marker).exists():
            # From here on, whoever comes next can finish the swap.
            (staging / f"{_SWAP}.new").write(to_json(sorted(self.kept)))
            (staging / f"{_SWAP}.new").move(staging / _SWAP)
            _swap(staging, self.out, self.kind)
        for name in _stagings(self.out):
            (self.out / name).delete()


@contextmanager
def claimed(out: Location, kind: FolderKind) -> Iterator[Claim]:
    check_writable(out, kind)
    is_new = not out.exists()
    with locked(out) as check_held:
        _finish_swaps(out, kind)
        check_writable(out, kind)
        try:
            yield Claim(out, kind, check_held)
        finally:
            if is_new and not out.names():
                out.delete()


@contextmanager
def staged(out: Location, kind: FolderKind) -> Iterator[Location]:
    with claimed(out, kind) as claim, claim.staging() as staging:
        yield staging


def settle(folder: Location, kind: FolderKind) -> None:
    """Before a folder is read, let a swap end, or end that of a run that died."""
    if _swapping(folder):
        with locked(folder):
            _finish_swaps(folder, kind)


def to_json(content: object) -> bytes:
    return (json.dumps(content, indent=2, ensure_ascii=False) + "\n").encode()


def read_run(folder: Location, kind: FolderKind = TWEETS) -> dict[str, Any]:
    """Read the `run.json` of an earlier stage's folder."""
    settle(folder, kind)
    if not is_complete(folder, kind):
        raise InputError(
            f"{folder} is not a finished folder of tweets: it lacks run.json or tweets/. "
            "Give the --out folder of `moodmap classify` or `moodmap run`."
        )
    run = json.loads((folder / kind.marker).read())
    if run["format_version"] > FORMAT_VERSION:
        raise InputError(f"{folder} was written by a newer moodmap. Upgrade to read it.")
    return run


def check_writable(out: Location, kind: FolderKind) -> None:
    if out.exists() and not out.is_folder():
        raise OutputError(f"{out} is a file. Give --out a new or empty folder.")
    if results_in(out) and not _swapping(out) and not is_complete(out, kind):
        raise OutputError(
            f"{out} holds files, and they are not {kind.name} from moodmap. "
            "Give --out a new or empty folder."
        )


def results_in(folder: Location) -> list[str]:
    names = folder.names() if folder.is_folder() else []
    return [name for name in names if not name.startswith((_STAGING, LEASES))]


def write_files(folder: Location, files: Mapping[str, bytes]) -> None:
    for name, content in files.items():
        (folder / name).write(content)


def is_complete(folder: Location, kind: FolderKind) -> bool:
    marker = folder / kind.marker
    has_parts = marker.exists() and (folder / kind.entries[0]).exists()
    return has_parts and b'"format_version"' in marker.read()


def _stagings(out: Location) -> list[str]:
    return [name for name in (out.names() if out.is_folder() else ()) if name.startswith(_STAGING)]


def _swapping(out: Location) -> list[Location]:
    return [out / name for name in _stagings(out) if (out / name / _SWAP).exists()]


def _finish_swaps(out: Location, kind: FolderKind) -> None:
    for staging in _swapping(out):
        _swap(staging, out, kind)
        staging.delete()


def _swap(staging: Location, out: Location, kind: FolderKind) -> None:
    """Every step can be repeated. The marker goes first, and comes last."""
    if not (staging / _CLEARED).exists():
        kept = json.loads((staging / _SWAP).read())
        for name in (kind.marker, *kind.entries):
            if name not in kept:
                (out / name).delete()
        (staging / _CLEARED).write(b"")
    _move_into(staging, out, (*kind.entries, kind.marker))
    (staging / _SWAP).delete()


def _move_into(source: Location, target: Location, names: Iterable[str]) -> None:
    for name in names:
        if (source / name).is_folder() and (target / name).exists():
            # An object store moves a folder file by file, and may have been stopped half way.
            _move_into(source / name, target / name, (source / name).names())
        elif (source / name).exists():
            (target / name).delete()
            (source / name).move(target / name)
