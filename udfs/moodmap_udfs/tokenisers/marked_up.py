"""As `tweets`, without the tags that annotators put around words: `<e>Obama</e>`."""

import polars as pl

from moodmap_udfs.text import tokens

CUTS_HASHTAGS = False


def split(texts: pl.Series) -> tokens.Tokens:
    return tokens.split(texts.str.replace_all("</?[a-zA-Z]{1,8}>", " "))
