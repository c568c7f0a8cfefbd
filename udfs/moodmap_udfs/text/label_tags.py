"""Emotion hashtags: the labels that they give, and their removal from the text."""

from collections.abc import Mapping, Sequence

import numpy as np
import polars as pl

from moodmap_udfs.text.negation import negated_positions
from moodmap_udfs.text.tokens import Tokens

UNTAGGED = -1
CONFLICTING = -2


def is_label_tag(words: pl.Series, hashtags: Mapping[str, str]) -> pl.Series:
    return words.is_in([f"#{tag}" for tag in hashtags])


def strip_label_tags(tokens: Tokens, hashtags: Mapping[str, str]) -> Tokens:
    return tokens.without(is_label_tag(tokens.words, hashtags))


def hashtag_labels(
    tokens: Tokens, hashtags: Mapping[str, str], labels: Sequence[str]
) -> np.ndarray:
    """Give each tweet the index of the label that its tags name, or UNTAGGED or CONFLICTING.

    A negated tag, as in "not #happy", names nothing.
    """
    result = np.full(len(tokens), UNTAGGED, np.int32)
    rows = tokens.having(is_label_tag(tokens.words, hashtags))
    few = tokens.only(rows)
    tagged = np.setdiff1d(few.where(is_label_tag(few.words, hashtags)), negated_positions(few))
    index_of_tag = {f"#{tag}": labels.index(label) for tag, label in hashtags.items()}
    tags = few.words.gather(few.ids[tagged])
    named = tags.replace_strict(index_of_tag, return_dtype=pl.Int32).to_numpy()
    tweets = rows[few.tweet_at(tagged)]
    result[tweets] = named
    result[tweets[result[tweets] != named]] = CONFLICTING
    return result
