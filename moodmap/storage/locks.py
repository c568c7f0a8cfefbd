"""One writer a folder. A second waits for the first, and a dead one is not waited for."""

import threading
import time
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from moodmap.console import console
from moodmap.errors import OutputError
from moodmap.storage.paths import Location

LEASES = "_leases"
BEAT_SECONDS = 3.0
_BEATS_TO_DIE = 15


@contextmanager
def locked(folder: Location) -> Iterator[Callable[[], None]]:
    """Yield a function that fails if the lock has been lost."""
    with _system_lock(folder, folder.on_disk) if folder.on_disk else _Lease(folder).held() as check:
        yield check


@contextmanager
def _system_lock(folder: Location, path: Path) -> Iterator[Callable[[], None]]:
    """The system frees this lock when its process dies."""
    lock = FileLock(path / ".lock")
    try:
        lock.acquire(blocking=False)
    except Timeout:
        _say_waiting(folder)
        lock.acquire()
    except OSError as error:
        raise OutputError(
            f"Cannot write to {folder}: {error.strerror}. Choose another --out."
        ) from error
    try:
        yield lambda: None
    finally:
        lock.release()


class _Lease:
    """A file that its owner keeps rewriting. Object stores have no locks, nor a safe rename.

    Each run writes its own file and then looks for others, so two can never both find none.
    """

    def __init__(self, folder: Location) -> None:
        self._folder, self._name = folder, uuid.uuid4().hex
        self._own = folder / LEASES / self._name
        self._seen: dict[str, tuple[bytes, float]] = {}
        self._is_lost = False

    @contextmanager
    def held(self) -> Iterator[Callable[[], None]]:
        released = threading.Event()
        beating = threading.Thread(target=self._beat, args=(released,))
        try:
            self._acquire()
            beating.start()
            yield self._check
        finally:
            released.set()
            if beating.is_alive():
                beating.join()
            self._own.delete()

    def _acquire(self) -> None:
        has_waited = False
        while True:
            # Of two that wait, the one with the later name stands back.
            if any(name < self._name for name in self._living()):
                self._own.delete()
            else:
                self._renew()
                if not self._living():
                    return
            if not has_waited:
                _say_waiting(self._folder)
            has_waited = True
            time.sleep(BEAT_SECONDS)

    def _living(self) -> list[str]:
        """A lease is dead if it has not changed for long, by our own clock."""
        leases, now, living = self._folder / LEASES, time.monotonic(), []
        for name in set(leases.names() if leases.exists() else ()) - {self._name}:
            try:
                content = (leases / name).read()
            except OSError:
                content = b""  # it is being replaced, or has just gone
            if self._seen.get(name, (None,))[0] != content:
                self._seen[name] = content, now
            if now - self._seen[name][1] > _BEATS_TO_DIE * BEAT_SECONDS:
                (leases / name).delete()
            else:
                living.append(name)
        return living

    def _beat(self, released: threading.Event) -> None:
        while not released.wait(BEAT_SECONDS) and not self._is_lost:
            try:
                self._is_lost = not self._own.exists()
                if not self._is_lost:
                    self._renew()
            except OSError:
                continue  # a passing fault; the next beat may get through

    def _renew(self) -> None:
        self._own.write(uuid.uuid4().bytes)

    def _check(self) -> None:
        if self._is_lost or not self._own.exists():
            raise OutputError(f"This run stalled, and another took over {self._folder}. Run again.")


def _say_waiting(folder: Location) -> None:
    console.print(f"Another run is writing to {folder}. Waiting for it.")
