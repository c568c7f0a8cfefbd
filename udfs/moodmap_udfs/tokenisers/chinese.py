"""Chinese words, as jieba finds them, with Weibo's emoticons (`[泪]`) and nicknames whole."""

import numpy as np
import polars as pl
import pyarrow as pa
import rjieba

from moodmap_udfs.kernels.scanner import LINK_MARK
from moodmap_udfs.text.alphabet import HAN, VISIBLE_CHARACTER, WORD_CHARACTER
from moodmap_udfs.text.emojis import emoji_pattern
from moodmap_udfs.text.emoticons import EMOTICON_PATTERN
from moodmap_udfs.text.tokens import Tokens, unescape

CUTS_HASHTAGS = True
BRACKETED = rf"\[[{HAN}a-zA-Z]{{1,8}}\]"
NICKNAME = f"[@＠][-{WORD_CHARACTER}]+"


def split(texts: pl.Series) -> Tokens:
    wholes = [LINK_MARK, BRACKETED, emoji_pattern(), EMOTICON_PATTERN, NICKNAME]
    runs = [f"[{HAN}]+", f"[{WORD_CHARACTER}--[{HAN}]]+", "[!?]+", r"\.+", VISIBLE_CHARACTER]
    texts = unescape(texts.str.replace_many({"！": "!", "？": "?"}), link=f" {LINK_MARK} ")
    clauses = Tokens.of_lists(texts.str.extract_all("|".join(wholes + runs)))
    is_clause = clauses.words.str.contains(f"^[{HAN}]")
    # One call for the whole batch is twice as fast as one a clause.
    cut = pl.Series(rjieba.cut("".join(clauses.words.filter(is_clause) + "\n")), dtype=pl.String)
    return clauses.expanded(is_clause, lines_of(cut, cut == "\n"))


def lines_of(values: pl.Series, is_line_end: pl.Series) -> pl.Series:
    """Gather values into a list for each line."""
    ends = is_line_end.arg_true().to_numpy().astype(np.int64)
    offsets = np.append(0, ends - np.arange(len(ends)))
    return pl.Series(pa.LargeListArray.from_arrays(offsets, values.filter(~is_line_end).to_arrow()))
