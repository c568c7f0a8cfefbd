"""The content of a file, whatever it is packed in and whatever its name."""

import io
import lzma
import shutil
import tempfile
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from typing import Any, BinaryIO, cast

from isal.igzip_lib import IsalError
from xopen import xopen, zstd

CHUNK_BYTES = 1 << 20
# What the libraries raise for a file that is damaged, cut short or under a password.
UNPACKING_ERRORS: Any = (
    *(OSError, EOFError, RuntimeError, zipfile.BadZipFile),
    *(IsalError, lzma.LZMAError, zlib.error, zstd.ZstdError),
)


def unpack(stream: BinaryIO, member: str | None = None) -> BinaryIO:
    """Open a `member` of a zip file, or else the file itself, and undo any compression."""
    source = zipfile.ZipFile(stream).open(member) if member else stream  # noqa: SIM115
    # Given a file with a name, xopen would go by the name.
    return cast(BinaryIO, xopen(as_stream(chunks_of(source, 1 << 16)), "rb", threads=0))


def chunks_of(stream: Any, size: int = CHUNK_BYTES) -> Iterator[bytes]:
    return iter(lambda: stream.read(size), b"")


def as_stream(chunks: Iterable[bytes]) -> BinaryIO:
    return io.BufferedReader(_Chunks(filter(None, chunks)))


def spool(stream: BinaryIO) -> BinaryIO:
    """Copy a stream to a temporary file, since a zip file is read from its end."""
    copy = tempfile.TemporaryFile()  # noqa: SIM115
    shutil.copyfileobj(stream, copy)
    return copy


class _Chunks(io.RawIOBase):
    def __init__(self, chunks: Iterator[bytes]) -> None:
        self._chunks, self._rest = chunks, memoryview(b"")

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        self._rest = self._rest or memoryview(next(self._chunks, b""))
        size = min(len(buffer), len(self._rest))
        buffer[:size], self._rest = self._rest[:size], self._rest[size:]
        return size
