"""Paths on any file system that Spark reads. A path without a scheme needs no JVM."""

import errno
import io
import json
import re
import shutil
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, BinaryIO, Self

from moodmap.errors import InputError


@dataclass(frozen=True)
class Location(ABC):
    path: str

    def __truediv__(self, name: str) -> Self:
        return type(self)(f"{self.path.rstrip('/')}/{name}")

    def __str__(self) -> str:
        return self.path

    @property
    @abstractmethod
    def uri(self) -> str:
        """The path as Spark is to be given it."""

    @property
    def pattern(self) -> str:
        """The path as Spark's readers are to be given it: they take `[` and `*` for a glob."""
        return re.sub(r"[][{}*?\\]", r"\\\g<0>", self.uri)

    @property
    @abstractmethod
    def on_disk(self) -> Path | None:
        """The path on this machine, if it is one."""

    @abstractmethod
    def exists(self) -> bool: ...

    @abstractmethod
    def is_folder(self) -> bool: ...

    @abstractmethod
    def names(self) -> list[str]:
        """List a folder, leaving out hidden files."""

    @abstractmethod
    def size(self) -> int: ...

    @abstractmethod
    def version(self) -> object:
        """Give what changes when the file does."""

    @abstractmethod
    def open(self) -> BinaryIO: ...

    def read(self) -> bytes:
        with self.open() as stream:
            return stream.read()

    @abstractmethod
    def write(self, content: bytes) -> None: ...

    @abstractmethod
    def move(self, target: Self) -> None:
        """Move a file, and make the folder that it goes into."""

    @abstractmethod
    def delete(self) -> None:
        """Delete a file or a whole folder, if it is there."""

    @abstractmethod
    def delete_if_empty(self) -> None:
        """Delete a folder that holds nothing, not even a hidden file."""

    def identity(self) -> object:
        """Give what every spelling of one file's path, and every link to it, has in common."""
        if self.on_disk is None:
            return _hadoop_path(self.path)[0].toString()
        status = self.on_disk.stat()
        return status.st_dev, status.st_ino

    def files_in(self, names: Iterable[str] | None = None) -> Iterator[str]:
        """List the files of the named entries, or of all, by their relative paths."""
        for name in self.names() if names is None else names:
            entry = self / name
            if entry.is_folder():
                yield from self.files_in(f"{name}/{inner}" for inner in entry.names())
            elif entry.exists():
                yield name

    def read_all(self, names: Iterable[str] | None = None) -> dict[str, bytes]:
        return {path: (self / path).read() for path in self.files_in(names)}


def has_scheme(path: str) -> bool:
    return ":/" in path


def locate(path: str | Path) -> Location:
    return _Hadoop(str(path)) if has_scheme(str(path)) else _Local(str(path))


def write_files(folder: Location, files: Mapping[str, bytes]) -> None:
    for name, content in files.items():
        (folder / name).write(content)


def to_json(content: object) -> bytes:
    return (json.dumps(content, indent=2, ensure_ascii=False) + "\n").encode()


def read_text(path: str, remedy: str = "Check the path.") -> str:
    """Read a small file that the user wrote, in whatever encoding."""
    from moodmap_udfs.ingest import decoding  # `--help` must not wait for it

    try:
        content = locate(path).read()
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}. {remedy}") from error
    text = "".join(decoding.decode([content], decoding.encoding_of(content)))
    if decoding.UNDECODED.search(text := decoding.mend_stray_bytes(text)):
        raise InputError(f"{path} is not text in one encoding. Save it again as UTF-8.")
    return text.removeprefix("\ufeff")


class _Local(Location):
    @property
    def uri(self) -> str:
        return f"file:{Path(self.path).resolve()}"

    @property
    def on_disk(self) -> Path:
        return Path(self.path)

    def exists(self) -> bool:
        return Path(self.path).exists()

    def is_folder(self) -> bool:
        return Path(self.path).is_dir()

    def names(self) -> list[str]:
        return sorted(entry.name for entry in Path(self.path).glob("[!.]*"))

    def size(self) -> int:
        return Path(self.path).stat().st_size

    def version(self) -> object:
        # A copy can keep the time of the last change to the content, but not the other.
        status = Path(self.path).stat()
        return status.st_size, status.st_mtime_ns, status.st_ctime_ns

    def open(self) -> BinaryIO:
        return Path(self.path).open("rb")

    def write(self, content: bytes) -> None:
        Path(self.path).parent.mkdir(parents=True, exist_ok=True)
        Path(self.path).write_bytes(content)

    def move(self, target: Location) -> None:
        Path(target.path).parent.mkdir(parents=True, exist_ok=True)
        shutil.move(self.path, target.path)  # a link may lead to another disk

    def delete(self) -> None:
        if self.is_folder() and not Path(self.path).is_symlink():
            shutil.rmtree(self.path)
        else:
            Path(self.path).unlink(missing_ok=True)

    def delete_if_empty(self) -> None:
        with suppress(OSError):
            Path(self.path).rmdir()


class _Hadoop(Location):
    @property
    def uri(self) -> str:
        return self.path

    @property
    def on_disk(self) -> Path | None:
        local = re.fullmatch("file:(?://[^/]*)?(/.*)", self.path)
        return Path(local[1]) if local else None

    def exists(self) -> bool:
        return self._call("exists")

    def is_folder(self) -> bool:
        return self._call("isDirectory")

    def names(self) -> list[str]:
        names = [status.getPath().getName() for status in self._call("listStatus")]
        return sorted(name for name in names if not name.startswith("."))

    def size(self) -> int:
        return self._call("getFileStatus").getLen()

    def version(self) -> object:
        # It has the size, the times and any ETag. Reading a file moves its time of access.
        return re.sub(r"access_time=\d+", "", self._call("getFileStatus").toString())

    def open(self) -> BinaryIO:
        if not self.exists():
            raise FileNotFoundError(errno.ENOENT, "No such file", self.path)
        return io.BufferedReader(_JavaStream(self._call("open"), self.size), 1 << 16)

    def write(self, content: bytes) -> None:
        stream = self._call("create")
        with _as_os_error(self.path), closing(stream):
            stream.write(content)

    def move(self, target: Location) -> None:
        goal, system = _hadoop_path(target.path)
        with _as_os_error(target.path):
            system.mkdirs(goal.getParent())
        if not self._call("rename", goal):
            raise OSError(f"Could not move {self} to {target}")

    def delete(self) -> None:
        self._call("delete", True)

    def delete_if_empty(self) -> None:
        with suppress(OSError):
            self._call("delete", False)

    def _call(self, method: str, *arguments: object) -> Any:
        with _as_os_error(self.path):
            path, system = _hadoop_path(self.path)
            return getattr(system, method)(path, *arguments)


@contextmanager
def _as_os_error(path: str) -> Iterator[None]:
    from py4j.protocol import Py4JJavaError

    try:
        yield
    except Py4JJavaError as error:
        cause = str(error.java_exception.getMessage()).partition("\n")[0][:300]
        raise OSError(errno.EIO, cause, path) from error


class _JavaStream(io.RawIOBase):
    def __init__(self, stream: Any, size: Callable[[], int]) -> None:
        self._stream, self._size = stream, size

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        if whence != io.SEEK_SET:
            offset += self._stream.getPos() if whence == io.SEEK_CUR else self._size()
        with _as_os_error(""):
            if offset != self._stream.getPos():
                self._stream.seek(offset)
        return offset

    def readable(self) -> bool:
        return True

    def readall(self) -> bytes:
        with _as_os_error(""):
            return bytes(self._stream.readAllBytes())

    def readinto(self, buffer: Any) -> int:
        content = self._stream.readNBytes(len(buffer))
        buffer[: len(content)] = content
        return len(content)

    def close(self) -> None:
        if not self.closed:
            self._stream.close()
        super().close()


def copy_path(source: Location, target: Location) -> None:
    """Copy a file or a folder, also from one file system to another."""
    from moodmap.spark.internals import hadoop_copy

    with _as_os_error(target.path):
        hadoop_copy(source.uri, target.uri)


def _hadoop_path(path: str) -> tuple[Any, Any]:
    from moodmap.spark.internals import hadoop_path  # a local path needs no PySpark

    return hadoop_path(path)
