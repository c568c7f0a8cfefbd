"""Which words a negator reaches."""

import numpy as np

from moodmap_udfs.lang import en
from moodmap_udfs.text.tokens import LINK, WORD_CHARACTER, Tokens

NEGATED = "¬"  # the mark of a word that a negator reaches
NEGATOR = f"^(?:{en.LANGUAGE.negators})$"
_BOUNDARY = f"^(?:[^#{WORD_CHARACTER}]|(?:{en.ENDS_NEGATION}|{LINK})$)"
_LEADS_TO_TAG = f"^(?:{en.LEADS_TO_TAG})$"
_REACH = 4


def negated_positions(tokens: Tokens) -> np.ndarray:
    """Find the tokens that follow a negator closely, in its clause."""
    is_negator = tokens.words.str.contains(NEGATOR)
    negators = tokens.where(is_negator)
    ends = tokens.offsets[tokens.tweet_at(negators) + 1]
    # A row a negator: the negator, then the tokens within its reach.
    windows = negators[:, None] + np.arange(_REACH + 1)
    ids = tokens.ids.take(windows, mode="clip")
    is_near = np.zeros(len(tokens.words), bool)
    is_near[ids] = True
    near = tokens.words.filter(is_near)

    def matches(pattern: str, of: np.ndarray) -> np.ndarray:
        found = np.zeros(len(tokens.words), bool)
        found[is_near] = near.str.contains(pattern).to_numpy()
        return found[of]

    stops = (windows[:, 1:] >= ends[:, None]) | is_negator.to_numpy()[ids[:, 1:]]
    stops |= matches(_BOUNDARY, ids[:, 1:])
    stops |= matches("^#", ids[:, 1:]) & ~matches(_LEADS_TO_TAG, ids[:, :-1])
    return windows[:, 1:][~np.logical_or.accumulate(stops, axis=1)]
