"""Read a corpus, and undo what its makers did to its texts."""

import codecs
import re
from collections.abc import Callable
from functools import partial
from pathlib import Path

import polars as pl

from corpora.shape import stated_split

# Each leaves a text as long as it was, since some corpora give offsets into it.
_REPAIRS: dict[str, Callable[[re.Match[str]], str]] = {
    r"\S*\\u[0-9a-f]{4}\S*": lambda word: re.sub(
        r"\\u[0-9a-f]{4}", lambda escape: codecs.decode(escape[0], "unicode_escape"), word[0]
    ),
    r'\\"|""': lambda _: '"',
    r"TURLURL|https? ?: / /(?: t \. co / \w+)?": lambda _: "www.a.b",
    r"(?<!\S)[@#] (?=\w)": lambda sign: sign[0][::-1],
    r"(?<=\w) ['’] (s|t|m|d|ll|re|ve)\b": lambda ending: f"'{ending[1]}",
}


def read(folder: Path, name: str, *, is_damaged: bool = False) -> pl.DataFrame:
    tweets = pl.read_parquet(folder / f"{name}.parquet").drop_nulls("text")
    if "split" in tweets:
        tweets = tweets.with_columns(split=stated_split())
    if is_damaged:
        tweets = tweets.with_columns(text=pl.Series(map(_repaired, tweets["text"])))
    return tweets


def _repaired(text: str) -> str:
    for pattern, repair in _REPAIRS.items():
        text = re.sub(pattern, partial(_padded, repair), text)
    return text


def _padded(repair: Callable[[re.Match[str]], str], damage: re.Match[str]) -> str:
    return repair(damage).ljust(len(damage[0]))
