"""Ways to cut texts into tokens, one a module.

Each has `split(texts) -> Tokens`, and says in `CUTS_HASHTAGS` whether a tag's words get loose.
One that keeps only symbols sets `DROPS_WORDS`.
"""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from types import ModuleType

import polars as pl
import pyarrow as pa

from moodmap_udfs.plugins import module_of
from moodmap_udfs.text.tokens import Tokens, split


@dataclass(frozen=True)
class Tokeniser:
    name: str = "tweets"
    candidates: Mapping[str, Sequence[str]] = field(default_factory=dict)  # spellings, by one word

    @property
    def cuts_hashtags(self) -> bool:
        return self._module().CUTS_HASHTAGS

    @property
    def drops_words(self) -> bool:
        return getattr(self._module(), "DROPS_WORDS", False)

    def split(self, texts: pa.Array) -> Tokens:
        if self == Tokeniser():
            return split(texts)  # straight from Arrow's bytes
        written = pl.Series(texts).cast(pl.String)
        for word, spellings in self.candidates.items():
            longest_first = sorted(spellings, key=len, reverse=True)
            written = written.str.replace_all("|".join(map(_whole, longest_first)), f" {word} ")
        return self._module().split(written)

    def _module(self) -> ModuleType:
        return module_of(__name__, self.name)


def _whole(spelling: str) -> str:
    """Match a name in any case, also as a handle or a hashtag, but not inside a word."""
    bare = spelling.lstrip("@#")
    start, end = (r"(?-u:\b)" * bool(re.match(r"\w", edge, re.A)) for edge in (bare[0], bare[-1]))
    return f"(?i:[@#]?{start}{' ?'.join(map(pl.escape_regex, bare.split()))}{end})"
