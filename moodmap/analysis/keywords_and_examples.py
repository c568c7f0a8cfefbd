"""What people said: the words that set an entity's tweets in an emotion apart, and examples."""

from collections.abc import Iterator, Sequence

import numpy as np
import polars as pl
from scipy import sparse

from moodmap.analysis.spikes import surprise
from moodmap.spark.stop_words import stop_words
from moodmap_udfs.analysis.small_tables import LONGEST_TEXT, texts_of
from moodmap_udfs.entities.keys import keys_of
from moodmap_udfs.kernels.distinct_words import MENTION
from moodmap_udfs.lang import language_of, languages
from moodmap_udfs.runtime.summaries import Summary
from moodmap_udfs.text.alphabet import HAN, WORD_CHARACTER
from moodmap_udfs.text.emojis import emoji_pattern
from moodmap_udfs.text.emoticons import EMOTICON_PATTERN
from moodmap_udfs.text.tokens import Tokens, normalise
from moodmap_udfs.text.vocabulary import LINK
from moodmap_udfs.tokenisers import Tokeniser

_TEXTS_IN_ALL, _LEAST_TEXTS_A_PAIR = 60_000, 60
_TEXTS_AN_AUTHOR = 3
_PRIOR_TEXTS = 30  # of the whole sample, added to the entity's other tweets
_LEAST_SURPRISE = 2.5
_WORDS, _EXAMPLES, _CANDIDATES = 8, 3, 6
_PAIR = ["key", "emotion"]


def text_summary(counts: pl.DataFrame, keys: list[str], emotions: Sequence[str]) -> Summary:
    """Draw distinct texts for each `key` and `emotion` of `counts`. The `keys` are followed."""
    sizes = counts["texts"].to_numpy()
    most = _LEAST_TEXTS_A_PAIR
    while most < 1000 and np.minimum(sizes, 2 * most).sum() <= _TEXTS_IN_ALL:
        most *= 2
    rows = list(map(keys.index, counts["key"]))
    fractions = np.zeros((len(keys), len(emotions)))
    fractions[rows, list(map(emotions.index, counts["emotion"]))] = most / sizes
    return texts_of(keys, emotions, fractions)


def few_by_each_author(texts: pl.DataFrame) -> pl.DataFrame:
    speaker = pl.coalesce("author", "wording")
    is_early = pl.int_range(pl.len()).over(*_PAIR, speaker) < _TEXTS_AN_AUTHOR
    return texts.sort(*_PAIR, "wording").filter(is_early)


def telling_words(texts: pl.DataFrame) -> pl.DataFrame:
    """Give `key, emotion, word, share, usual_share`, the most telling first.

    `share` is of the entity's texts in that emotion, and `usual_share` of its other texts.
    """
    has_han = texts["text"].str.contains(f"[{HAN}]")
    tokeniser = Tokeniser(language_of("zh" if has_han.sum() > len(texts) / 2 else "en").tokeniser)
    tokens = normalise(tokeniser.split(texts["text"].to_arrow()))
    pair, entity = (
        texts.select(pl.struct(*by).rle_id()).to_series().to_numpy() for by in (_PAIR, ["key"])
    )
    uses = _uses(tokens.without(~_is_meaningful(tokens.words)))
    by_pair = (_membership(pair) @ uses).tocoo()
    is_repeated = by_pair.data >= 2
    rows, words, count = (each[is_repeated] for each in (by_pair.row, by_pair.col, by_pair.data))
    first_text = np.searchsorted(pair, rows)
    total, owner = np.bincount(pair)[rows], entity[first_text]
    elsewhere = (_membership(entity) @ uses)[owner, words] - count if len(rows) else count
    overall = uses.sum(axis=0)[words] / (len(texts) + 1)
    usual = (elsewhere + _PRIOR_TEXTS * overall) / (
        np.bincount(entity)[owner] - total + _PRIOR_TEXTS
    )
    found = texts[first_text].select(
        *_PAIR,
        word=tokens.words.gather(words),
        share=(count / total).round(4),
        usual_share=usual.round(4),
        surprise=surprise(count, total, usual) * ((count >= 3) | (total < 15)),
    )
    found = found.filter(pl.col("surprise") >= _LEAST_SURPRISE)
    letters = keys_of(found["word"])
    is_own_name = found["key"].str.contains(letters, literal=True) & (letters != "")
    best_first = found.filter(~is_own_name).sort(*_PAIR, -pl.col("surprise"), "word")
    return best_first.group_by(_PAIR, maintain_order=True).head(_WORDS).drop("surprise")


def examples(texts: pl.DataFrame) -> pl.DataFrame:
    """Give `key, emotion, text, confidence`: sure, readable, and unlike each other."""
    text = pl.col("text")
    words, marks = text.str.count_matches(" ", literal=True), text.str.count_matches("[#@]|://")
    # A hashtag makes a label certain, but a pile of them makes a poor example.
    # The last digits of a confidence depend on the batch, and must not choose the examples.
    sureness = pl.col("confidence").fill_null(0).round(2).clip(0, 0.9)
    quality = sureness * (1 - marks / (words + 2))
    best_first = texts.sort(*_PAIR, words - marks < 4, -quality, "wording")
    opening = text.str.replace(r"^(?:RT |@\w+:? )+", "").str.head(20)
    best_first = best_first.filter(pl.struct(*_PAIR, opening).is_first_distinct())
    candidates = best_first.group_by(_PAIR, maintain_order=True).head(_CANDIDATES)
    chosen = candidates.filter(pl.Series(_are_new(candidates), dtype=pl.Boolean))
    chosen = chosen.group_by(_PAIR, maintain_order=True).head(_EXAMPLES)
    shown = pl.when(text.str.len_chars() > LONGEST_TEXT).then(text.str.head(LONGEST_TEXT) + "…")
    return chosen.select(*_PAIR, shown.otherwise(text).alias("text"), "confidence")


def _are_new(candidates: pl.DataFrame) -> Iterator[bool]:
    kept: dict[tuple[str, str], list[tuple[set[str], int | None]]] = {}
    for key, emotion, text, author in candidates.select(*_PAIR, "text", "author").iter_rows():
        words, earlier = set(text.lower().split()), kept.setdefault((key, emotion), [])
        is_new = all(
            len(words & other) < 0.6 * min(len(words), len(other)) and (not author or author != by)
            for other, by in earlier
        )
        earlier += [(words, author)] * is_new
        yield is_new


def _is_meaningful(words: pl.Series) -> pl.Series:
    fillers = [LINK, MENTION]
    for language in languages().values():
        fillers += [*stop_words(language.name), *language.fillers]
    is_symbol = words.str.contains(f"^(?:{emoji_pattern()}|{EMOTICON_PATTERN}|\\[.+\\])$")
    is_word = words.str.contains(f"^#?{WORD_CHARACTER}.") & words.str.contains(r"\p{L}")
    return (is_word | is_symbol) & ~words.is_in(fillers)


def _uses(tokens: Tokens) -> sparse.csr_array:
    """Mark the words that each text has."""
    ones = np.ones(len(tokens.ids), np.float32)
    uses = sparse.csr_array((ones, tokens.ids, tokens.offsets), (len(tokens), len(tokens.words)))
    uses.sum_duplicates()
    return uses.minimum(1)


def _membership(owners: np.ndarray) -> sparse.csr_array:
    shape = (int(owners.max(initial=0)) + 1, len(owners))
    return sparse.csr_array((np.ones(len(owners)), (owners, np.arange(len(owners)))), shape)
