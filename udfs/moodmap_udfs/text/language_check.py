"""Each tweet's language, and whether it is one that a model knows."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl
import pyarrow as pa

from moodmap_udfs.kernels.distinct_words import MENTION, NOT_LATIN
from moodmap_udfs.lang import ANY_LANGUAGE, language_of, primary_codes, stated_language
from moodmap_udfs.text.language_detector import UNTOLD, bundled_detector
from moodmap_udfs.text.model_input import ModelInput
from moodmap_udfs.text.tokens import Tokens
from moodmap_udfs.text.vocabulary import LINK

_LETTERS_A_CHARACTER = 4  # "三星Galaxy S6不错" is Chinese


@dataclass(frozen=True)
class Languages:
    codes: pa.Array  # as stated, or else as detected; null where there is too little to tell
    is_foreign: np.ndarray  # by its stated language or, without one, by its script
    seems_foreign: np.ndarray  # by those, or by its words


def judge_languages(seen: ModelInput, stated: pl.Series, known: Sequence[str]) -> Languages:
    codes = as_codes(stated)
    is_foreign = seems_foreign = ~codes.is_in(primary_codes(known))
    if codes.has_nulls():
        found = _detect(seen, known)
        codes = codes.fill_null(pl.Series(found.codes))
        seems_foreign = is_foreign.fill_null(pl.Series(found.seems_foreign))
        is_foreign = is_foreign.fill_null(pl.Series(found.is_foreign))
    marks = (each.to_numpy() & (ANY_LANGUAGE not in known) for each in (is_foreign, seems_foreign))
    return Languages(codes.to_arrow(), *marks)


def language_codes(batch: pa.RecordBatch) -> pl.Series:
    codes = batch["lang"] if "lang" in batch.schema.names else pa.nulls(len(batch))
    return pl.Series(codes).cast(pl.String)


def as_codes(stated: pl.Series) -> pl.Series:
    codes = {written: stated_language(written) for written in stated.drop_nulls().unique()}
    return stated.replace_strict(codes, default=None, return_dtype=pl.String) if codes else stated


def _detect(seen: ModelInput, known: Sequence[str]) -> Languages:
    scripts = {script for tag in known for script in language_of(tag).scripts}
    is_foreign = is_not_latin = _in_other_script(seen.whole_norms, scripts)
    if scripts != {"Latin"}:
        is_not_latin = _in_other_script(seen.whole_norms, {"Latin"})
        is_not_latin |= ~is_foreign & ("Latin" not in scripts)
    detector = bundled_detector()
    found = detector.detect(seen.whole, ~is_not_latin, ["en"] if ANY_LANGUAGE in known else known)
    codes, own = primary_codes(detector.languages), primary_codes(known)
    # It takes a language that it lacks for another, and Chinese at times for Japanese.
    can_tell = set(own) <= set(codes) and "Han" not in scripts
    is_other = can_tell & (found != UNTOLD) & ~np.isin(codes, own)[found]
    named = pa.array(codes).take(pa.array(found, mask=found == UNTOLD))
    return Languages(named, is_foreign, is_foreign | is_other)


def _in_other_script(tokens: Tokens, scripts: set[str]) -> np.ndarray:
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
    result = np.zeros(len(tokens), bool)
    result[rows] = suspects.sums(surplus.to_numpy()[:, None])[:, 0] > 0
    return result
