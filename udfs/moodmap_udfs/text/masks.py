"""The words that may carry no feeling: names, and words of religion, origin, sex or disability."""

import gzip
import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from string import ascii_lowercase

import numpy as np

from moodmap_udfs.hashing import HashIndex, hash_words
from moodmap_udfs.kernels.tagger_layers import MIXED, TITLE, UPPER
from moodmap_udfs.text.phrases import Phrases
from moodmap_udfs.text.tokens import ranges, split
from moodmap_udfs.text.vocabulary import Vocabulary
from moodmap_udfs.text.words import Words, words_of

# What a model sees in a word's place, if not the word.
PLACEHOLDERS = ("<name>", "<identity>", "<pronoun>", "<handle>")
NAME, IDENTITY, PRONOUN, MENTIONED = range(len(PLACEHOLDERS))
UNMASKED = -1

_LONGEST_RARE_NAME = 11  # letters; an unknown word that is longer is likelier a German noun
_DRAWN_OUT = "|".join(f"{letter * 3}" for letter in ascii_lowercase) + "|(?:aa|hh|uu|ww|yy)$"


@dataclass(frozen=True)
class Masks:
    """`lists` has these lists of norms.

    - `names`, `capitalised_names` and `acronyms`: in any case, with a capital, and in capitals
    - `phrases`: names of several words
    - `ordinary`: words that are no names. Any other word with a capital is taken for one.
    - `identities` and `pronouns`
    """

    lists: Mapping[str, Sequence[str]]

    def of(self, words: Words) -> np.ndarray:
        """Give each word its placeholder's number, or UNMASKED."""
        norms, ids = words.norms.vocabulary, words.norms.ids

        def is_listed(name: str) -> np.ndarray:
            return self._indexes[name].has(norms.hashes)

        is_name_if_capitalised = is_listed("capitalised_names") | (
            ~is_listed("ordinary") & _is_like_a_name(norms)
        )
        is_name = is_listed("names")[ids]
        is_name |= is_name_if_capitalised[ids] & np.isin(words.cases, [TITLE, UPPER, MIXED])
        is_name |= is_listed("acronyms")[ids] & (words.cases == UPPER)
        masks = np.select(
            [is_listed("pronouns")[ids], is_listed("identities")[ids], is_name],
            [PRONOUN, IDENTITY, NAME],
            UNMASKED,
        )
        starts, ends, _ = self._phrases.find(words)
        masks[ranges(starts, ends - starts)] = NAME
        return masks

    def pack(self) -> bytes:
        return gzip.compress(json.dumps(self.lists, ensure_ascii=False).encode(), mtime=0)

    @staticmethod
    def unpack(packed: bytes) -> "Masks":
        return Masks(json.loads(gzip.decompress(packed)))

    @cached_property
    def _indexes(self) -> dict[str, HashIndex]:
        return {name: HashIndex.of(hash_words(words)) for name, words in self.lists.items()}

    @cached_property
    def _phrases(self) -> Phrases:
        return Phrases(words_of(split(self.lists["phrases"])).norms)


def _is_like_a_name(norms: Vocabulary) -> np.ndarray:
    """`Sooo` and `UGHH` are not."""
    is_short = norms.words.str.contains(rf"^\p{{Ll}}{{2,{_LONGEST_RARE_NAME}}}$")
    return (is_short & ~norms.words.str.contains(_DRAWN_OUT)).to_numpy()
