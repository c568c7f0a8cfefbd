"""Write a folder all at once or not at all, and read one whole while others may replace it."""

from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass

from moodmap.errors import OutputError
from moodmap.storage.inventory import entry_of, is_complete, written_files
from moodmap.storage.layouts import FolderKind
from moodmap.storage.locks import LEASES, locked
from moodmap.storage.paths import Location, locate, write_files
from moodmap.storage.swap import (
    PROGRESS,
    STAGING,
    finish_swap,
    is_swapping,
    plan_swap,
    stagings_in,
)


@dataclass(frozen=True)
class OutputTransaction:
    """The right to write a folder, for as long as its lock is held."""

    out: Location
    kind: FolderKind
    check_held: Callable[[], None]

    @contextmanager
    def staging(self, name: str = "new", kept: Collection[str] = ()) -> Iterator[Location]:
        """Yield a folder to write to, and commit its files if it then has the marker.

        The entries of `out` that are in `kept` by then stay. After a failure, the folder remains
        if it has any PROGRESS, for the next try under this `name`.
        """
        staging = self.out / f"{STAGING}{name}"
        try:
            self._discard_without_progress()
            (staging / self.kind.marker).delete()
            (staging / ".writable").write(b"")
            yield staging
            self.check_held()
            if (staging / self.kind.marker).exists():
                plan_swap(staging, self.out, self.kind, kept)
        except BaseException as error:
            self.check_held()
            self._discard_without_progress()
            if isinstance(error, OSError):
                raise OutputError(
                    f"Cannot write to {self.out}: {error.strerror or error}. Earlier results are "
                    "untouched. Mend that, or choose another --out."
                ) from error
            raise
        _finish_swaps(self.out, self.kind)
        staging.delete()

    def discard_unfinished(self) -> None:
        for staging in stagings_in(self.out):
            staging.delete()

    def _discard_without_progress(self) -> None:
        for staging in stagings_in(self.out):
            if not (staging / PROGRESS).exists() and not is_swapping(staging):
                staging.delete()


@contextmanager
def transaction(out: Location, kind: FolderKind) -> Iterator[OutputTransaction]:
    check_writable(out, kind)
    is_new = not out.exists()
    with locked(out) as check_held:
        _finish_swaps(out, kind)
        check_writable(out, kind)
        try:
            yield OutputTransaction(out, kind, check_held)
        finally:
            if is_new and not out.names():
                out.delete()


def write_folder(out: Location, kind: FolderKind, files: Mapping[str, bytes]) -> None:
    with transaction(out, kind) as held, held.staging() as staging:
        write_files(staging, files)


def check_writable(out: Location, kind: FolderKind) -> None:
    if out.exists() and not out.is_folder():
        raise OutputError(f"{out} is a file. Give --out a new or empty folder.")
    _check_link(out / kind.telltale, kind)
    has_results = results_in(out) and not any(map(is_swapping, stagings_in(out)))
    if has_results and not is_complete(out, kind):
        raise OutputError(
            f"{out} holds files, and they are not {kind.name} from moodmap. "
            "Give --out a new or empty folder."
        )


def recover(folder: Location, kind: FolderKind) -> None:
    """Before a folder is read, let a swap end, or end that of a run that died."""
    if any(map(is_swapping, stagings_in(folder))):
        with locked(folder):
            _finish_swaps(folder, kind)


def read_snapshot(
    folder: Location, kind: FolderKind, is_wanted: Callable[[str], bool] = lambda entry: True
) -> dict[str, bytes]:
    """Read the marker and moodmap's files, all from one commit. Without a marker, give nothing.

    A reader may have no right to lock, so it reads again if the marker changed meanwhile.
    """
    marker = folder / kind.marker
    while True:
        recover(folder, kind)
        before, failure, files = _version_of(marker), None, {}
        try:
            names = [file for file in written_files(folder, kind) if is_wanted(entry_of(file))]
            files = folder.read_all([kind.marker, *names])
        except OSError as error:
            failure = error
        if not any(map(is_swapping, stagings_in(folder))) and _version_of(marker) == before:
            if failure:
                raise failure
            return files


def results_in(folder: Location) -> list[str]:
    names = folder.names() if folder.is_folder() else []
    return [name for name in names if not name.startswith((STAGING, LEASES))]


def _version_of(file: Location) -> object:
    try:
        return file.version()
    except OSError:
        return None


def _finish_swaps(out: Location, kind: FolderKind) -> None:
    for staging in filter(is_swapping, stagings_in(out)):
        finish_swap(staging, out, kind)


def _check_link(entry: Location, kind: FolderKind) -> None:
    """Results follow a link, such as one to a larger disk, but not into another run's folder."""
    if entry.on_disk is None or not entry.on_disk.is_symlink():
        return
    target = entry.on_disk.resolve()
    if not target.exists():
        raise OutputError(f"{entry} links to {target}, which is not there. Mend the link.")
    if target.parent != entry.on_disk.parent.resolve() and is_complete(locate(target.parent), kind):
        raise OutputError(
            f"{entry} links into {target.parent}, whose results a run here would replace. "
            "Choose another --out."
        )
