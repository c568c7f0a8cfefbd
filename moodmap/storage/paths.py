"""Paths on any file system that Spark reads. A path without a scheme needs no JVM."""

import errno
import io
import re
import shutil
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, BinaryIO, Self

from moodmap.errors import InputError, SetupError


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
    def move(self, target: Self) -> None: ...

    @abstractmethod
    def delete(self) -> None:
        """Delete a file or a whole folder, if it is there."""

    def files_in(self, names: Iterable[str]) -> Iterator[str]:
        """List the files of those named files and folders that are there, by relative paths."""
        for name in names:
            entry = self / name
            if entry.is_folder():
                yield from self.files_in(f"{name}/{inner}" for inner in entry.names())
            elif entry.exists():
                yield name

    def read_all(self, names: Iterable[str]) -> dict[str, bytes]:
        return {path: (self / path).read() for path in self.files_in(names)}


def has_scheme(path: str) -> bool:
    return ":/" in path


def locate(path: str | Path) -> Location:
    return _Hadoop(str(path)) if has_scheme(str(path)) else _Local(str(path))


def read_text(path: str) -> str:
    """Read a small file that the user wrote."""
    try:
        return locate(path).read().decode("utf-8-sig")
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}. Check the path.") from error
    except UnicodeDecodeError as error:
        raise InputError(f"{path} is not UTF-8 text. Save it again as UTF-8.") from error


class _Local(Location):
    @property
    def uri(self) -> str:
        return f"file:{Path(self.path).resolve()}"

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
        Path(self.path).rename(target.path)

    def delete(self) -> None:
        if self.is_folder():
            shutil.rmtree(self.path)
        else:
            Path(self.path).unlink(missing_ok=True)


class _Hadoop(Location):
    @property
    def uri(self) -> str:
        return self.path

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
        return io.BufferedReader(_JavaStream(self._call("open")))

    def write(self, content: bytes) -> None:
        stream = self._call("create")
        with _as_os_error(self.path), closing(stream):
            stream.write(content)

    def move(self, target: Location) -> None:
        if not self._call("rename", hadoop_path(target.path)[0]):
            raise OSError(f"Could not move {self} to {target}")

    def delete(self) -> None:
        self._call("delete", True)

    def _call(self, method: str, *arguments: object) -> Any:
        path, configuration = hadoop_path(self.path)
        with _as_os_error(self.path):
            return getattr(path.getFileSystem(configuration), method)(path, *arguments)


@contextmanager
def _as_os_error(path: str) -> Iterator[None]:
    from py4j.protocol import Py4JJavaError

    try:
        yield
    except Py4JJavaError as error:
        cause = str(error.java_exception.getMessage()).partition("\n")[0][:300]
        raise OSError(errno.EIO, cause, path) from error


class _JavaStream(io.RawIOBase):
    def __init__(self, stream: Any) -> None:
        self._stream = stream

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


def copy_folder(source: Location, target: Location) -> None:
    from moodmap.spark.session import jvm

    (origin, configuration), (goal, _) = hadoop_path(source.uri), hadoop_path(target.uri)
    systems = origin.getFileSystem(configuration), goal.getFileSystem(configuration)
    jvm().org.apache.hadoop.fs.FileUtil.copy(
        systems[0], origin, systems[1], goal, False, configuration
    )


def hadoop_path(path: str) -> tuple[Any, Any]:
    """Return Hadoop's object for a path, and the session's Hadoop configuration."""
    from pyspark import SparkContext

    context: Any = SparkContext._active_spark_context
    if context is None:
        raise SetupError(f"{path} is read through Spark. Start a session, or give a local path.")
    return context._jvm.org.apache.hadoop.fs.Path(path), context._jsc.hadoopConfiguration()
