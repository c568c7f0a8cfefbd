"""What people said: the words that set an entity's tweets in an emotion apart, and examples."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np
import polars as pl

from moodmap.analysis.sampled_words import incidence, membership, tokeniser_for
from moodmap.analysis.spikes import surprise
from moodmap.spark.stop_words import stop_words
from moodmap_udfs.analysis.small_tables import LONGEST_TEXT
from moodmap_udfs.entities.keys import keys_of
from moodmap_udfs.kernels.distinct_words import MENTION
from moodmap_udfs.lang import languages
from moodmap_udfs.text.alphabet import HAN, WORD_CHARACTER
from moodmap_udfs.text.emojis import emoji_pattern
from moodmap_udfs.text.emoticons import EMOTICON_PATTERN
from moodmap_udfs.text.tokens import normalise
from moodmap_udfs.text.vocabulary import LINK

_FIRST_HAN, _LAST_HAN = "\u4e00", "\u9fff"
_TEXTS_IN_ALL, LEAST_TEXTS_A_PAIR = 60_000, 60
_TEXTS_AN_AUTHOR = 3
_PRIOR_TEXTS = 30  # of the whole sample, added to the entity's other tweets
_LEAST_SURPRISE = 2.5
_WORDS, _EXAMPLES, _CANDIDATES = 8, 3, 6
_PAIR = ["subject", "emotion"]


def sample_size(sizes: np.ndarray) -> int:
    """Give the number of texts to draw from each of some sets of these sizes."""
    most = LEAST_TEXTS_A_PAIR
    while most < 1000 and np.minimum(sizes, 2 * most).sum() <= _TEXTS_IN_ALL:
        most *= 2
    return most


def few_by_each_author(texts: pl.DataFrame) -> pl.DataFrame:
    speaker = pl.coalesce("author", "wording")
    is_early = pl.int_range(pl.len()).over(*_PAIR, speaker) < _TEXTS_AN_AUTHOR
    return texts.sort(*_PAIR, "wording").filter(is_early)


def telling_words(texts: pl.DataFrame) -> pl.DataFrame:
    """Give `subject, emotion, word, share, usual_share`, the most telling first.

    `share` is of the entity's texts in that emotion, and `usual_share` of its other texts.
    """
    tokens = normalise(tokeniser_for(texts["text"]).split(texts["text"].to_arrow()))
    pair, entity = (
        texts.select(pl.struct(*by).rle_id()).to_series().to_numpy() for by in (_PAIR, ["subject"])
    )
    uses = incidence(tokens.without(~_is_meaningful(tokens.words)))
    by_pair = (membership(pair) @ uses).tocoo()
    is_repeated = by_pair.data >= 2
    rows, words, count = (each[is_repeated] for each in (by_pair.row, by_pair.col, by_pair.data))
    first_text = np.searchsorted(pair, rows)
    total, owner = np.bincount(pair)[rows], entity[first_text]
    elsewhere = (membership(entity) @ uses)[owner, words] - count if len(rows) else count
    overall = uses.sum(axis=0)[words] / (len(texts) + 1)
    usual = (elsewhere + _PRIOR_TEXTS * overall) / (
        np.bincount(entity)[owner] - total + _PRIOR_TEXTS
    )
    found = texts[first_text].select(
        *_PAIR,
        "key",
        word=tokens.words.gather(words),
        share=(count / total).round(4),
        usual_share=usual.round(4),
        surprise=surprise(count, total, usual) * ((count >= 3) | (total < 15)),
    )
    found = found.filter(pl.col("surprise") >= _LEAST_SURPRISE)
    letters = keys_of(found["word"])
    is_own_name = found["key"].str.contains(letters, literal=True) & (letters != "")
    best_first = found.filter(~is_own_name).sort(*_PAIR, -pl.col("surprise"), "word")
    return best_first.group_by(_PAIR, maintain_order=True).head(_WORDS).drop("surprise", "key")


def examples(texts: pl.DataFrame, *first: pl.Expr) -> pl.DataFrame:
    """Give `subject, emotion, text, confidence, created_at`: sure, readable, and unlike each other.

    They are ordered by any expressions that come `first`, and only then by their quality.
    """
    text = pl.col("text")
    words, marks = text.str.count_matches(f" |[{HAN}]{{2}}"), text.str.count_matches("[#@]|://")
    # A hashtag makes a label certain, but a pile of them makes a poor example.
    # The last digits of a confidence depend on the batch, and must not choose the examples.
    sureness = pl.col("confidence").fill_null(0).round(2).clip(0, 0.9)
    quality = sureness * (1 - marks / (words + 2))
    best_first = texts.filter(text != "").sort(
        *_PAIR, *first, words - marks < 4, -quality, "wording"
    )
    opening = text.str.replace(r"^(?:RT |@\w+:? )+", "").str.head(20)
    best_first = best_first.filter(pl.struct(*_PAIR, opening).is_first_distinct())
    candidates = best_first.group_by(_PAIR, maintain_order=True).head(_CANDIDATES)
    chosen = candidates.filter(pl.Series(_are_new(candidates), dtype=pl.Boolean))
    chosen = chosen.group_by(_PAIR, maintain_order=True).head(_EXAMPLES)
    shown = pl.when(text.str.len_chars() > LONGEST_TEXT).then(text.str.head(LONGEST_TEXT) + "…")
    return chosen.select(*_PAIR, shown.otherwise(text).alias("text"), "confidence", "created_at")


def _are_new(candidates: pl.DataFrame) -> Iterator[bool]:
    kept: dict[tuple[int, int], list[tuple[set[str], int | None]]] = {}
    # Chinese has no spaces, so there each pair of characters stands for a word.
    words = pl.col("text").str.to_lowercase().str.extract_all(rf"[{HAN}]|[\S--[{HAN}]]+")
    for subject, emotion, parts, author in candidates.select(*_PAIR, words, "author").iter_rows():
        pairs = ("".join(pair) for pair in pairwise(parts) if min(pair) >= _FIRST_HAN)
        own = {*pairs, *(part for part in parts if not _FIRST_HAN <= part <= _LAST_HAN)}
        earlier = kept.setdefault((subject, emotion), [])
        is_new = all(
            len(own & other) < 0.6 * min(len(own), len(other)) and (not author or author != by)
            for other, by in earlier
        )
        earlier += [(own, author)] * is_new
        yield is_new


def _is_meaningful(words: pl.Series) -> pl.Series:
    fillers = [LINK, MENTION]
    for language in languages().values():
        fillers += [*stop_words(language.name), *language.fillers]
    is_symbol = words.str.contains(f"^(?:{emoji_pattern()}|{EMOTICON_PATTERN}|\\[.+\\])$")
    is_word = words.str.contains(f"^#?{WORD_CHARACTER}.") & words.str.contains(r"\p{L}")
    return (is_word | is_symbol) & ~words.is_in(fillers)
