"""Keys under which a tweet, its retweets and its copies agree."""

import polars as pl

from moodmap_udfs.text.tokens import LINK, MENTION, Tokens

# Retweets are cut short at the end, so a family of copies is known by how it begins.
_FAMILY_WORDS = 6


def copy_keys(tokens: Tokens) -> pl.DataFrame:
    """Give each tweet its `wording`, and the `family` of the tweets that begin like it.

    The wording is the words alone: no links, mentions, hashtags, symbols or `RT @name:`.
    """
    is_word = tokens.words.str.contains(r"^[\p{L}\p{N}]") & (tokens.words != LINK)
    words = tokens.without(~is_word).to_lists().list.join(" ")
    retweeted = words.str.replace(f"^.*\\brt {MENTION}\\b", "")
    is_quote = retweeted.str.contains(f"(?:\\S+ +){{{_FAMILY_WORDS}}}")
    wording = _tidy(words)
    family = _tidy(retweeted).zip_with(is_quote, wording).str.split(" ").list.head(_FAMILY_WORDS)
    return pl.DataFrame({"wording": wording, "family": family.list.join(" ")})


def _tidy(words: pl.Series) -> pl.Series:
    bare = words.str.replace_all(f"\\b(?:rt|via {MENTION}|{MENTION})\\b", "")
    return bare.str.replace_all(" +", " ").str.strip_chars()
