"""An input's files, and the start of one, from which its format is told."""

import re
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import PurePath
from typing import BinaryIO

from moodmap.errors import InputError
from moodmap.storage.paths import Location
from moodmap_udfs.ingest import MAX_LINE
from moodmap_udfs.ingest.containers import UNPACKING_ERRORS, chunks_of, unpack
from moodmap_udfs.ingest.decoding import decode, encoding_of, lines_of

SAMPLE_BYTES = 1 << 18
_COMPRESSIONS = (".gz", ".zst", ".zstd", ".bz2", ".xz")
_SIGNATURES = (b"\x1f\x8b", b"\x28\xb5\x2f\xfd", b"BZh", b"\xfd7zXZ")


@dataclass(frozen=True)
class File:
    location: Location
    member: str | None = None  # of a zip file

    def __str__(self) -> str:
        return f"{self.location}/{self.member}" if self.member else self.location.path

    @cached_property
    def size(self) -> int:
        return self.location.size()

    @property
    def suffix(self) -> str:
        """The suffix before any that names a compression."""
        path = PurePath(str(self).lower())
        return PurePath(path.stem if path.suffix in _COMPRESSIONS else path).suffix

    @cached_property
    def is_packed(self) -> bool:
        """Whether Spark would not find the content as it lies."""
        with self.location.open() as raw:
            is_compressed = raw.read(8).startswith(_SIGNATURES)
        return bool(self.member) or is_compressed or str(self).endswith(_COMPRESSIONS)

    @contextmanager
    def open(self) -> Iterator[BinaryIO]:
        with self._naming_damage(), self.location.open() as raw:
            yield unpack(raw, self.member)

    def list_members(self) -> list[str]:
        with self._naming_damage(), self.location.open() as raw:
            entries = zipfile.ZipFile(raw).infolist()
        return sorted({entry.filename for entry in entries if not entry.is_dir()})

    def check_whole(self) -> None:
        if self.is_packed:
            with self.open() as stream:
                for _ in chunks_of(stream):
                    pass

    @contextmanager
    def _naming_damage(self) -> Iterator[None]:
        try:
            yield
        except UNPACKING_ERRORS as error:
            cause = str(getattr(error, "strerror", None) or error).rstrip(".")
            raise InputError(f"Cannot read {self}: {cause}. Check that it is whole.") from error


@dataclass(frozen=True)
class FileSample:
    file: File
    content: bytes
    named_encoding: str | None

    @staticmethod
    def of(file: File, encoding: str | None) -> "FileSample":
        with file.open() as stream:
            return FileSample(file, stream.read(SAMPLE_BYTES), encoding)

    @property
    def is_whole(self) -> bool:
        return len(self.content) < SAMPLE_BYTES

    @cached_property
    def encoding(self) -> str:
        # The sample may end inside a character.
        whole = self.content if self.is_whole else self.content.rstrip(bytes(range(128, 256)))
        return self.named_encoding or encoding_of(whole)

    @property
    def is_guessed_utf8(self) -> bool:
        """If so, rows further on may yet have letters in another encoding."""
        return not self.named_encoding and self.encoding == "utf-8"

    @cached_property
    def text(self) -> str:
        return "".join(decode([self.content], self.encoding)).removeprefix("\ufeff")

    @cached_property
    def line_end(self) -> str:
        return "\r" if self.text.count("\r") > 3 * self.text.count("\n") else "\n"

    @cached_property
    def lines(self) -> list[str]:
        """The whole lines of the sample, or its start if that is all one line."""
        lines = list(lines_of([self.text], self.line_end))
        if self.is_whole:
            return lines
        if len(lines[-1]) > len(self.text) / 2:
            rest = "".join(self.read_on(len(self.text) + MAX_LINE))[len(self.text) :]
            if len(rest) >= MAX_LINE and not re.search("[\r\n]", rest):
                raise endless_line(self.file)
        return lines[:-1] or lines

    def read_on(self, characters: int) -> Iterator[str]:
        """Read from the start again, to just past so many characters."""
        with self.file.open() as stream:
            for text in decode(chunks_of(stream, SAMPLE_BYTES), self.encoding):
                yield text
                if (characters := characters - len(text)) < 0:
                    return


def endless_line(file: File) -> InputError:
    return InputError(f"{file} has a line of over {MAX_LINE:,} characters. Write one post a line.")
