"""Which words a negator reaches."""

import numpy as np

from moodmap_udfs.kernels import sequences as roles
from moodmap_udfs.kernels.distinct_words import STARTS_HASH, STARTS_WORD
from moodmap_udfs.lang import en
from moodmap_udfs.text.tokens import Tokens
from moodmap_udfs.text.vocabulary import LINK

NEGATORS = en.LANGUAGE.negators
_REACH = 4


def negated_positions(tokens: Tokens) -> np.ndarray:
    """Find the tokens that follow a negator closely, in its clause."""
    words = tokens.vocabulary
    is_end = ~words.has_shape(STARTS_WORD | STARTS_HASH) | words.is_in([*en.ENDS_NEGATION, LINK])
    role_of_word = (
        words.is_in(NEGATORS) * np.uint8(roles.NEGATES)
        | is_end * np.uint8(roles.ENDS_NEGATION)
        | words.has_shape(STARTS_HASH) * np.uint8(roles.IS_TAG)
        | words.is_in(en.LEADS_TO_TAG) * np.uint8(roles.LEADS_TO_TAG)
    )
    return roles.find_negated(tokens.ids, tokens.offsets, role_of_word, _REACH)
