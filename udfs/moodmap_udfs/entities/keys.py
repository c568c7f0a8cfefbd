"""The key that spellings of a name share. Stored counts are added up by it."""

import re
import unicodedata
from functools import cache, lru_cache

import polars as pl

from moodmap_udfs.entities.firms import firm_names
from moodmap_udfs.hashing import Strings
from moodmap_udfs.kernels.names import spell_keys
from moodmap_udfs.text.vocabulary import Vocabulary

_ACCENTS = "[\u0300-\u036f\ufe00-\ufe0f]"


def keys_of(names: Strings) -> pl.Series:
    return key_vocabulary(Vocabulary.of(names)).words


def key_vocabulary(names: Vocabulary) -> Vocabulary:
    """Keep a name's letters and digits, whatever its case, accents, spacing or possessive."""
    octets, bounds, unusual = spell_keys(names.octets, names.bounds)
    return Vocabulary(octets, bounds).replaced(unusual, map(key_of, names[unusual].to_list()))


@lru_cache(50_000)
def key_of(name: str) -> str:
    if name.isascii() and name.isalnum():
        return name.lower()
    plain = unicodedata.normalize("NFKD", name).lower().replace("’", "'")
    plain = plain if plain.lstrip("@#") in _possessive_firms() else plain.removesuffix("'s")
    plain = re.sub(_ACCENTS, "", plain).replace("ß", "ss").replace("ς", "σ")
    letters = (char for char in plain if unicodedata.category(char)[0] in "LMN")
    return unicodedata.normalize("NFC", "".join(letters))


@cache
def _possessive_firms() -> set[str]:
    return {name.lower() for name in firm_names()}
