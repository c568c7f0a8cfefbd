"""Chinese words, as jieba finds them, with Weibo's emoticons (`[泪]`) and nicknames whole."""

import numpy as np
import polars as pl
import rjieba

from moodmap_udfs.text import tokens
from moodmap_udfs.text.emojis import emoji_pattern
from moodmap_udfs.text.emoticons import EMOTICON_PATTERN
from moodmap_udfs.text.tokens import GLUE, HAN, WORD_CHARACTER, RawTokens

CUTS_HASHTAGS = True
BRACKETED = rf"\[[{HAN}a-zA-Z]{{1,8}}\]"
NICKNAME = f"[@＠][-{WORD_CHARACTER}]+"


def split(texts: pl.Series) -> RawTokens:
    other_word = f"[{WORD_CHARACTER}--[{HAN}]]+"
    wholes = [BRACKETED, emoji_pattern(), EMOTICON_PATTERN, NICKNAME]
    texts = texts.str.replace_many({"！": "!", "？": "?"})
    clauses = tokens.split(texts, [*wholes, f"[{HAN}]+", other_word])
    is_clause = clauses.words.str.contains(f"^[{HAN}]")
    # One call for the whole batch is twice as fast as one a clause.
    cut = pl.Series(rjieba.cut("".join(clauses.words.filter(is_clause) + "\n")), dtype=pl.String)
    words = clauses.expanded(is_clause, lines_of(cut, cut == "\n"))
    words = words.renamed(words.words)
    return RawTokens(
        words.words, words.ids, words.offsets, np.full(len(words.words), GLUE, np.int8)
    )


def lines_of(values: pl.Series, is_line_end: pl.Series) -> pl.Series:
    """Gather values into a list for each line."""
    ends = is_line_end.arg_true().to_numpy().astype(np.int64)
    offsets = np.append(0, ends - np.arange(len(ends)))
    kept = values.filter(~is_line_end)
    return tokens.Tokens(kept, np.arange(len(kept)), offsets).to_lists()
