"""Bytes to text, and text to lines."""

import codecs
import io
from collections.abc import Iterable, Iterator

import chardet

from moodmap_udfs.ingest import MAX_LINE
from moodmap_udfs.ingest.records import BadRecord, Record

_ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252", "gb18030")
# No real text has a lone surrogate, so one marks the row whose bytes could not be decoded.
codecs.register_error("moodmap", lambda error: ("\udcff", error.end))


def encoding_of(chunk: bytes) -> str | None:
    """Give None for ASCII, which says nothing of what may follow."""
    if b"\0" not in chunk:
        if chunk.isascii():
            return None
        # Among English, a few Chinese words would pass for Western ones.
        chunk = b"".join(word + b" " for word in chunk.split() if not word.isascii())
    found = chardet.detect(chunk, include_encodings=_ENCODINGS, no_match_encoding="utf-8")
    return found["encoding"] or "utf-8"


def decoded(chunks: Iterable[bytes], encoding: str | None) -> Iterator[str]:
    decoder = None
    for chunk in chunks:
        if decoder is not None:
            yield decoder.decode(chunk)
        elif encoding := encoding or encoding_of(chunk):
            decoder = codecs.getincrementaldecoder(encoding)("moodmap")
            yield decoder.decode(chunk)
        else:
            yield chunk.decode("ascii")
    if decoder is not None:
        yield decoder.decode(b"", final=True)  # a character that was cut short


def lines_of(texts: Iterable[str], line_end: str) -> Iterator[str]:
    """End each line in a line feed, and drop the byte-order marks of files joined into one."""
    waiting: list[str] = []
    for text in texts:
        whole, end, rest = text.rpartition(line_end)
        if end:
            yield from _split("".join([*waiting, whole, end]), line_end)
            waiting = []
        waiting.append(rest)
    if last := "".join(waiting):
        yield from _split(last + line_end, line_end)


def plain_posts(
    chunks: Iterator[bytes], *, encoding: str | None, line_end: str
) -> Iterator[Record]:
    for line in lines_of(decoded(chunks, encoding), line_end):
        if post := line.strip():
            yield (post,) if len(post) <= MAX_LINE else BadRecord("too_long", post)


def _split(text: str, line_end: str) -> Iterator[str]:
    text = text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace(line_end, "\n")
    return io.StringIO(text.removeprefix("\ufeff").replace("\n\ufeff", "\n"), newline="\n")
