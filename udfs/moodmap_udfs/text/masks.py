"""The words that may carry no feeling: names, and words of religion, origin, sex or disability."""

import gzip
import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from string import ascii_lowercase

import numpy as np
import polars as pl

from moodmap_udfs.hashing import HashIndex, hash_words
from moodmap_udfs.kernels.tagger_layers import CASES, LOWER, MIXED, TITLE, UPPER
from moodmap_udfs.text.phrases import Phrases
from moodmap_udfs.text.tokens import ranges, split
from moodmap_udfs.text.vocabulary import Vocabulary
from moodmap_udfs.text.words import Words, words_of

# What a model sees in a word's place, if not the word.
PLACEHOLDERS = ("<name>", "<identity>", "<pronoun>", "<handle>")
NAME, IDENTITY, PRONOUN, MENTIONED = range(len(PLACEHOLDERS))
UNMASKED, _IF_INNER = -1, -2
MASKS = "masks.json.gz"  # its name among a model's files

_UNKNOWN, _LIKE_A_NAME, _UNLIKE_A_NAME = range(-3, 0)
_CAPITALISED, _ANY_CASE = [TITLE, UPPER, MIXED], list(range(CASES))
# The cases in which each list gives which mask. A later rule wins.
_RULES = {
    "ordinary": (_ANY_CASE, UNMASKED),
    "inner_names": ([TITLE], _IF_INNER),
    "acronyms": ([UPPER], NAME),
    "capitalised_names": (_CAPITALISED, NAME),
    "names": (_ANY_CASE, NAME),
    "identities": (_ANY_CASE, IDENTITY),
    "pronouns": (_ANY_CASE, PRONOUN),
}

_LONGEST_ENDING = 3  # words of a name that are only names for following one
_LONGEST_RARE_NAME = 11  # letters; an unknown word that is longer is likelier a German noun
_DRAWN_OUT = "|".join(f"{letter * 3}" for letter in ascii_lowercase) + "|(?:aa|hh|uu|ww|yy)$"


@dataclass(frozen=True)
class Masks:
    """It holds these lists of norms.

    - `names`, `capitalised_names` and `acronyms`: in any case, with a capital, and in capitals
    - `inner_names`: with a capital, after a word in lower case
    - `phrases`: names of several words
    - `ordinary`: words that are no names. Any other word with a capital is taken for one.
    - `identities` and `pronouns`
    """

    packed: bytes

    @staticmethod
    def listing(lists: Mapping[str, Iterable[str]]) -> "Masks":
        # One string opens many times faster than a list would.
        joined = {name: "\n".join(sorted(norms)) for name, norms in lists.items()}
        return Masks(gzip.compress(json.dumps(joined, ensure_ascii=False).encode(), mtime=0))

    def of(self, words: Words, *, masks_unknown: bool = False) -> np.ndarray:
        """Give each word its placeholder's number, or UNMASKED.

        `masks_unknown` takes every unlisted word for a name, as suits a model that cannot spell.
        """
        (norms, norm_ids), (index, by_case) = words.written.vocabulary.norms, self._table
        rows = index.find(norms.hashes)
        unlisted = np.flatnonzero(rows < 0)
        rows[unlisted] = (
            _UNKNOWN
            if masks_unknown
            else np.where(_is_like_a_name(norms[unlisted]), _LIKE_A_NAME, _UNLIKE_A_NAME)
        )
        cells = rows.take(norm_ids) * CASES + words.case_of_word
        masks = by_case.ravel().take(cells).take(words.written.ids)

        inner = np.flatnonzero(masks == _IF_INNER)
        masks[inner] = np.where(words.follows_lower_case(inner), NAME, UNMASKED)
        inner = inner[words.can_go_on[inner]]
        for _ in range(_LONGEST_ENDING):  # as in `Acme Savings Bank`
            masks[inner[masks[inner - 1] == NAME]] = NAME
        starts, ends, _ = self._phrases.find(words)
        masks[ranges(starts, ends - starts)] = NAME
        return masks

    @cached_property
    def lists(self) -> dict[str, pl.Series]:
        joined = json.loads(gzip.decompress(self.packed))
        return {name: pl.Series([norms]).str.split("\n")[0] for name, norms in joined.items()}

    @cached_property
    def _table(self) -> tuple[HashIndex, np.ndarray]:
        """A row a listed norm, and a column a case. The last rows are for unlisted words."""
        hashes = {name: hash_words(self.lists.get(name, ())) for name in _RULES}
        index = HashIndex.of(np.concatenate(list(hashes.values())))
        by_case = np.full((len(index.keys) + 3, CASES), UNMASKED, np.int8)
        by_case[_LIKE_A_NAME, _CAPITALISED] = by_case[_UNKNOWN, [LOWER, *_CAPITALISED]] = NAME
        for name, (cases, mask) in _RULES.items():
            by_case[index.find(hashes[name])[:, None], cases] = mask
        return index, by_case

    @cached_property
    def _phrases(self) -> Phrases:
        return Phrases(words_of(split(self.lists["phrases"])).norms)


def _is_like_a_name(norms: Vocabulary) -> np.ndarray:
    """`Sooo` and `UGHH` are not."""
    is_short = norms.words.str.contains(rf"^\p{{Ll}}{{2,{_LONGEST_RARE_NAME}}}$")
    return (is_short & ~norms.words.str.contains(_DRAWN_OUT)).to_numpy()
