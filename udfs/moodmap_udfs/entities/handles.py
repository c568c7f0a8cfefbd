"""Mentions and other names that are found by a pattern, in any language."""

import polars as pl

from moodmap_udfs.text.alphabet import WORD_CHARACTER

# Twitter credits a retweet's author with `RT @name`, and Weibo a repost's with `//@name`.
HANDLE_OR_CREDIT = rf"(?://\s?|(?-u:\b)(?i:rt):? ?)?[@＠]{WORD_CHARACTER}[-{WORD_CHARACTER}]*"


def mentions_in(texts: pl.Series) -> pl.DataFrame:
    handles = found_in(texts.str.extract_all(HANDLE_OR_CREDIT), "MENTION")
    return handles.filter(pl.col("text").str.contains("^[@＠]"))


def found_in(lists: pl.Series, kind: str) -> pl.DataFrame:
    """Give a row of `tweet`, `text` and `type` for each name in the tweets' lists."""
    rows = lists.to_frame("text").with_row_index("tweet").explode("text").drop_nulls()
    return rows.with_columns(type=pl.lit(kind))
