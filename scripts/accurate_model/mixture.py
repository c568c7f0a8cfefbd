"""The texts that the teachers learn from and then label, and how often each is shown."""

from collections.abc import Iterator

import numpy as np
import polars as pl

from corpora import LANGUAGES, Corpora
from corpora.drills import drills
from corpora.events import events
from corpora.files import read
from corpora.recombined import joined_contrasts, negated_pairs, opinions, spliced
from corpora.shape import SEED, TRAIN, first_of_each, shaped
from corpora.spans import as_published
from default_model.word_vectors import common_words
from moodmap_udfs.entities.firms import firm_names
from moodmap_udfs.text.masks import Masks

# Some texts, the weight of their own labels, and the times that a teacher and `accurate` see each.
Part = tuple[pl.DataFrame, float, float, float]

_MOST_UNLABELLED = {"stocknet": 8_000, "crisislex": 50_000, "tweeteval-emoji": 60_000}
_SPLICED = {"ar": 50_000, "fr": 35_000, "it": 30_000, "es": 20_000, "de": 20_000, "pt": 15_000}
_SOURCE = pl.col("source")


def mixture(corpora: Corpora, masks: Masks) -> pl.DataFrame:
    """Add `weight`, `teacher_times` and `times` to the columns of a corpus."""
    parts = [*_of_emotions(corpora), *_of_words(corpora), *_unlabelled(corpora), *_made(corpora)]
    parts.append((shaped(common_words(corpora, masks), "words"), 0, 0, 1))
    tweets = pl.concat(
        corpora.unseen(part).with_columns(
            weight=float(weight), teacher_times=float(by_teacher), times=float(times)
        )
        for part, weight, by_teacher, times in parts
    )
    is_needed = pl.col("text").is_first_distinct() | (pl.col("weight") > 0) | (_SOURCE == "words")
    tweets = tweets.filter(is_needed)
    return tweets[np.random.default_rng(SEED).permutation(len(tweets))]


def _of_emotions(corpora: Corpora) -> Iterator[Part]:
    train, goemotions = corpora.train, corpora.train("goemotions")
    named, queried = goemotions.filter(source="goemotions"), train("query_tagged")
    yield train("semeval"), 1, 2, 8
    yield train("umsab").filter(~pl.col("lang").is_in(["en", "hi"])), 1, 4, 24
    yield named, 1, 2.5, 10
    yield first_of_each(named, "feelings", 300), 1, 1.5, 6
    yield goemotions.filter(source="goemotions-near"), 0.7, 0.6, 4
    yield train("tweeteval"), 1, 3, 12
    yield train("emoevent"), 0.7, 1.5, 8
    yield train("hashtagged"), 0.6, 1, 5
    yield first_of_each(train("hashtagged"), "quadrants", 1200), 0.6, 1, 5
    yield first_of_each(queried.drop_nulls("feelings"), "feelings", 4000), 0.4, 0.7, 3
    yield train("cued"), 0.4, 2, 6
    yield train("sarcastic"), 1, 3, 12


def _of_words(corpora: Corpora) -> Iterator[Part]:
    train, targeted = corpora.train, corpora.train("targeted")
    is_pictured = _SOURCE.str.starts_with("twitter")
    yield train("conll"), 1, 4, 20
    yield events(train("unlabelled")["text"]), 1, 4, 20
    yield train("pictured_entities"), 1, 2, 10
    yield train("xlime"), 1, 1.5, 10
    yield (pictured := targeted.filter(is_pictured)), 1.5, 2, 12
    yield shaped(as_published(corpora.folder, pictured["text"]), "published"), 1.5, 2, 12
    yield targeted.filter(~is_pictured, _SOURCE != "sentfin"), 1.5, 3, 16
    yield targeted.filter(source="sentfin").head(3000), 1, 1, 3


def _unlabelled(corpora: Corpora) -> Iterator[Part]:
    train = corpora.train
    most = _SOURCE.replace_strict(_MOST_UNLABELLED, default=1_000_000)
    yield train("unlabelled").filter(pl.int_range(pl.len()).over("source") < most), 0, 0, 4
    yield pl.concat([train("query_tagged").head(70_000), train("crowdflower")]), 0, 0, 3
    yield train("foreign"), 0, 0, 7


def _made(corpora: Corpora) -> Iterator[Part]:
    train, targeted, names = corpora.train, corpora.train("targeted"), _names(corpora)
    chatty = train("unlabelled").filter(source="sentiment140")
    drilled, has_targets = drills(names), pl.col("towards").is_not_null()
    yield drilled.filter(~has_targets), 1, 1, 10
    yield drilled.filter(has_targets), 1, 0.3, 2
    yield (
        joined_contrasts(pl.concat([train("semeval"), targeted.filter(source="dong")]), 2000),
        1,
        1,
        5,
    )
    yield negated_pairs(chatty).sample(40_000, shuffle=True, seed=SEED), 0, 0, 2
    spoken = pl.concat([*map(train, ["unlabelled", "goemotions", "query_tagged", "crowdflower"])])
    yield opinions(corpora.folder, spoken, names, 80_000), 0, 0, 3
    for source in ("mams", "newsmtsc", "dong", "twitter2017"):
        yield spliced(targeted.filter(source=source), 10_000), 0, 0, 3
    foreign = pl.concat(map(train, [*["umsab"] * 4, "xlime", "emoevent"]))
    for language in LANGUAGES[1:]:
        yield spliced(foreign.filter(lang=language), _SPLICED[language]), 0, 0, 4


def _names(corpora: Corpora) -> list[str]:
    """Give real names, a third of them as handles."""
    targets = pl.concat(read(corpora.folder, f"targeted/twitter{year}") for year in (2015, 2017))
    is_plain = pl.col("target").str.contains(r"^[A-Z][A-Za-z]+( [A-Z][a-z]+)?$")
    names = targets.filter(is_plain, split=TRAIN)["target"].unique(maintain_order=True).to_list()
    return [*names, *firm_names(), *(f"@{name.replace(' ', '')}" for name in names[::2])]
