"""Whether a tweet is in a language that a model knows."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from moodmap_udfs.text.tokens import LINK, MENTION, WORD_CHARACTER, Tokens

ANY_LANGUAGE = "any"
_LETTERS_A_CHARACTER = 4  # "三星Galaxy S6不错" is Chinese
# Twitter's codes for "undetermined", and for tweets of only links, tags, mentions or emoji.
_UNDETERMINED = ["", "und", "zxx", "art", "qam", "qct", "qht", "qme", "qst"]
_LANGUAGES_BY_SCRIPT = {
    "Arabic": "ar fa ps sd ug ur",
    "Bengali": "bn",
    "Cyrillic": "be bg kk mk ru sr uk",
    "Devanagari": "hi mr ne",
    "Greek": "el",
    "Han": "ja zh",
    "Hangul": "ko",
    "Hebrew": "he iw",
    "Hiragana": "ja",
    "Katakana": "ja",
    "Tamil": "ta",
    "Thai": "th",
}


def is_chinese(languages: Sequence[str]) -> bool:
    return languages[0].partition("-")[0] == "zh"


def stated_language(code: str) -> str | None:
    primary = code.strip().lower().replace("_", "-").partition("-")[0]
    return None if primary in _UNDETERMINED else primary


def is_foreign(tokens: Tokens, codes: pl.Series, languages: Sequence[str]) -> np.ndarray:
    """Judge by the tweet's language code or, where it has none, by the script of its letters."""
    if ANY_LANGUAGE in languages:
        return np.zeros(len(tokens), bool)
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
    scripts = {script for language in languages for script in _scripts_of(language)}
    own = "".join(rf"\p{{{script}}}" for script in sorted(scripts))
    if "Latin" in scripts:
        # Only a tweet with a letter past Latin's blocks can fail, and few have one.
        is_wide = tokens.words.str.len_bytes() != tokens.words.str.len_chars()
        is_other = tokens.words.filter(is_wide).str.contains(f"[{WORD_CHARACTER}--[\\x00-\\u024f]]")
        rows = tokens.having(is_wide.scatter(is_wide.arg_true(), is_other))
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


def _scripts_of(language: str) -> list[str]:
    """A tag may name its script, as `hi-Latn` does."""
    primary, _, script = language.partition("-")
    known = [name for name, codes in _LANGUAGES_BY_SCRIPT.items() if primary in codes.split()]
    return known if known and script.lower() != "latn" else ["Latin"]
