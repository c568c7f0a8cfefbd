"""Read the user's aliases, and the names to ignore."""

import re
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

import numpy as np
import polars as pl
import pyarrow as pa

from moodmap.entities.tagger_folders import load_tagger
from moodmap.errors import InputError
from moodmap.storage.fingerprints import digest
from moodmap.storage.paths import read_text
from moodmap.storage.small_csv import TEXT_MARK, find_table, plain_name, rows_of
from moodmap_udfs.entities.aliases import SCHEMA, Aliases
from moodmap_udfs.entities.bio_labels import BEGINS, GOES_ON, TYPES, our_tag
from moodmap_udfs.entities.keys import keys_of
from moodmap_udfs.text.spelling import is_everyday
from moodmap_udfs.text.tokens import split
from moodmap_udfs.text.words import words_of

MAX_NAMES = 200_000
_MAX_CHARACTERS = 200
_NAME_COLUMNS = ("canonical", "canonicalname", "entity", "name", "displayname")
_ALIAS_COLUMNS = ("alias", "spelling", "variant", "synonym", "nickname", "othername", "aka")
_OTHER_COLUMNS = ("type", "id", "note", "notes", "comment", "comments", "description")

# A file; or a dict from a name to its other spellings, or from one spelling to its name.
AliasSource = str | Path | Mapping[str, str | Iterable[str]] | None


class _Alias(NamedTuple):
    spelling: str
    name: str
    type: str | None


def read_aliases(aliases: AliasSource, ignore: str | Path | Iterable[str] | None) -> Aliases:
    """Ignoring one spelling of an entity ignores them all."""
    if not aliases:
        listed = pl.DataFrame(schema=SCHEMA)
    elif isinstance(aliases, Mapping):
        listed = _listed(_aliases_in_dict(aliases), "aliases")
    else:
        listed = _listed(_aliases_in_file(str(aliases)), str(aliases))
    if isinstance(ignore, str | Path):
        cells, source = _names_in_file(str(ignore)) if ignore else [], str(ignore)
    else:
        cells, source = list(ignore or ()), "ignore"
    unwanted = keys_of(_checked([cell for cell in cells if cell.strip()], source)).implode()
    is_named = pl.col("own_key").is_in(unwanted)
    listed = listed.with_columns(is_ignored=is_named.any().over("key"))
    others = unwanted.explode().drop_nulls().to_frame("own_key").with_columns(is_ignored=True)
    return Aliases(pl.concat([listed.select(*SCHEMA), others], how="diagonal"))


def read_corrections(aliases: AliasSource) -> Aliases | None:
    """Read aliases that are for entities which have been found already."""
    return read_aliases(aliases, None) if aliases else None


def digest_of_aliases(aliases: Aliases) -> str:
    """Each name is among the spellings too. Stored days have the digest of the other columns."""
    return digest(sorted(aliases.table.drop("name").rows(), key=repr))


def _listed(aliases: Iterable[_Alias], path: str) -> pl.DataFrame:
    table = pl.DataFrame(list(aliases), dict.fromkeys(_Alias._fields, pl.String), orient="row")
    if table.is_empty():
        return pl.DataFrame(schema=SCHEMA)
    spellings = _checked(table["spelling"].to_list(), path)
    table = table.with_columns(own_key=keys_of(spellings), key=keys_of(table["name"]))
    shared = table.filter(pl.col("key").n_unique().over("own_key") > 1).sort("own_key", "key")
    if len(shared):
        first, second = shared.unique("key", keep="first", maintain_order=True)["name"][:2]
        raise InputError(
            f"{path}: {shared['spelling'][0]!r} stands for both {first!r} and {second!r}. Keep "
            "one; or, if the names are in the second column, add the header alias,name."
        )
    given = pl.col("type").drop_nulls().first().over("key")
    names = table["name"].unique(maintain_order=True)
    guessed = pl.col("name").replace_strict(names, _likeliest_types(names))
    return table.with_columns(
        name=pl.first("name").over("key").str.strip_chars(),
        type=pl.coalesce(given, guessed.first().over("key")),
        is_type_given=given.is_not_null(),
        is_everyday=pl.Series(map(is_everyday, spellings)),
    )


def _aliases_in_dict(given: Mapping[str, str | Iterable[str]]) -> Iterator[_Alias]:
    for key, value in given.items():
        name, others = (value, [key]) if isinstance(value, str) else (key, value)
        if not isinstance(others, Iterable) or not all(isinstance(n, str) for n in [name, *others]):
            raise InputError(
                f"aliases has {key!r}: {value!r}. Give a name, or a list of spellings."
            )
        yield from (_Alias(spelling, name, None) for spelling in (name, *others))


def _aliases_in_file(path: str) -> Iterator[_Alias]:
    """Without a header, the first cell of a row is the name and the others are its aliases."""
    content = read_text(path)
    table = find_table(content, lambda row: _is_header(list(map(plain_name, row))))
    header = list(map(plain_name, table.header)) if table else ["name"]
    name_at = header.index(next(name for name in _NAME_COLUMNS if name in header))
    listing = [at for at, name in enumerate(header) if name.startswith(_ALIAS_COLUMNS)]
    unknown = [name for name in header if name and name not in (*_NAME_COLUMNS, *_OTHER_COLUMNS)]
    if unknown and not listing:
        raise InputError(
            f"{path} has a column {unknown[0]!r}. If it holds other spellings, name it aliases."
        )
    rows = table.rows if table else rows_of(content)
    if not rows and "reason" not in header:  # a run may have merged no names
        raise InputError(f"{path} lists no name. Write a row such as: Narendra Modi,Modi")
    for row in rows:
        cells = dict(enumerate(re.sub(TEXT_MARK, "", cell.strip()) for cell in row))
        name = cells.get(name_at)
        if not name:
            raise InputError(f"{path}: the row {row} has no name. Fill in column {name_at + 1}.")
        kind = cells.get(header.index("type")) if "type" in header else None
        columns = [at for at in cells if at >= len(header) or at in listing]
        others = [
            each.strip()
            for at in columns
            for each in _split(
                cells[at],
                is_list=at in listing and header[at].endswith("s") and header[at] != "alias",
            )
        ]
        for spelling in filter(None, [name, *others]):
            yield _Alias(spelling, name, our_tag(plain_name(kind))[2:] or None if kind else None)


def _split(cell: str, *, is_list: bool) -> list[str]:
    """A comma parts names only under a header in the plural: `Paris, Texas` is one alias."""
    return re.split("[|;]" if re.search("[|;]", cell) or not is_list else ",", cell)


def _names_in_file(path: str) -> list[str]:
    """Read a name a line. Only a comma without a space after it parts two names."""
    lines = (line.strip() for line in read_text(path).splitlines())
    cells = (re.findall(r'"[^"]*"|(?:[^,;\t|]|, )+', line) for line in lines)
    names = [cell.strip().strip('"') for row in cells for cell in row]
    if listed := next((name for name in names if name.count(", ") > 1), None):
        raise InputError(f"{path}: {listed[:60]!r} could be several names. Write one a line.")
    return names


def _is_header(names: list[str]) -> bool:
    has_more = any(name.startswith(_ALIAS_COLUMNS) or name == "type" for name in names)
    has_name = not set(names).isdisjoint(_NAME_COLUMNS)
    return names[0] == "name" or (has_name and (has_more or not any(names[1:])))


def _checked(names: list[str], path: str) -> pl.Series:
    if len(names) > MAX_NAMES:
        raise InputError(f"{path} lists {len(names):,} names. Give {MAX_NAMES:,} at most.")
    listed = pl.Series(names, dtype=pl.String).str.strip_chars()
    is_long = listed.str.len_chars() > _MAX_CHARACTERS
    unusable = listed.filter(is_long | listed.str.contains("=|->") | (keys_of(listed) == ""))
    if len(unusable):
        raise InputError(
            f"{path}: {unusable[0][:60]!r} is not one name. Write names of letters or digits, "
            "with commas between them."
        )
    return listed


def _likeliest_types(names: pl.Series) -> list[str]:
    words = words_of(split(pa.array([f"news on {name.lstrip('@')} today" for name in names])))
    positions, probabilities = load_tagger().probabilities(words, gate=-np.inf)
    by_type = np.zeros((len(names), len(TYPES)))
    np.add.at(
        by_type,
        words.norms.tweet_at(positions),
        probabilities[:, BEGINS] + probabilities[:, GOES_ON],
    )
    return [TYPES[best] for best in by_type.argmax(axis=1)]
