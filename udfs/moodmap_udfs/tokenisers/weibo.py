"""As `chinese`, after the cleaning rules of Cao et al."""

import polars as pl

from moodmap_udfs.text.tokens import Tokens, unescape
from moodmap_udfs.tokenisers import chinese

CUTS_HASHTAGS = True

_SOURCE = r"[(（]\s*(?:分享自|来自)[^()（）]*[)）]|\[位置\].*"
_SHARED_NEWS = r"(?s)//\s*【.*"
_HASHTAG = "#[^#\n]+#"


def split(texts: pl.Series) -> Tokens:
    return chinese.split(cleaned(texts))


def cleaned(texts: pl.Series) -> pl.Series:
    texts = unescape(texts, link=" ").str.replace_all(f"{_SOURCE}|{chinese.NICKNAME}", " ")
    for unwanted in (_SHARED_NEWS, _HASHTAG):
        # A post that is nothing but the news, or the tag, is known by that.
        rest = texts.str.replace_all(unwanted, " ")
        texts = rest.zip_with(rest.str.contains(r"\S"), texts)
    return texts.str.strip_chars()
