"""Texts that are made by rule from real ones, for a teacher to label."""

import random
import re
from collections.abc import Iterable, Sequence
from pathlib import Path

import polars as pl
import wordfreq

from corpora.files import read
from corpora.shape import SEED, TRAIN, shaped
from moodmap_udfs.entities.firms import firm_names

_PRONOUN = r"(?i)^(?:he|she|it|they|you)\b|\b(?:him|her|them|you|it|this)$"  # a subject or object
_PREPOSITIONS = "at about by for from in of on to with".split()
_COMMON_WORDS, _REPLACED = 20_000, 0.12


def named_clauses(
    folder: Path, tweets: pl.DataFrame, names: Sequence[str], count: int
) -> pl.DataFrame:
    """Put a name in the place of the pronoun of short opinions. Give `text`, `start` and `end`."""
    clauses = _opinions(folder, tweets).filter(pl.col("text").str.count_matches(_PRONOUN) == 1)
    chosen = clauses["text"].sample(count, shuffle=True, seed=SEED)
    return with_names((re.split(_PRONOUN, clause) for clause in chosen), names)


def aimed_clauses(
    folder: Path, tweets: pl.DataFrame, names: Sequence[str], count: int
) -> pl.DataFrame:
    """As `named_clauses`, but the name follows an opinion and a preposition."""
    chance = random.Random(SEED)
    chosen = _opinions(folder, tweets)["text"].sample(count, shuffle=True, seed=SEED)
    return with_names(
        ((f"{clause} {chance.choice(_PREPOSITIONS)} ", "") for clause in chosen), names
    )


def with_names(gaps: Iterable[Sequence[str]], names: Sequence[str]) -> pl.DataFrame:
    """Take what comes before each name, and what after."""
    chance, rows = random.Random(SEED), []
    for before, after in gaps:
        name = chance.choice(names)
        rows.append((before + name + after, len(before), len(before + name)))
    return pl.DataFrame(rows, {"text": pl.String, "start": pl.Int32, "end": pl.Int32}, orient="row")


def _opinions(folder: Path, tweets: pl.DataFrame) -> pl.DataFrame:
    """Give the short clauses that have a word of opinion."""
    text = pl.col("text")
    clauses = text.str.replace_all(r"@\w+|http\S+|&\w+;", ".").str.extract_all(r"[^.!?,;:]+")
    short = tweets.select(clauses.explode().str.strip_chars()).filter(text.str.len_chars() < 60)
    words = text.str.to_lowercase().str.extract_all(r"[a-z]+")
    listed = [word for side in opinion_words(folder) for word in side]
    return short.unique(maintain_order=True).filter(
        words.list.eval(pl.element().is_in(listed)).list.any()
    )


def real_names(folder: Path) -> list[str]:
    """A third of them are written as handles."""
    targets = pl.concat(read(folder, f"targeted/twitter{year}") for year in (2015, 2017))
    is_plain = pl.col("target").str.contains(r"^[A-Z][A-Za-z]+( [A-Z][a-z]+)?$")
    names = targets.filter(is_plain, split=TRAIN)["target"].unique(maintain_order=True).to_list()
    return [*names, *firm_names(), *(f"@{name.replace(' ', '')}" for name in names[::2])]


def opinion_words(folder: Path) -> list[list[str]]:
    """Give Hu and Liu's negative words, and their positive ones."""
    files = sorted(folder.glob("lexicons/en/hu-liu/*.txt"))
    return [re.findall(r"(?m)^[^;\s]+", file.read_text("latin-1")) for file in files]


def spliced(tweets: pl.DataFrame, count: int) -> pl.DataFrame:
    """Join the start of a text to the end of another, and replace some words by common ones.

    The tweets are of one language. A student needs more texts than the few that are real.
    """
    language, chance = tweets["lang"][0], random.Random(SEED)
    real = tweets["text"].str.split(" ").to_list()
    common = wordfreq.top_n_list(language, _COMMON_WORDS)

    def varied(word: str) -> str:
        other = common[int(chance.random() ** 2 * len(common))]
        return other if chance.random() < _REPLACED else word

    texts = []
    for _ in range(count):
        (start, end), share = chance.sample(real, 2), chance.uniform(0.3, 1)
        words = start[: round(share * len(start))] + end[round(share * len(end)) :]
        texts.append(" ".join(map(varied, words)))
    return shaped(pl.DataFrame({"text": texts, "lang": language}), "spliced")
