"""Which words a negator reaches."""

import numpy as np

from moodmap_udfs.text.tokens import WORD_CHARACTER, Tokens

NEGATED = "¬"  # the mark of a word that a negator reaches
NEGATOR = (
    r"^(?:#?not|no|never|nothing|nobody|none|neither|nor|without|hardly|barely|cannot|ain'?t"
    r"|(?:do|does|did|is|are|was|were|has|have|had|ca|wo|could|would|should|must|need)n'?t)$"
)
# "Can't wait" and "never been so" strengthen a feeling, so these end a negation as a comma does.
_BOUNDARY = (
    f"^(?:[^#{WORD_CHARACTER}]|(?:but|though|because|just|only|wait|believe|stop|more|so|URL)$)"
)
# A hashtag is part of the clause only after one of these. In "no school today #happy" and "doing
# nothing #relaxed" it is a comment.
_LEADS_TO_TAG = (
    r"^(?:#?not|no|never|neither|nor|without|hardly|barely|.+n't|very|too|that|really|even|all"
    r"|exactly|feel|feeling|be|being|been|longer|particularly|overly|least|bit)$"
)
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
