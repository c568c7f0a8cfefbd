"""Learn which words are names, from how a tagger and the writers of tweets treat them."""

from collections import Counter
from collections.abc import Iterator
from importlib import resources

import numpy as np
import polars as pl
import wordfreq
from spellchecker import SpellChecker

from corpora import RELEASED_TAGGER, Corpora, distinct
from corpora.recombined import opinion_words
from moodmap.entities.tagger_folders import load_tagger
from moodmap.entities.training.conll import allowed_tags
from moodmap_udfs.entities.bio_labels import OUTSIDE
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
_RARE = 300  # uses, under which a capital inside a sentence shows a name
_COINED_NAMED = 0.15  # of its uses
_TWEETS_AT_ONCE = 50_000
_WELL_KNOWN = 20  # uses in the English tweets, past which no other language overrules them


def learn_masks(corpora: Corpora) -> Masks:
    tweets = distinct(pl.concat(map(corpora.train, _ENGLISH.split())))
    batches = [corpora.read(some).whole_words for some in tweets.iter_slices(_TWEETS_AT_ONCE)]
    tagger = load_tagger(RELEASED_TAGGER)
    spans = [(found.starts, found.ends) for found in map(tagger.spans, batches)]
    uses = pl.concat(_uses(words, *found) for words, found in zip(batches, spans, strict=True))
    dictionaries = set(_dictionary_words())
    foreign_words, foreign_names = _foreign(corpora)
    mostly_foreign = _mostly_foreign(foreign_words | (dictionaries - foreign_names))
    words = _judged(uses.group_by("norm").sum(), dictionaries, mostly_foreign)

    def marked(*columns: str) -> set[str]:
        return set(words.filter(*columns)["norm"])

    foreign_names -= marked("is_common_word")
    names = marked("is_capitalised_name") | (foreign_names - dictionaries)
    lists = {
        "names": marked("is_name") | set(_listed_in("names.txt")),
        "capitalised_names": (marked("is_capitalised_name", "is_repeated") | names & foreign_names)
        - marked("is_name"),
        "inner_names": (marked("is_inner_name") | foreign_names) - names - _opinions(corpora),
        "acronyms": marked("is_acronym") - names,
        "ordinary": (marked("is_repeated") | dictionaries | foreign_words) - names,
        "phrases": {*_phrases(batches, spans), *firm_names()},
        "identities": set(_listed_in("identities.txt")),
        "pronouns": set(_PRONOUNS.split()),
    }
    return Masks.listing(lists)


def _uses(words: Words, starts: np.ndarray, ends: np.ndarray) -> pl.DataFrame:
    """Count each norm's uses in each case, and how many of them are in a name or are all of it."""
    positions, is_title = np.arange(len(words.cases)), np.isin(words.cases, [TITLE, MIXED])
    is_inner = is_title & words.follows_lower_case(positions)
    kinds = {
        "lower": words.cases == LOWER,
        "upper": words.cases == UPPER,
        "title": is_title,
        "inner": is_inner,
        "outer": is_title & ~is_inner,
    }
    roles = {
        "": True,
        "_named": np.isin(positions, ranges(starts, ends - starts)),
        "_alone": np.isin(positions, starts[ends - starts == 1]),
    }
    counts = {
        kind + role: np.bincount(words.norms.ids[is_so & has_role], None, len(words.norms.words))
        for kind, is_so in kinds.items()
        for role, has_role in roles.items()
    }
    return pl.DataFrame({"norm": words.norms.words, **counts}).filter(
        pl.col("norm").str.contains(r"^\p{L}[\w']{0,24}$"),
        pl.sum_horizontal("lower", "upper", "title") > 0,
    )


def _judged(uses: pl.DataFrame, dictionaries: set[str], foreign: set[str]) -> pl.DataFrame:
    lower, title, upper = (pl.col(case) for case in ("lower", "title", "upper"))
    total, is_foreign = lower + title + upper, pl.col("norm").is_in(foreign)
    overall = (pl.sum_horizontal("^(lower|title|upper)_named$") + 0.3) / (total + 1)

    def share(kind: str, role: str = "named") -> pl.Expr:
        return (pl.col(f"{kind}_{role}") + 2 * overall) / (pl.col(kind) + 2)

    # The tagger misses many rare names, but nobody writes them in lower case.
    is_rare_name = (
        (total < _WELL_KNOWN) & (lower < 0.2 * total) & ~pl.col("norm").is_in(dictionaries)
    )
    is_rare_name &= title > 0
    # `Long Island` must not make a name of the first word in `Long delay`.
    has_other_use = is_foreign | (lower - pl.col("lower_named") >= 0.2 * (total + 10))
    is_well_known = (title >= _WELL_KNOWN) & (title > 2 * lower)
    # `NFL` and `RedSox` are in no dictionary, and seldom in lower case, as `LOL` often is.
    is_coined = ~pl.col("norm").is_in(dictionaries) & ~is_foreign & (overall >= _COINED_NAMED)
    is_coined &= lower < 0.5 * total
    is_often_inner = (pl.col("inner") >= 2 + 0.2 * lower) & (share("inner") >= 0.1)
    is_capitalised_name = (
        pl.when(has_other_use)
        .then((share("outer", "alone") >= 0.35) & (~is_foreign | is_well_known))
        .otherwise((share("title") >= 0.45) | is_rare_name)
    )
    return uses.select(
        "norm",
        is_repeated=total >= 2,
        is_common_word=(total >= _WELL_KNOWN) & ~is_capitalised_name & ~is_coined,
        is_capitalised_name=is_capitalised_name | is_coined,
        is_name=is_capitalised_name & (share("lower") >= 0.4) & (total >= 3),
        is_inner_name=((share("inner") >= 0.3) | is_often_inner | total.is_between(3, _RARE))
        & (~is_foreign | is_well_known),
        is_acronym=(share("upper") >= 0.5) & (upper >= 3),
    )


def _opinions(corpora: Corpora) -> set[str]:
    """Hu and Liu's words, which people often capitalise for stress, and those of oaths."""
    return {"god", "lord"}.union(*opinion_words(corpora.folder))


def _foreign(corpora: Corpora) -> tuple[set[str], set[str]]:
    """Give the ordinary words of the other languages, and their names."""
    tweets = pl.concat(map(corpora.train, ["foreign", "umsab", "xlime", "emoevent"]))
    ordinary, names = set[str](), set[str]()
    for (language,), some in tweets.filter(~pl.col("lang").is_in(["en", "hi"])).group_by("lang"):
        words = corpora.read(some).whole_words
        # After a word in lower case, a capital shows a name, or in German any noun.
        is_telling = words.follows_lower_case(np.arange(len(words.cases)))
        size = len(words.norms.words)
        lower, title = (
            np.bincount(words.norms.ids[is_telling & (words.cases == case)], minlength=size)
            for case in (LOWER, TITLE)
        )
        total = np.bincount(words.norms.ids[words.cases > 0], minlength=size)
        is_name = (title >= 2) & (title > 2 * lower) & (language != "de")
        ordinary |= set(words.norms.words.filter((total >= 3) & ~is_name))
        names |= set(words.norms.words.filter(is_name))
    names |= _tagged_names(corpora, corpora.train("xlime"))
    return ordinary - names, names


def _tagged_names(corpora: Corpora, tweets: pl.DataFrame) -> set[str]:
    """Give the words that people tagged as part of a name in most of their uses."""
    norms, is_named = corpora.read(tweets).whole_words.norms, ~allowed_tags(tweets)[:, OUTSIDE]
    uses = pl.DataFrame({"norm": norms.words.gather(norms.ids), "named": is_named})
    counts = uses.group_by("norm").agg(pl.sum("named"), total=pl.len())
    is_name = (pl.col("named") >= 2) & (pl.col("named") > 0.6 * pl.col("total"))
    return set(counts.filter(is_name, pl.col("norm").str.contains(r"^\p{L}{3,}$"))["norm"])


def _mostly_foreign(words: set[str]) -> set[str]:
    """A name that foreign tweets use, such as `United`, is no rarer in English."""
    english, *others = map(wordfreq.get_frequency_dict, _DICTIONARY_WORDS)
    return {w for w in words if max(other.get(w, 0) for other in others) >= 4 * english.get(w, 0)}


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


def _listed_in(file: str) -> Iterator[str]:
    for line in (resources.files(__package__) / file).read_text("utf-8").splitlines():
        for stem, *endings in (entry.split("/") for entry in line.partition("#")[0].split()):
            yield from (stem + ending for ending in endings or [""])
