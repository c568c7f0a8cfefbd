"""Mentions and other names that are found by a pattern, in any language."""

import polars as pl

from moodmap_udfs.text.alphabet import WORD_CHARACTER
from moodmap_udfs.text.tokens import split

# Twitter credits a retweet's author with `RT @name`, and Weibo a repost's with `//@name`.
HANDLE_OR_CREDIT = rf"(?://\s?|(?-u:\b)(?i:rt):? ?)?[@＠]{WORD_CHARACTER}[-{WORD_CHARACTER}]*"
_SERVER = r"(?:(?:@[a-zA-Z0-9-]+)?(?:\.[a-zA-Z0-9]+)+)"


def mentions_in(texts: pl.Series) -> pl.DataFrame:
    found = found_in(texts.str.extract_all(f"{HANDLE_OR_CREDIT}{_SERVER}?"), "MENTION")
    handles = found.filter(pl.col("text").str.contains("^[@＠]"))
    # The scanner knows which dots belong to a handle. A Weibo nickname is none of its own.
    tokens, bare = split(handles["text"]), handles["text"].str.extract(HANDLE_OR_CREDIT, 0)
    scanned = tokens.vocabulary[tokens.ids[tokens.offsets[:-1]]].words
    return handles.with_columns(
        text=scanned.zip_with(scanned.str.contains(".", literal=True), bare)
    )


def found_in(lists: pl.Series, kind: str) -> pl.DataFrame:
    """Give a row of `tweet`, `text` and `type` for each name in the tweets' lists."""
    rows = lists.to_frame("text").with_row_index("tweet").explode("text").drop_nulls()
    return rows.with_columns(type=pl.lit(kind))
