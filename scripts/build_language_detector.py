"""Build the bundled language detector. It takes two minutes, and needs the group `models`.

    python scripts/build_language_detector.py DATA

Words' frequencies come from the package wordfreq, and from the tweets of the model card.
"""

from pathlib import Path

import cyclopts
import numpy as np
import polars as pl
import wordfreq

from corpora import Corpora
from masked_words.lists import learn_masks
from moodmap_udfs import lang
from moodmap_udfs.text import language_detector as detecting
from moodmap_udfs.text.tokens import split, tokenise
from moodmap_udfs.text.vocabulary import Vocabulary

_ROMANISED_HINDI = "hi-Latn"
_COMMON = ["es", "pt", "fr", "de", "it", _ROMANISED_HINDI]
_OTHERS = """
    ar bg bn ca cs da el fa fi fil he hi hr hu id is ja ko lt lv nb nl pl ro ru sk sl sv ta tr uk ur
    vi zh
""".split()
# How many of its words each language adds to the list. English comes first.
_WORDS = {"en": 30_000, **dict.fromkeys(_COMMON, 15_000), **dict.fromkeys(_OTHERS, 2500)}
_PRIORS = {
    **dict.fromkeys(_OTHERS, -2.0),
    "ar": 0,
    "ru": -1,
    "hi": -1,
    "zh": -1,
    _ROMANISED_HINDI: -1,
}
_NAMES_IN_WORDFREQ = {"hr": "sh"}
# The share of a language's words that are English, and of any text's that are from anywhere.
_LOANS, _USUAL_LOANS, _STRAYS = {_ROMANISED_HINDI: 0.2, "fil": 0.15}, 0.03, 3e-4
_WORDS_FOR_HALF_THE_SAY = 100_000  # of tweets, beside wordfreq
_TWEETS_AT_ONCE = 50_000


def build(data: Path) -> None:
    corpora = Corpora(data)
    names = learn_masks(corpora).lists["names"]
    labelled = ("semeval", "goemotions", "crowdflower", "umsab", "emoevent", "xlime", "foreign")
    tweets = pl.concat(map(corpora.train, labelled)).select(
        "text", pl.col("lang").replace("hi", _ROMANISED_HINDI)
    )
    listed = {language: _listed(language) for language in _WORDS}
    first = detecting.LanguageDetector(_fit(listed, tweets, names))
    # The unlabelled tweets have the slang, and most of the romanised Hindi.
    more = pl.concat(
        _with_languages(first, some)
        for some in corpora.train("unlabelled").iter_slices(_TWEETS_AT_ONCE)
    )
    arrays = _fit(listed, pl.concat([tweets, more]), names)
    np.savez_compressed(Path(lang.__file__).with_name(detecting.FILE), allow_pickle=False, **arrays)


def _with_languages(detector: detecting.LanguageDetector, tweets: pl.DataFrame) -> pl.DataFrame:
    found = detector.detect(split(tweets["text"]), np.ones(len(tweets), bool), ["en"])
    languages = pl.Series(detector.languages).gather(found)
    return tweets.select("text", lang=languages).filter(found != detecting.UNTOLD)


def _listed(language: str) -> pl.DataFrame:
    name = _NAMES_IN_WORDFREQ.get(language, language)
    shares = {} if language == _ROMANISED_HINDI else wordfreq.get_frequency_dict(name)
    columns = {"word": list(shares), "share": list(shares.values())}
    return pl.DataFrame(columns, {"word": pl.String, "share": pl.Float64})


def _shares(listed: pl.DataFrame, texts: pl.Series) -> pl.DataFrame:
    """Give each word's `share` of a language's words, the commonest first."""
    uses = tokenise(texts).uses()
    total = int(uses["uses"].sum())
    say = total / (total + _WORDS_FOR_HALF_THE_SAY) * 0.7 if len(listed) else 1
    # A word that is seen once is likelier a stray than its count says.
    counted = uses.select("word", share=say * (pl.col("uses") - 0.7) / max(total, 1))
    both = (
        pl.concat([listed.with_columns(pl.col("share") * (1 - say)), counted])
        .group_by("word")
        .sum()
    )
    both = both.filter(detecting.are_words(Vocabulary.of(both["word"])))
    return both.sort("share", "word", descending=True)


def _fit(
    listed: dict[str, pl.DataFrame], tweets: pl.DataFrame, names: pl.Series
) -> dict[str, np.ndarray]:
    shares = {own: _shares(listed[own], tweets.filter(lang=own)["text"]) for own in _WORDS}
    words = (
        pl.concat(shares[own]["word"].head(most) for own, most in _WORDS.items()).unique().sort()
    )
    table = np.stack([_shares_of(words, shares[own]) for own in _WORDS], axis=1)
    votes = _votes(table)
    loans = np.array([_LOANS.get(own, _USUAL_LOANS) for own in _WORDS])
    table = (1 - loans) * table + loans * table[:, [detecting.ENGLISH]]
    # A script that none of the languages has: it knows no word, and finds no spelling odd.
    table = np.column_stack([table, np.zeros(len(table))])
    grams = [
        *(_gram_shares(shares[own]["word"]) for own in _WORDS),
        np.full(detecting.GRAM_SLOTS, 2e-5),
    ]
    by_word = _as_steps(table + _STRAYS * table.max(axis=1, keepdims=True))
    is_name = words.is_in(names.implode()).to_numpy()
    by_word[is_name], votes[is_name] = 0, 0

    vocabulary, is_voter = Vocabulary.of(words), ~np.isnan(votes)
    keys, firsts = np.unique(detecting.keys_of(vocabulary), return_index=True)
    return {
        "languages": np.array([*_WORDS, detecting.OTHER_SCRIPT]),
        "priors": np.array([*(_PRIORS.get(own, 0) for own in _WORDS), -2], np.float32),
        "keys": keys,
        "by_word": by_word[firsts],
        "by_gram": _as_steps(np.stack(grams, axis=1)),
        "voters": vocabulary.hashes[is_voter],
        "votes": votes[is_voter].astype(np.int8),
    }


def _votes(shares: np.ndarray) -> np.ndarray:
    """Give 1 to an English word, 0 to a shared one, -2 to a common foreign one, and else NaN."""
    # Half of what is written in some languages is English.
    discounts = np.array([20 if own in _LOANS else 1 for own in _WORDS])
    english, foreign = shares[:, 0], (shares / discounts)[:, 1:].max(axis=1)
    is_foreign = shares[:, 1:].max(axis=1) > np.maximum(30 * english, 1e-4)
    return np.select([is_foreign, english > foreign, 30 * english > foreign], [-2, 1, 0], np.nan)


def _shares_of(words: pl.Series, shares: pl.DataFrame) -> np.ndarray:
    """A word that a language lacks is taken to be rarer than any that it has."""
    found = words.to_frame().join(shares, "word", "left", maintain_order="left")["share"]
    return found.fill_null(0).to_numpy() + 0.003 / len(shares)


def _gram_shares(words: pl.Series) -> np.ndarray:
    slots, _ = detecting.grams_of(Vocabulary.of(words.head(50_000)))
    return np.bincount(slots, minlength=detecting.GRAM_SLOTS) / len(slots) + 2e-6


def _as_steps(likelihoods: np.ndarray) -> np.ndarray:
    relative = np.log(likelihoods / likelihoods.max(axis=1, keepdims=True))
    return (relative / detecting.STEP).round().astype(np.int8)


if __name__ == "__main__":
    cyclopts.run(build)
