"""Rewrite tokens into the words that features are made of."""

import numpy as np
import polars as pl
import Stemmer

from moodmap_udfs.features.blocks import FeatureSet
from moodmap_udfs.kernels.distinct_words import MARKED_WORD, MENTION, NEGATED, STARTS_WORD
from moodmap_udfs.kernels.hashes import number_hashes
from moodmap_udfs.text import spelling
from moodmap_udfs.text.emoticons import symbol_class
from moodmap_udfs.text.model_input import ModelInput
from moodmap_udfs.text.negation import NEGATORS, negated_positions
from moodmap_udfs.text.tokens import Tokens
from moodmap_udfs.text.vocabulary import LINK, Vocabulary

RESPELLINGS = ("split_hashtags", "abbreviations", "spelling")


def norms_for(model_input: ModelInput, wanted: FeatureSet) -> Tokens:
    """Capitals show a hashtag's words, unless hashtags are cut by a dictionary or left out."""
    is_opened = wanted.get("metadata", True) and not wanted.get("split_hashtags")
    return model_input.opened_norms if is_opened else model_input.norms


def prepare(tokens: Tokens, wanted: FeatureSet) -> Tokens:
    tokens = respelt(tokens, wanted)
    negated = negated_positions(tokens) if wanted.get("negation") else np.empty(0, int)
    is_unwanted = _is_unwanted(tokens.vocabulary, wanted)
    if synonyms := wanted.get("synonyms"):
        tokens = tokens.respelt(tokens.words.replace(dict(synonyms)))
    if language := wanted.get("stem"):
        tokens = tokens.respelt(stems(tokens.words, language))
    vocabulary, ids = tokens.vocabulary, tokens.ids.copy()
    which, firsts = number_hashes(vocabulary.hashes.take(ids[negated]))
    words, ids[negated] = ids[negated[firsts]], len(vocabulary) + which
    tokens = Tokens(vocabulary + vocabulary[words].prefixed(NEGATED), ids, tokens.offsets)
    is_unwanted = np.append(is_unwanted, is_unwanted[words])
    return tokens.without(is_unwanted) if is_unwanted.any() else tokens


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


def symbol_classes(vocabulary: Vocabulary) -> dict[int, str]:
    """Name the class of each emoji and emoticon, by its id."""
    symbols = np.flatnonzero(_is_symbol(vocabulary))
    classes = zip(symbols.tolist(), map(symbol_class, vocabulary[symbols].to_list()), strict=True)
    return {symbol: name for symbol, name in classes if name}


def _is_unwanted(vocabulary: Vocabulary, wanted: FeatureSet) -> np.ndarray:
    is_unwanted = np.zeros(len(vocabulary), bool)
    if stop_words := wanted.get("stop_words"):
        is_unwanted |= vocabulary.is_in(stop_words) & ~vocabulary.is_in(NEGATORS)
    if tags := wanted.get("only_tags"):
        # jieba loads its dictionary on import.
        from moodmap_udfs.features.parts_of_speech import tags_of

        found = tags_of(vocabulary.words, wanted["language"])
        is_kept = found.str.contains(f"^(?:{'|'.join(tags)})").to_numpy() | _is_symbol(vocabulary)
        is_unwanted |= ~(is_kept | vocabulary.is_in([*NEGATORS, *wanted.get("names", [])]))
    if not wanted.get("metadata", True):
        is_unwanted |= vocabulary.words.str.contains(f"^(?:#.|[0-9]|{LINK}$|{MENTION}$)").to_numpy()
    emoji, punctuation = wanted.get("emoji"), wanted.get("punctuation")
    if not (emoji and punctuation):
        is_emoji = np.isin(range(len(vocabulary)), list(symbol_classes(vocabulary)))
        is_unwanted |= np.where(is_emoji, not emoji, _is_symbol(vocabulary) & (not punctuation))
    return is_unwanted


def _is_symbol(vocabulary: Vocabulary) -> np.ndarray:
    return ~vocabulary.has_shape(STARTS_WORD | MARKED_WORD)
