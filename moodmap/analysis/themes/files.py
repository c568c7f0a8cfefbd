"""Read the user's own themes: a row for each, with its name and its phrases."""

import re
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

import polars as pl

from moodmap.analysis.themes.theme import Theme, words_in
from moodmap.errors import InputError
from moodmap.storage.paths import read_text
from moodmap.storage.small_csv import TEXT_MARK, find_table, plain_name, rows_of
from moodmap_udfs.kernels.distinct_words import MENTION
from moodmap_udfs.text.vocabulary import LINK

MOST_THEMES, MOST_PHRASES, LONGEST_PHRASE = 200, 5000, 100
_NAME_COLUMNS = ("name", "themename", "theme", "topic", "subject", "category", "label")
_PHRASE_COLUMNS = ("phrase", "keyword", "keyphrase", "word", "term")
_SPACES = re.compile(r"[^\S\n]+")
_EXAMPLE = "Write a row such as: lost bags,bag|luggage|suitcase"

ThemeSource = str | Path | Mapping[str, str | Iterable[str]] | None  # a file, or phrases by name


def read_themes(source: ThemeSource) -> list[Theme] | None:
    """Rows of one name are one theme. In a bare list of names, each is its own phrase."""
    if source is None:
        return None
    if isinstance(source, Mapping):
        rows = [(n, [some] if isinstance(some, str) else list(some)) for n, some in source.items()]
    else:
        rows = list(_rows_in(str(source)))
    names, phrases = dict[str, str](), dict[str, dict[str, None]]()
    for written, own in rows:
        name = names.setdefault(written.casefold(), written)
        phrases.setdefault(name, {}).update(dict.fromkeys(each.strip().lower() for each in own))
    themes = [Theme(name, list(filter(None, own)) or [name]) for name, own in phrases.items()]
    _check(themes, "themes" if isinstance(source, Mapping) else str(source))
    return themes


def _rows_in(path: str) -> Iterator[tuple[str, list[str]]]:
    """Without a header, the first cell of a row is the name and the others are its phrases."""
    content = read_text(path)
    table = find_table(content, _is_header)
    header = list(map(plain_name, table.header)) if table else ["name"]
    if table and not any(name.startswith(_PHRASE_COLUMNS) for name in header) and any(header[1:]):
        raise InputError(f"{path} has no column of phrases. If one holds them, name it phrases.")
    name_at = header.index(next(name for name in _NAME_COLUMNS if name in header))
    for row in table.rows if table else rows_of(content):
        cells = dict(
            enumerate(re.sub(TEXT_MARK, "", _SPACES.sub(" ", cell).strip()) for cell in row)
        )
        if not (name := cells.get(name_at)) or "|" in name:
            raise InputError(f"{path}: the row {row} has no name. Fill in column {name_at + 1}.")
        listing = (
            at for at in cells if at >= len(header) or header[at].startswith(_PHRASE_COLUMNS)
        )
        phrases = [each for at in listing for each in re.split("[|;,\n，；、]", cells[at])]
        if len(header) > 1 and not any(phrases):
            raise InputError(f"{path}: {name!r} has no phrases. Give it some, or delete its row.")
        yield name, phrases


def _is_header(row: list[str]) -> bool:
    names = list(map(plain_name, row))
    has_phrases = any(
        re.fullmatch(rf"(?:{'|'.join(_PHRASE_COLUMNS)})s?\d*", name) for name in names
    )
    return names[0] == "name" or (has_phrases and not set(names).isdisjoint(_NAME_COLUMNS))


def _check(themes: list[Theme], source: str) -> None:
    listed = [(theme.name, phrase) for theme in themes for phrase in theme.phrases]
    if not themes:
        raise InputError(f"{source} lists no theme. {_EXAMPLE}")
    if len(themes) > MOST_THEMES or len(listed) > MOST_PHRASES:
        raise InputError(
            f"{source} lists {len(themes):,} themes with {len(listed):,} phrases. "
            f"Give at most {MOST_THEMES} with {MOST_PHRASES:,}."
        )
    if long := next((each for pair in listed for each in pair if len(each) > LONGEST_PHRASE), None):
        raise InputError(
            f"{source}: {long[:60]!r}… is over {LONGEST_PHRASE} characters. {_EXAMPLE}"
        )
    owners: dict[tuple[str, ...], str] = {}
    cut = words_in(pl.Series([phrase for _, phrase in listed]))
    for (name, phrase), words in zip(listed, cut, strict=True):
        if not words or {MENTION, LINK} & set(words):
            raise InputError(
                f"{source}: {phrase!r} is no phrase. Write words, not accounts or links."
            )
        if (owner := owners.setdefault(tuple(words), name)) != name:
            raise InputError(f"{source}: {phrase!r} is under {owner!r} and {name!r}. Keep one.")
