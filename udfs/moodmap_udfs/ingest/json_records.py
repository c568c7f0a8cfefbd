"""JSON objects, however they are laid out: in an array, indented, or one after another."""

import json
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any

import msgspec

from moodmap_udfs.ingest import MAX_LINE
from moodmap_udfs.ingest.decoding import decode
from moodmap_udfs.ingest.records import BadRecord, Record

# A Twitter archive assigns its array to a variable.
_BETWEEN = re.compile(r"(?:[\s,;\[\]\ufeff]++|window\.YTD\.[\w.]+ ?=)*+")
_LOOK_AHEAD = 100  # an error this near the end of the buffer may only be a cut
_DECODER = json.JSONDecoder(strict=False)
_SKIMMER = msgspec.json.Decoder(list[msgspec.Raw])  # it checks each element, and builds none
_MOST_CUTS = 8


def json_documents(chunks: Iterator[bytes], *, encoding: str) -> Iterator[Record]:
    return documents_of(decode(chunks, encoding))


def json_table(chunks: Iterator[bytes], *, encoding: str) -> Iterator[Record]:
    """Read a file that is one object, and yield each row that it holds as an object of its own."""
    rows = rows_in(json.loads("".join(decode(chunks, encoding)).lstrip("\ufeff"), strict=False))
    return ((json.dumps(row),) for row in rows)


def rows_in(document: dict[str, Any]) -> Iterator[dict[str, Any]]:
    """Give the rows of a table as pandas writes one, or else those of the longest list."""
    if rows := pandas_rows(document):
        return rows
    lists = (value for value in document.values() if isinstance(value, list))
    return (row for row in max(lists, key=len, default=[]) if isinstance(row, dict))


def pandas_rows(document: dict[str, Any]) -> Iterator[dict[str, Any]] | None:
    """`to_json` writes a table by its columns unless told to go by `index`, or to `split` it."""
    if {"columns", "data"} <= document.keys() <= {"columns", "index", "data"}:
        return (dict(zip(document["columns"], row, strict=False)) for row in document["data"])
    tables = list(document.values())
    if not tables or not all(isinstance(each, dict) and each for each in tables):
        return None
    if all(map(str.isdecimal, document)):
        return iter(tables)
    if all(each.keys() == tables[0].keys() for each in tables) and all(
        map(str.isdecimal, tables[0])
    ):
        return ({name: column[row] for name, column in document.items()} for row in tables[0])
    return None


def documents_of(texts: Iterable[str]) -> Iterator[Record]:
    """Yield each object as it is written. A broken one costs none of those after it."""
    remaining = iter(texts)
    buffer, place, is_over = "\n", 0, False
    goes_on = False  # whether the buffer starts inside an object that was too long
    is_skimmed = False
    while True:
        start = _BETWEEN.match(buffer, place).end()  # type: ignore[union-attr]
        if is_over and start == len(buffer):
            return
        if not is_skimmed and "," in buffer[place:start] and buffer.startswith("{", start):
            objects, place = _skim(buffer, place, start)
            yield from ((each,) for each in objects)
            is_skimmed, goes_on = True, goes_on and not objects
            continue
        is_final = is_over or len(buffer) - start > MAX_LINE
        if ending := _ending(buffer, place, start, is_final):
            place, is_whole = ending
            written = buffer[start:place]
            if is_whole and len(written) <= MAX_LINE:
                yield (written,)
            elif not goes_on:
                reason = "too_long" if len(written) > MAX_LINE else "malformed"
                yield BadRecord(reason, written.strip())
            goes_on = not is_whole and place == len(buffer)
            continue
        # Doubling keeps the time linear when one object spans many texts.
        parts, needed = [buffer[place:]], len(buffer) - place + 1
        while needed > 0 and not is_over:
            text = next(remaining, None)
            is_over = text is None
            parts.append(text or "")
            needed -= len(parts[-1])
        buffer, place, is_skimmed = "".join(parts), 0, False


def _skim(buffer: str, place: int, start: int) -> tuple[list[str], int]:
    """Take many of an array's objects at once, and say where they end. If one is odd, take none."""
    opening, cut = _opening(buffer, place, start), len(buffer)
    for _ in range(_MOST_CUTS):  # a list inside an object may open alike
        if (cut := buffer.rfind(opening, start + 1, cut)) < 0:
            break
        run = buffer[start:cut].rstrip(", \t\r\n")
        with suppress(ValueError, RecursionError):
            objects = [str(each, "utf-8") for each in _SKIMMER.decode(f"[{run}]")]
            if all(each[0] == "{" and len(each) <= MAX_LINE for each in objects):
                return objects, start + len(run)
    return [], place


def _ending(buffer: str, place: int, start: int, is_final: bool) -> tuple[int, bool] | None:
    """Find where the object at `start` ends and whether it is whole, or None if more is needed."""
    is_cut = len(buffer) - start < _LOOK_AHEAD
    if buffer.startswith("{", start):
        try:
            return _DECODER.raw_decode(buffer, start)[1], True
        except json.JSONDecodeError as error:
            is_cut = len(buffer) - error.pos < _LOOK_AHEAD or error.msg.startswith("Unterminated")
        except (RecursionError, ValueError):
            pass
    if is_cut and not is_final:
        return None
    following = buffer.find(_opening(buffer, place, start), start + 1)
    if following < 0 and not is_final:
        return None
    return (following if following >= 0 else len(buffer)), False


def _opening(buffer: str, place: int, start: int) -> str:
    """The next object is indented like this one or, on one line, starts with the same key."""
    lead = buffer[place:start]
    if indentation := re.search(r"\n[ \t]*+\Z", lead):
        return indentation[0] + "{"
    return lead * ("," in lead) + (buffer[start : start + 6] if buffer[start] == "{" else "{")
