"""Each word's usual part of speech: jieba's tags for Chinese, and Penn's for English."""

import polars as pl
import rjieba

from moodmap_udfs.lang import language_of
from moodmap_udfs.text.alphabet import WORD_CHARACTER
from moodmap_udfs.tokenisers.chinese import lines_of

SYMBOL = "x"


def tags_of(words: pl.Series, language: str) -> pl.Series:
    rows = words.str.contains(f"^{WORD_CHARACTER}").arg_true()
    known = words.gather(rows)
    is_jieba = language_of(language).part_of_speech_tagger == "jieba"
    tags = tagged_lines(known, "tag").list.last() if is_jieba else _english(known)
    return pl.repeat(SYMBOL, len(words), eager=True).scatter(rows, tags)


def tagged_lines(lines: pl.Series, part: str | pl.Expr) -> pl.Series:
    """List, for each line of Chinese, some expression of its words' `word` and `tag`."""
    pairs = rjieba.tag("".join(lines.str.replace_all("[\r\n]", " ") + "\n"))
    words = pl.DataFrame(pairs, {"word": pl.String, "tag": pl.String}, orient="row")
    return lines_of(words.select(part).to_series(), words["word"] == "\n")


def _english(words: pl.Series) -> pl.Series:
    from textblob.en import parser

    return pl.Series([parser.find_tags([word])[0][1] for word in words], dtype=pl.String)
