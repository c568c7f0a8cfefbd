"""Which tweets the teacher and its student learn from, and how often."""

import re

import numpy as np
import polars as pl

from corpora import Corpora
from corpora.drills import drills
from corpora.shape import SEED, shaped
from emotion_heads.labels import weighed
from moodmap_udfs.emotions import TOWARDS

_LOWERED = 0.15  # of the tweets with tags


def for_teacher(corpora: Corpora) -> pl.DataFrame:
    """English only."""
    train = corpora.train
    goemotions, targeted = train("goemotions"), train("targeted")
    named = goemotions.filter(source="goemotions")
    tagged = [train("conll"), train("conll").filter(source="btc").head(2000)]
    quotas = {
        "dong": 3000,
        "twitter2015": 1000,
        "twitter2017": 1400,
        "newsmtsc": 1800,
        "mams": 800,
        "sentfin": 400,
    }
    drilled = drills(corpora.folder).filter(lang="en").sample(2500, seed=SEED)
    cued = [train("query_tagged").drop_nulls("feelings"), train("cued")]
    parts = [
        (train("semeval").head(20_000), 1.0),
        (pl.concat([_by_label(named, 900), _by_label(named, 150), train("tweeteval")]), 1.0),
        (_by_label(goemotions.filter(source="goemotions-near"), 300), 0.7),
        (goemotions.filter(neutral=1).head(900), 0.7),
        (_by_label(train("emoevent").filter(lang="en"), 150), 0.7),
        (_by_label(train("hashtagged"), 450), 0.6),
        (pl.concat(_by_label(tweets, 300) for tweets in cued), 0.4),
        (pl.concat([train("sarcastic"), drilled]), 1.0),
        (_with_some_lowered(corpora, pl.concat([*tagged, train("pictured_entities")[:2000]])), 1.0),
        *((targeted.filter(source=name).head(most), 1.0) for name, most in quotas.items()),
        (_contrasts(pl.concat([train("semeval"), targeted.filter(source="dong")]), 600), 1.0),
    ]
    return weighed(parts)


def for_student(corpora: Corpora, taught: pl.DataFrame) -> pl.DataFrame:
    """The teacher's English, and people's labels in all seven languages."""
    train, source = corpora.train, pl.col("source")
    targeted = train("targeted").filter(source != "sentfin")
    is_trusted = source.is_in(["semeval", "goemotions"]) | pl.col("towards").is_not_null()
    tagged = [
        *[train("conll")] * 2,
        train("conll").filter(source="btc"),
        train("pictured_entities"),
    ]
    named = train("goemotions").filter(source="goemotions")
    scarce = [named, named, _by_label(named, 400), _by_label(train("cued"), 700)]
    parts = [
        (taught.filter(is_trusted), 0.6),
        (taught.filter(~is_trusted), 0.1),
        (pl.concat([train("umsab").filter(~pl.col("lang").is_in(["en", "hi"]))] * 4), 1.5),
        (pl.concat([train("emoevent").filter(lang="es"), train("xlime"), train("tweeteval")]), 1.0),
        (pl.concat([*scarce, train("sarcastic"), drills(corpora.folder)]), 1.0),
        (train("hashtagged").filter(pl.int_range(pl.len()).over("quadrants") < 2500), 0.6),
        (_with_some_lowered(corpora, pl.concat(tagged)), 1.0),
        (pl.concat([targeted, targeted.filter(source.str.starts_with("twitter"))]), 1.5),
        (_contrasts(targeted.filter(source="dong"), 1200), 1.0),
    ]
    return weighed(parts)


def _by_label(tweets: pl.DataFrame, most: int) -> pl.DataFrame:
    return tweets.filter(pl.int_range(pl.len()).over("feelings") < most)


def _with_some_lowered(corpora: Corpora, tagged: pl.DataFrame) -> pl.DataFrame:
    """A hashtag keeps its capitals, which say where its words are."""
    lowered = pl.Series(
        "text",
        [re.sub(r"(?<!\S)[^#\s]+", lambda word: word[0].lower(), text) for text in tagged["text"]],
    )
    sizes = corpora.read(lowered.to_frame()).whole_words.norms.lengths
    is_drawn = np.random.default_rng(SEED).random(len(tagged)) < _LOWERED
    is_lowered = (tagged["allowed"].list.len() == pl.Series(sizes)) & pl.Series(is_drawn)
    return tagged.with_columns(lowered.zip_with(is_lowered, tagged["text"]))


def _contrasts(tweets: pl.DataFrame, count: int) -> pl.DataFrame:
    """Join a tweet that praises its target to one that blames its own, since few do both."""
    short = tweets.drop_nulls("towards").sort(pl.col("towards").list.len(), maintain_order=True)
    praise, blame = (
        short.filter(pl.col("towards").list.contains(TOWARDS.index(side)))
        .head(count)
        .sample(fraction=1, shuffle=True, seed=SEED)
        .select("text", "towards")
        for side in ("positive", "negative")
    )
    rows = []
    for number, pair in enumerate(zip(praise.iter_rows(), blame.iter_rows(), strict=True)):
        (first, its_towards), (second, later_towards) = pair if number % 2 else pair[::-1]
        link = ("but", "while", ".", "and")[number // 2 % 4]
        rows.append((f"{first} {link} {second}", [*its_towards, -1, *later_towards]))
    return shaped(pl.DataFrame(rows, ["text", "towards"], orient="row"), "contrasts")
