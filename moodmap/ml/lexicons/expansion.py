"""Find new polar words in unlabelled text, as Cao et al. do.

A candidate is a word, or two in a row. It must have a likely part of speech, be frequent, hold
together (mutual information), and stand free of its neighbours (context entropy). Its polarity is
that of the texts around it, by the lexicon as it was.
"""

import numpy as np
import polars as pl

from moodmap_udfs.features.lexicon_scores import Lexicon, polarities
from moodmap_udfs.features.parts_of_speech import SYMBOL, tags_of
from moodmap_udfs.text.tokens import Tokens

# Adjectives, verbs, idioms, set phrases, states and nouns, in jieba's tags and then in Penn's.
_LIKELY_TAG = "^(?:[avilz]|n$|JJ|VB|NN$)"
_LEAST_USES = 8
_LEAST_MUTUAL_INFORMATION = 4.0
_LEAST_ENTROPY = 1.0
_LEAST_LOG_ODDS, _LEAST_Z = 1.0, 3.0


def new_words(tokens: Tokens, lexicon: Lexicon, language: str) -> dict[str, float]:
    positive, negative = polarities(tokens, lexicon)
    sides = np.sign(positive - negative)
    tweets = np.repeat(np.arange(len(tokens)), tokens.lengths)
    tags = tags_of(tokens.words, language)
    is_open = ~tokens.words.is_in([*lexicon["polar"], *lexicon["degrees"]]) & (tags != SYMBOL)
    known = pl.DataFrame(
        {"word": tokens.words, "is_open": is_open, "is_likely": tags.str.contains(_LIKELY_TAG)}
    )
    text = known[tokens.ids].with_columns(tweet=tweets, side=sides[tweets])
    text = text.with_columns(share=pl.len().over("word") / pl.len())

    def at(name: str, step: int) -> pl.Expr:
        return pl.when(pl.col("tweet").shift(-step) == pl.col("tweet")).then(
            pl.col(name).shift(-step)
        )

    word, common = pl.col("word"), [pl.col("tweet", "side"), at("word", -1).alias("before")]
    singles = text.select(
        *common,
        "word",
        after=at("word", 1),
        expected=0.0,
        is_kept=pl.col("is_open") & pl.col("is_likely"),
    )
    pairs = text.select(
        *common,
        word + " " + at("word", 1),
        after=at("word", 2),
        expected=pl.col("share") * at("share", 1) * pl.len(),
        is_kept=pl.col("is_open") & at("is_open", 1) & (pl.col("is_likely") | at("is_likely", 1)),
    )
    uses = pl.concat([singles, pairs]).filter("is_kept", ~word.is_in(list(lexicon["polar"])))
    found = (
        uses.filter(pl.len().over("word") >= _LEAST_USES)
        .group_by("word")
        .agg(
            entropy=pl.min_horizontal(_entropy("before"), _entropy("after")),
            information=(pl.len() / pl.first("expected")).log(),
            **{
                name: pl.col("tweet").filter(pl.col("side") == side).n_unique() + 1
                for name, side in (("pro", 1), ("con", -1))
            },
        )
    )
    usual = np.log(((sides > 0).sum() + 1) / ((sides < 0).sum() + 1))
    odds = (pl.col("pro") / pl.col("con")).log() - usual
    polar = found.filter(
        pl.col("entropy") >= _LEAST_ENTROPY,
        pl.col("information") >= _LEAST_MUTUAL_INFORMATION,
        odds.abs() >= _LEAST_LOG_ODDS,
        odds.abs() / (1 / pl.col("pro") + 1 / pl.col("con")).sqrt() >= _LEAST_Z,
    )
    return dict(polar.select("word", odds.sign()).sort("word").iter_rows())


def _entropy(neighbour: str) -> pl.Expr:
    return pl.col(neighbour).unique_counts().entropy()
