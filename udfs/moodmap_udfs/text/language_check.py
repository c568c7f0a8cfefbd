"""Whether a tweet is in a language that a model knows."""

from collections.abc import Sequence

import numpy as np
import polars as pl
import pyarrow as pa

from moodmap_udfs.kernels.distinct_words import MENTION, NOT_LATIN
from moodmap_udfs.lang import ANY_LANGUAGE, language_of, stated_language
from moodmap_udfs.text.tokens import Tokens
from moodmap_udfs.text.vocabulary import LINK

_LETTERS_A_CHARACTER = 4  # "三星Galaxy S6不错" is Chinese


def is_foreign(tokens: Tokens, codes: pl.Series, languages: Sequence[str]) -> np.ndarray:
    """Judge by the tweet's language code or, where it has none, by the script of its letters."""
    if ANY_LANGUAGE in languages:
        return np.zeros(len(tokens), bool)
    if codes.null_count() == len(codes):
        return _in_other_script(tokens, languages)
    primary = [language.partition("-")[0] for language in languages]
    verdicts = {
        code: stated and stated not in primary
        for code in codes.drop_nulls().unique()
        for stated in [stated_language(code)]
    }
    by_code = codes.replace_strict(verdicts, default=None, return_dtype=pl.Boolean)
    if not by_code.has_nulls():
        return by_code.to_numpy()
    return by_code.fill_null(pl.Series(_in_other_script(tokens, languages))).to_numpy()


def _in_other_script(tokens: Tokens, languages: Sequence[str]) -> np.ndarray:
    scripts = {script for language in languages for script in language_of(language).scripts}
    own = "".join(rf"\p{{{script}}}" for script in sorted(scripts))
    if "Latin" in scripts:
        # Only a tweet with a letter past Latin's blocks can fail, and few have one.
        rows = tokens.having(tokens.vocabulary.has_shape(NOT_LATIN))
        if not len(rows):
            return np.zeros(len(tokens), bool)
        suspects = tokens.only(rows)
    else:
        rows, suspects = np.arange(len(tokens)), tokens
    words = suspects.words.replace([MENTION, LINK], "")
    letters, own_letters = (
        words.str.count_matches(pattern).cast(pl.Int64)
        for pattern in (r"\p{L}", rf"[\p{{L}}&&[{own}]]")
    )
    surplus = letters - own_letters * (1 + (_LETTERS_A_CHARACTER if "Han" in scripts else 1))
    running = np.concatenate([[0], np.cumsum(surplus.to_numpy().take(suspects.ids))])
    result = np.zeros(len(tokens), bool)
    result[rows] = np.diff(running.take(suspects.offsets)) > 0
    return result


def language_codes(batch: pa.RecordBatch) -> pl.Series:
    codes = batch["lang"] if "lang" in batch.schema.names else pa.nulls(len(batch))
    return pl.Series(codes).cast(pl.String)
