"""Bytes to text, and text to lines."""

import codecs
import io
import re
from collections.abc import Iterable, Iterator
from typing import Any, AnyStr

import chardet

from moodmap_udfs.ingest import MAX_LINE

# No real text has a lone surrogate, so one stands for each byte that could not be decoded.
UNDECODED = re.compile("[\ud800-\udfff]")
# Runs of such bytes, and the starts of UTF-8 characters, are no Western letters.
_NOT_WESTERN = re.compile("[\udcc2\udcc3]|[\udcc4-\udcf4][\udc80-\udcbf]|[\udc00-\udcff]{3}")
_WESTERN = {0xDC00 + byte: bytes([byte]).decode("cp1252", "replace") for byte in range(256)}
_MOST_BAD_LINES = 4  # for each that is good UTF-8, in a file that is mostly UTF-8


def encoding_of(sample: bytes) -> str:
    """Take whole lines. Only those that are not UTF-8 say anything of another encoding."""
    if sample.count(0) <= len(sample) // 8:  # more are UTF-16's, whose lines cannot be cut so
        lines = [line for line in sample.splitlines(keepends=True) if not line.isascii()]
        others = [line for line in lines if UNDECODED.search(line.decode(errors="moodmap"))]
        if len(others) <= _MOST_BAD_LINES * (len(lines) - len(others)):
            return "utf-8"
        sample = b"".join(others)
    return chardet.detect(sample, prefer_superset=True)["encoding"] or "utf-8"


def decode(chunks: Iterable[bytes], encoding: str) -> Iterator[str]:
    return codecs.iterdecode(chunks, encoding, "moodmap")


def mend_stray_bytes(text: str) -> str:
    """Read lone bytes that are not UTF-8 as Windows-1252, where they almost always come from."""
    return text if _NOT_WESTERN.search(text) else text.translate(_WESTERN)


def lines_of(texts: Iterable[str], line_end: str) -> Iterator[str]:
    """End each line in a line feed, and drop the byte-order marks of files joined into one."""
    for block in whole_lines(texts, line_end):
        yield from _split(block, line_end)


def whole_lines(parts: Iterable[AnyStr], line_end: AnyStr) -> Iterator[AnyStr]:
    """Give blocks of whole lines. A line is cut soon after MAX_LINE, lest it fill the memory."""
    waiting: list[AnyStr] = []
    held = 0
    for part in parts:
        whole, end, rest = part.rpartition(line_end)
        if end:
            waiting += (whole, end)
            yield line_end[:0].join(waiting)
            waiting, held = [], 0
        if held <= MAX_LINE:
            waiting.append(rest)
            held += len(rest)
    if last := line_end[:0].join(waiting):
        yield last + line_end


def _split(text: str, line_end: str) -> Iterator[str]:
    text = text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace(line_end, "\n")
    return io.StringIO(text.removeprefix("\ufeff").replace("\n\ufeff", "\n"), newline="\n")


def _mark_bytes(error: Any) -> tuple[str, int]:
    return "".join(chr(0xDC00 + byte) for byte in error.object[error.start : error.end]), error.end


codecs.register_error("moodmap", _mark_bytes)
