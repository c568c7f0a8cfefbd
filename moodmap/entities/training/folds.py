"""Hold tagged tweets out for validation, with all their copies."""

import polars as pl

from moodmap_udfs.hashing import hash_words, slots_of
from moodmap_udfs.text.near_duplicates import copy_keys
from moodmap_udfs.text.tokens import tokenise

_HELD_OUT_ONE_IN = 10


def with_copy_keys(tweets: pl.DataFrame) -> pl.DataFrame:
    return tweets.hstack(copy_keys(tokenise(tweets["text"].to_arrow())))


def hold_out(gold: pl.DataFrame) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Return the tweets to train on, and those to validate on."""
    gold = with_copy_keys(gold)
    is_held = slots_of(hash_words(gold["prefix_group"])) % _HELD_OUT_ONE_IN == 1
    return gold.filter(~is_held), gold.filter(is_held)
