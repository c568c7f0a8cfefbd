"""Rewrite tokens into the words that features are made of."""

import numpy as np
import polars as pl
import Stemmer

from moodmap_udfs.features.blocks import FeatureSet
from moodmap_udfs.text import spelling
from moodmap_udfs.text.emoticons import symbol_class
from moodmap_udfs.text.negation import NEGATED, NEGATOR, negated_positions
from moodmap_udfs.text.tokens import LINK, MENTION, WORD_CHARACTER, Tokens

RESPELLINGS = ("split_hashtags", "abbreviations", "spelling")


def prepare(tokens: Tokens, wanted: FeatureSet) -> Tokens:
    tokens = respelt(tokens, wanted)
    negated = negated_positions(tokens) if wanted.get("negation") else np.empty(0, int)
    is_unwanted = _is_unwanted(tokens.words, wanted)
    if synonyms := wanted.get("synonyms"):
        tokens = Tokens(tokens.words.replace(dict(synonyms)), tokens.ids, tokens.offsets)
    if language := wanted.get("stem"):
        tokens = Tokens(stems(tokens.words, language), tokens.ids, tokens.offsets)
    words, which = np.unique(tokens.ids[negated], return_inverse=True)
    ids = tokens.ids.copy()
    ids[negated] = len(tokens.words) + which
    marked = pl.concat([tokens.words, NEGATED + tokens.words.gather(words)], rechunk=True)
    tokens = Tokens(marked, ids, tokens.offsets)
    if not is_unwanted.any():
        return tokens
    return tokens.without(pl.concat([is_unwanted, is_unwanted.gather(words)]))


def respelt(tokens: Tokens, wanted: FeatureSet) -> Tokens:
    if wanted.get("split_hashtags"):
        tokens = spelling.split_hashtags(tokens)
    if abbreviations := wanted.get("abbreviations"):
        tokens = spelling.expand_abbreviations(tokens, abbreviations)
    return spelling.correct_spelling(tokens) if wanted.get("spelling") else tokens


def stems(words: pl.Series, language: str) -> pl.Series:
    """Lightly: short words, hashtags and contractions stay as they are."""
    rows = words.str.contains(r"^\p{Ll}{5,}$").arg_true()
    stemmer = Stemmer.Stemmer(language, 0)  # no cache, since each word comes once
    return words.clone().scatter(rows, stemmer.stemWords(words.gather(rows).to_list()))


def symbol_classes(words: pl.Series) -> tuple[np.ndarray, pl.Series]:
    """Find the emoji and emoticons among `words`, and name the class of each."""
    symbols = _is_symbol(words).arg_true()
    classes = pl.Series(map(symbol_class, words.gather(symbols).to_list()), dtype=pl.String)
    return symbols.filter(classes.is_not_null()).to_numpy(), classes.drop_nulls()


def _is_unwanted(words: pl.Series, wanted: FeatureSet) -> pl.Series:
    is_unwanted = pl.repeat(False, len(words), eager=True)
    if stop_words := wanted.get("stop_words"):
        is_unwanted |= words.is_in(stop_words) & ~words.str.contains(NEGATOR)
    if tags := wanted.get("only_tags"):
        from moodmap_udfs.features.parts_of_speech import (
            tags_of,
        )  # jieba loads its dictionary on import

        is_kept = tags_of(words, wanted["language"]).str.contains(f"^(?:{'|'.join(tags)})")
        is_kept |= words.str.contains(NEGATOR) | words.is_in(wanted.get("names", []))
        is_unwanted |= ~(is_kept | _is_symbol(words))
    if not wanted.get("metadata", True):
        is_unwanted |= words.str.contains(f"^(?:#.|[0-9]|{LINK}$|{MENTION}$)")
    emoji, punctuation = wanted.get("emoji"), wanted.get("punctuation")
    if not (emoji and punctuation):
        is_emoji = pl.Series(np.isin(range(len(words)), symbol_classes(words)[0]))
        is_unwanted |= (is_emoji & (not emoji)) | (
            _is_symbol(words) & ~is_emoji & (not punctuation)
        )
    return is_unwanted


def _is_symbol(words: pl.Series) -> pl.Series:
    return ~words.str.contains(f"^[#{NEGATED}]?{WORD_CHARACTER}")
