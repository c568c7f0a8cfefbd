"""The start of a file, from which its format is told."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import PurePath
from typing import BinaryIO

import pyarrow as pa

from moodmap.errors import InputError
from moodmap.storage.paths import Location
from moodmap_udfs.ingest import MAX_LINE
from moodmap_udfs.ingest.decoding import decoded, encoding_of, lines_of

SAMPLE_BYTES = 1 << 18
# Hadoop's own zstd needs a native library, which PySpark lacks.
CODECS = "io.airlift.compress.zstd.ZstdCodec,org.apache.parquet.hadoop.codec.ZstandardCodec"
_COMPRESSIONS = {".gz": "gzip", ".zst": "zstd", ".zstd": "zstd", ".bz2": "bz2"}
_SUFFIXES = {b"\x1f\x8b": ".gz", b"\x28\xb5\x2f\xfd": ".zst"}


@dataclass(frozen=True)
class File:
    location: Location

    def __str__(self) -> str:
        return self.location.path

    @property
    def pattern(self) -> str:
        return self.location.pattern

    @cached_property
    def size(self) -> int:
        return self.location.size()

    @property
    def suffix(self) -> str:
        """The suffix before any that names a compression."""
        path = PurePath(str(self))
        return PurePath(path.stem if path.suffix in _COMPRESSIONS else path).suffix.lower()

    def check_whole(self) -> None:
        if PurePath(str(self)).suffix in _COMPRESSIONS:
            with self.open() as stream:
                while stream.read(2**24):
                    pass

    @contextmanager
    def open(self) -> Iterator[BinaryIO]:
        compression = _COMPRESSIONS.get(PurePath(str(self)).suffix)
        try:
            with self.location.open() as raw:
                yield pa.CompressedInputStream(raw, compression) if compression else raw
        except OSError as error:
            cause = error.strerror or error
            raise InputError(f"Cannot read {self}: {cause}. Check that it is whole.") from error


@dataclass(frozen=True)
class FileSample:
    file: File
    content: bytes
    named_encoding: str | None

    @staticmethod
    def of(file: File, encoding: str | None) -> "FileSample":
        with file.open() as stream:
            content = stream.read(SAMPLE_BYTES)
        for magic, suffix in _SUFFIXES.items():
            if content.startswith(magic):
                raise InputError(f"{file} is compressed. Add {suffix} to its name.")
        return FileSample(file, content, encoding)

    @cached_property
    def encoding(self) -> str | None:
        return self.named_encoding or encoding_of(self.content)

    @cached_property
    def text(self) -> str:
        return "".join(decoded([self.content], self.encoding)).removeprefix("\ufeff")

    @cached_property
    def line_end(self) -> str:
        return "\r" if self.text.count("\r") > 3 * self.text.count("\n") else "\n"

    @cached_property
    def lines(self) -> list[str]:
        """The whole lines of the sample, or its start if that is all one line."""
        lines = list(lines_of([self.text], self.line_end))
        if len(self.content) < SAMPLE_BYTES:
            return lines
        if len(lines) == 1 and not any(re.search("[\r\n]", text) for text in self.texts()):
            raise InputError(f"{self.file} is one endless line. Write one post a line.")
        return lines[:-1] or lines

    def texts(self) -> Iterator[str]:
        """Read from the start again, to just past the longest line allowed."""
        with self.file.open() as stream:
            chunks = (stream.read(SAMPLE_BYTES) for _ in range(4 * MAX_LINE // SAMPLE_BYTES + 2))
            yield from decoded(filter(None, chunks), self.encoding)
