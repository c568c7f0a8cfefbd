"""Emotion hashtags: the labels that they give, and their removal from the text."""

from collections.abc import Mapping, Sequence

import numpy as np

from moodmap_udfs.text.negation import negated_positions
from moodmap_udfs.text.tokens import Tokens
from moodmap_udfs.text.vocabulary import Vocabulary

UNTAGGED = -1
CONFLICTING = -2


def is_label_tag(norms: Vocabulary, hashtags: Mapping[str, str]) -> np.ndarray:
    return norms.is_in(f"#{tag}" for tag in hashtags)


def hashtag_labels(
    tokens: Tokens, hashtags: Mapping[str, str], labels: Sequence[str]
) -> np.ndarray:
    """Give each tweet the index of the label that its tags name, or UNTAGGED or CONFLICTING.

    A negated tag, as in "not #happy", names nothing.
    """
    result = np.full(len(tokens), UNTAGGED, np.int32)
    rows = tokens.having(is_label_tag(tokens.vocabulary, hashtags))
    if not len(rows):
        return result
    few = tokens.only(rows)
    tagged = np.setdiff1d(few.where(is_label_tag(few.vocabulary, hashtags)), negated_positions(few))
    tags = few.vocabulary[few.ids[tagged]].to_list()
    named = np.array([labels.index(hashtags[tag[1:]]) for tag in tags], np.int32)
    tweets = rows[few.tweet_at(tagged)]
    result[tweets] = named
    result[tweets[result[tweets] != named]] = CONFLICTING
    return result
