"""Learn themes from a sample: cluster its texts, and describe each cluster by its own phrases."""

from collections.abc import Iterator

import numpy as np
import polars as pl

from moodmap.analysis.sampled_words import membership
from moodmap.analysis.themes.clusters import NO_CLUSTER, cluster_texts
from moodmap.analysis.themes.terms import NO_TERM, Terms
from moodmap.analysis.themes.theme import Theme
from moodmap_udfs.analysis.theme_finder import UNSPACED

_LEAST_SHARE, _LEAST_TEXTS = 0.005, 8  # of the sample, for a theme
_MOST_PHRASES, _PHRASES_A_NAME = 30, 3
_OWN_SHARE = 0.4  # of a term's texts must be in a cluster, for it to be a phrase of that theme
_NAME_SHARE = 0.15  # of the first phrase's texts, for another to be in the name
_SYNONYMS = 0.45  # as a cosine. A name has only one of two.
_SET_PHRASE = 0.35  # of a term's uses must be beside one word, as in `on hold`
_PARTICLES = ("on", "off", "out", "up")


def learn_themes(sample: pl.DataFrame) -> list[Theme]:
    """The sample has each `text` once, with the `names` in it. The largest theme comes first."""
    if len(sample) < _LEAST_TEXTS:
        return []
    terms = Terms.of(sample)
    clusters = cluster_texts(terms)
    if (clusters == NO_CLUSTER).all():
        return []
    rows = np.flatnonzero(clusters != NO_CLUSTER)
    counts = (membership(clusters[rows]) @ terms.uses[rows]).toarray()
    shares = counts / (terms.sizes + 3)
    worths = counts * shares * ((shares > _OWN_SHARE) & (shares == shares.max(axis=0)))
    sizes, set_phrases, themes = np.bincount(clusters[rows]), _set_phrases(terms), []
    for cluster in np.argsort(-sizes, kind="stable"):
        own = np.argsort(-worths[cluster], kind="stable")[:_MOST_PHRASES]
        own = own[worths[cluster, own] > 0]
        worths[:, own] = 0  # two clusters may tie for a term
        if counts[cluster, own].sum() >= max(_LEAST_SHARE * len(sample), _LEAST_TEXTS):
            named = list(_name_parts(terms, own, counts[cluster], set_phrases))
            phrases = dict.fromkeys([*(terms.spellings[term] for term in own), *named])
            themes.append(Theme(", ".join(named), list(phrases)))
            set_phrases = {term: said for term, said in set_phrases.items() if said not in named}
    return themes


def _name_parts(
    terms: Terms, own: np.ndarray, counts: np.ndarray, set_phrases: dict[int, str]
) -> Iterator[str]:
    """An unknown word may be a slip or slang, so it is in a name only if it leads the theme."""
    chosen: dict[int, str] = {}
    is_fit = (counts[own] >= _NAME_SHARE * counts[own[0]]) & (
        terms.is_known[own] >= terms.is_known[own[0]]
    )
    for term in own[is_fit]:
        phrase = set_phrases.get(term, terms.spellings[term])
        is_synonym = (terms.meanings[list(chosen)] @ terms.meanings[term] > _SYNONYMS).any()
        is_said = any(word[:4] in said for word in phrase.split() for said in chosen.values())
        if len(chosen) < _PHRASES_A_NAME and not (is_synonym or is_said):
            chosen[term] = phrase
            yield phrase


def _set_phrases(terms: Terms) -> dict[int, str]:
    """Give the terms that often stand beside one known word, with that word."""
    tokens, word, text = terms.tokens, pl.col("word"), pl.col("text")
    says_more = pl.col("is_subject") | word.is_in(_PARTICLES)  # `the gate` says no more than `gate`
    said = terms.vocabulary.select(
        "term", word=pl.when(says_more & ~word.str.contains(UNSPACED)).then(word)
    )
    used = said[tokens.ids].with_columns(text=np.repeat(np.arange(len(tokens)), tokens.lengths))
    pair = pl.when(text == text.shift(-1)).then(word + " " + word.shift(-1))
    beside = pl.concat(used.select("term", pair=each) for each in (pair, pair.shift(1)))
    counted = beside.filter(pl.col("term") != NO_TERM).drop_nulls().group_by("term", "pair").len()
    common = counted.filter(counted["len"] >= _SET_PHRASE * terms.sizes[counted["term"]])
    return dict(common.sort("len", "pair").select("term", "pair").iter_rows())
