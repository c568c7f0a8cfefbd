"""The text functions in the shape that Spark SQL calls them: a column in, a column out."""

import pandas as pd
import polars as pl
import pyarrow as pa

from moodmap_udfs.text.emojis import emoji_pattern
from moodmap_udfs.text.emoticons import symbol_class
from moodmap_udfs.text.padded_ngrams import ngram_lists
from moodmap_udfs.text.tokens import Tokens, tokenise


def tokens(texts: pd.Series) -> pd.Series:
    return _column(_tokenised(texts).to_lists())


def emoji(texts: pd.Series) -> pd.Series:
    return _column(pl.Series(_arrow(texts)).fill_null("").str.extract_all(emoji_pattern()))


def emoji_classes(texts: pd.Series) -> pd.Series:
    found = _tokenised(texts)
    classes = pl.Series([symbol_class(word) for word in found.words], dtype=pl.String)
    return _column(found.without(classes.is_null()).respelt(classes).to_lists())


def ngrams(texts: pd.Series, sizes: pd.Series) -> pd.Series:
    parts = [
        _column(ngram_lists(_tokenised(alike), size)).set_axis(alike.index)
        for size, alike in texts.groupby(sizes)
    ]
    return pd.concat(parts).reindex(texts.index)


def _arrow(texts: pd.Series) -> pa.Array:
    return pa.array(texts, pa.string())


def _tokenised(texts: pd.Series) -> Tokens:
    return tokenise(_arrow(texts))


def _column(lists: pl.Series) -> pd.Series:
    return lists.to_arrow().to_pandas()
