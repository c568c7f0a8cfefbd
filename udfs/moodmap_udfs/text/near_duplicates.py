"""Keys under which a tweet, its retweets and its copies agree."""

import polars as pl

from moodmap_udfs.kernels.distinct_words import MENTION
from moodmap_udfs.text.tokens import Tokens
from moodmap_udfs.text.vocabulary import LINK

# Retweets are cut short at the end, so a group of copies is known by how it begins.
_PREFIX_WORDS = 6


def copy_keys(tokens: Tokens) -> pl.DataFrame:
    """Give each tweet its `dedup_key`, and the `prefix_group` of the tweets that begin like it.

    The dedup_key is the words alone: no links, mentions, hashtags, symbols or `RT @name:`.
    """
    is_word = tokens.words.str.contains(r"^[\p{L}\p{N}]") & (tokens.words != LINK)
    words = tokens.without(~is_word).to_lists().list.join(" ")
    retweeted = words.str.replace(f"^.*\\brt {MENTION}\\b", "")
    is_quote = retweeted.str.contains(f"(?:\\S+ +){{{_PREFIX_WORDS}}}")
    dedup_key = _tidy(words)
    prefix_group = (
        _tidy(retweeted).zip_with(is_quote, dedup_key).str.split(" ").list.head(_PREFIX_WORDS)
    )
    return pl.DataFrame({"dedup_key": dedup_key, "prefix_group": prefix_group.list.join(" ")})


def _tidy(words: pl.Series) -> pl.Series:
    bare = words.str.replace_all(f"\\b(?:rt|via {MENTION}|{MENTION})\\b", "")
    return bare.str.replace_all(" +", " ").str.strip_chars()
