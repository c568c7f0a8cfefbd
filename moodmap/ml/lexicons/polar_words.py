"""Read a lexicon of positive, negative and degree words, as people hold one."""

import io
import re
from collections.abc import Iterator, Sequence

import polars as pl

from moodmap.errors import InputError
from moodmap.storage.paths import Location, locate, read_text
from moodmap.storage.small_csv import find_table, plain_name
from moodmap_udfs.emotions import polarity_of
from moodmap_udfs.features.lexicon_scores import Lexicon
from moodmap_udfs.features.preparation import stems
from moodmap_udfs.text.tokens import normalise
from moodmap_udfs.tokenisers import Tokeniser

# HowNet's six levels.
_DEGREES = {
    "extreme": 2.0,
    "very": 1.75,
    "over": 1.5,
    "more": 1.25,
    "slightly": 0.75,
    "insufficiently": 0.5,
}
_REMEDY = (
    "Give --lexicon a CSV or Parquet file with the columns word and kind, or lists of words with "
    "positive and negative in their file names."
)


def read_lexicon(paths: Sequence[str], tokeniser: Tokeniser, stem: str | None) -> Lexicon:
    """Spell each entry as it will be met in a text. One that is of both sides is left out."""
    rows = [row for path in paths for row in _entries(locate(path))]
    table = pl.DataFrame(rows, {"word": pl.String, "kind": pl.String}, orient="row").drop_nulls()
    tokens = normalise(tokeniser.split(table["word"].str.strip_chars().to_arrow()))
    tokens = tokens.renamed(stems(tokens.words, stem)) if stem else tokens
    table = table.with_columns(word=tokens.to_lists().list.join(" "), size=tokens.lengths)
    kinds = table["kind"].unique()
    sides = {kind: polarity_of(kind) for kind in kinds}
    degrees = {kind: _DEGREES.get(plain_name(kind).removeprefix("degree")) for kind in kinds}

    def values(of_kind: dict, longest: int) -> dict[str, float]:
        value = pl.col("kind").replace_strict(of_kind, return_dtype=pl.Float64)
        entries = table.filter(pl.col("size").is_between(1, longest), value != 0)
        means = entries.group_by("word").agg(value.unique().mean()).filter(pl.col("kind") != 0)
        return dict(means.sort("word").iter_rows())

    if not (polar := values(sides, 2) if len(table) else {}):
        raise InputError(f"{', '.join(paths)} has no positive or negative word. {_REMEDY}")
    return Lexicon(polar=polar, degrees=values(degrees, 1))


def _entries(file: Location) -> Iterator[tuple[str, str]]:
    if not file.exists():
        raise InputError(f"The lexicon {file} does not exist. {_REMEDY}")
    name = str(file).rstrip("/").rpartition("/")[2].lower()
    if file.is_folder():
        for inner in file.names():
            yield from _entries(file / inner) if re.match("(?i).*(pos|neg)", inner) else ()
    elif name.endswith(".parquet"):
        columns = pl.read_parquet(io.BytesIO(file.read())).cast(pl.String)
        yield from _words_and_kinds(columns.columns, columns.rows(), file)
    elif table := find_table(content := read_text(file.path), _is_header):
        yield from _words_and_kinds(table.header, table.rows, file)
    elif len(kinds := set(re.findall("pos|neg", name))) == 1:
        [kind] = kinds
        yield from ((line, kind) for line in content.splitlines() if not line.startswith(";"))
    else:
        raise InputError(f"Cannot tell which words of {file} are positive. {_REMEDY}")


def _is_header(row: Sequence[str]) -> bool:
    return {"word", "kind"} <= set(map(plain_name, row))


def _words_and_kinds(
    header: list[str], rows: Sequence, file: Location
) -> Iterator[tuple[str, str]]:
    if not _is_header(header):
        raise InputError(f"{file} has the columns {', '.join(header)}. {_REMEDY}")
    named = (dict(zip(map(plain_name, header), row, strict=False)) for row in rows)
    return ((row.get("word", ""), row.get("kind", "")) for row in named)
