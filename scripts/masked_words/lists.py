"""Learn which words are names, from how a tagger and the writers of tweets treat them."""

from collections import Counter
from collections.abc import Iterator
from importlib import resources

import numpy as np
import polars as pl
from spellchecker import SpellChecker

from corpora import Corpora
from moodmap.entities.tagger_folders import load_tagger
from moodmap_udfs.entities.firms import firm_names
from moodmap_udfs.kernels.tagger_layers import LOWER, MIXED, TITLE, UPPER
from moodmap_udfs.text.masks import Masks
from moodmap_udfs.text.phrases import Phrases
from moodmap_udfs.text.tokens import Tokens, offsets_of, ranges, split
from moodmap_udfs.text.words import Words, words_of

_ENGLISH = """
    unlabelled semeval hashtagged query_tagged crowdflower goemotions targeted conll
    pictured_entities
"""
_DICTIONARY_WORDS = {"en": 60_000, **dict.fromkeys(["es", "pt", "fr", "de", "it"], 25_000)}
_PRONOUNS = "he she him her his hers himself herself he'd she'd he'll she'll"
_TWEETS_AT_ONCE = 50_000
_WELL_KNOWN = 20  # uses in the English tweets, past which no other language overrules them


def learn_masks(corpora: Corpora) -> Masks:
    tweets = pl.concat(map(corpora.train, _ENGLISH.split())).unique(
        "dedup_key", keep="first", maintain_order=True
    )
    batches = [corpora.read(some).whole_words for some in tweets.iter_slices(_TWEETS_AT_ONCE)]
    tagger = load_tagger()
    spans = [(found.starts, found.ends) for found in map(tagger.spans, batches)]
    uses = pl.concat(_uses(words, *found) for words, found in zip(batches, spans, strict=True))
    dictionaries = set(_dictionary_words())
    foreign_words, foreign_names = _foreign(corpora)
    words = _judged(uses.group_by("norm").sum(), dictionaries, foreign_words)

    def marked(*columns: str) -> set[str]:
        return set(words.filter(*columns)["norm"])

    names = marked("is_capitalised_name") | (foreign_names - marked("is_common_word"))
    lists = {
        "names": marked("is_name"),
        "capitalised_names": (marked("is_capitalised_name", "is_repeated") | names & foreign_names)
        - marked("is_name"),
        "acronyms": marked("is_acronym") - names,
        "ordinary": (marked("is_repeated") | dictionaries | foreign_words) - names,
        "phrases": {*_phrases(batches, spans), *firm_names()},
        "identities": set(_identities()),
        "pronouns": set(_PRONOUNS.split()),
    }
    return Masks({name: sorted(listed) for name, listed in lists.items()})


def _uses(words: Words, starts: np.ndarray, ends: np.ndarray) -> pl.DataFrame:
    """Count each norm's uses in each case, and how many of them are in a name."""
    is_named, counts = np.zeros(len(words.cases), bool), {}
    is_named[ranges(starts, ends - starts)] = True
    for name, cases in {"lower": [LOWER], "title": [TITLE, MIXED], "upper": [UPPER]}.items():
        is_so = np.isin(words.cases, cases)
        for column, marks in {name: is_so, f"{name}_named": is_so & is_named}.items():
            counts[column] = np.bincount(words.norms.ids[marks], minlength=len(words.norms.words))
    return pl.DataFrame({"norm": words.norms.words, **counts}).filter(
        pl.col("norm").str.contains(r"^\p{L}\w{1,24}$")
    )


def _judged(uses: pl.DataFrame, dictionaries: set[str], foreign: set[str]) -> pl.DataFrame:
    lower, title, upper = (pl.col(case) for case in ("lower", "title", "upper"))
    total = lower + title + upper

    def share(case: str, prior: pl.Expr) -> pl.Expr:
        return (pl.col(f"{case}_named") + 2 * prior) / (pl.col(case) + 2)

    overall = (pl.sum_horizontal("^.*_named$") + 0.3) / (total + 1)
    # The tagger misses many rare names, but nobody writes them in lower case.
    is_rare_name = (
        (total < _WELL_KNOWN) & (lower < 0.2 * total) & ~pl.col("norm").is_in(dictionaries)
    )
    is_rare_name &= title > 0
    is_free = (total >= _WELL_KNOWN) & (title + upper > 4 * lower) | ~pl.col("norm").is_in(foreign)
    is_capitalised_name = ((share("title", overall) >= 0.45) | is_rare_name) & is_free
    return uses.select(
        "norm",
        is_repeated=total >= 2,
        is_common_word=(total >= _WELL_KNOWN) & ~is_capitalised_name,
        is_capitalised_name=is_capitalised_name,
        is_name=is_capitalised_name & (share("lower", overall) >= 0.4) & (total >= 3),
        is_acronym=(share("upper", overall) >= 0.5) & (upper >= 3),
    )


def _foreign(corpora: Corpora) -> tuple[set[str], set[str]]:
    """Give the ordinary words of the other languages, and their names."""
    tweets = pl.concat(map(corpora.train, ["foreign", "umsab", "xlime", "emoevent"]))
    ordinary, names = set[str](), set[str]()
    for (language,), some in tweets.filter(~pl.col("lang").is_in(["en", "hi"])).group_by("lang"):
        words = corpora.read(some).whole_words
        # After a word in lower case, a capital shows a name, or in German any noun.
        is_telling = np.append(False, words.cases[:-1] == LOWER) & words.can_go_on[:-1]
        size = len(words.norms.words)
        lower, title = (
            np.bincount(words.norms.ids[is_telling & (words.cases == case)], minlength=size)
            for case in (LOWER, TITLE)
        )
        total = np.bincount(words.norms.ids[words.cases > 0], minlength=size)
        is_name = (title >= 2) & (title > 2 * lower) & (language != "de")
        ordinary |= set(words.norms.words.filter((total >= 3) & ~is_name))
        names |= set(words.norms.words.filter(is_name))
    return ordinary - names, names


def _phrases(batches: list[Words], spans: list[tuple[np.ndarray, np.ndarray]]) -> list[str]:
    """Give the runs of words that are tagged as one name in at least half of their uses."""
    tagged = pl.concat(
        Tokens(
            words.norms.vocabulary,
            words.norms.ids[ranges(starts, ends - starts)],
            offsets_of(ends - starts),
        )
        .to_lists()
        .filter((ends - starts > 1) & (ends - starts <= 5))
        .list.join(" ")
        for words, (starts, ends) in zip(batches, spans, strict=True)
    )
    counts = tagged.rename("phrase").value_counts().filter(pl.col("count") >= 2).sort("phrase")
    phrases = Phrases(words_of(split(counts["phrase"])).norms)
    uses = sum(np.bincount(phrases.find(words)[2], minlength=len(counts)) for words in batches)
    return counts.filter(2 * counts["count"].to_numpy() >= uses)["phrase"].to_list()


def _dictionary_words() -> Iterator[str]:
    for language, most in _DICTIONARY_WORDS.items():
        counts = Counter(SpellChecker(language).word_frequency.dictionary)
        yield from (word for word, _ in counts.most_common(most) if word.isalpha())


def _identities() -> Iterator[str]:
    for line in (resources.files(__package__) / "identities.txt").read_text("utf-8").splitlines():
        for stem, *endings in (entry.split("/") for entry in line.partition("#")[0].split()):
            yield from (stem + ending for ending in endings or [""])
