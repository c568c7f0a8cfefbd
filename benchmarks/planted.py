"""Plant links, spikes and themes in a generated corpus, and count those that the analysis finds.

    python benchmarks/planted.py [--seeds 10]

Emotions and entities are given, not predicted, so that the analysis alone is measured.
"""

import tempfile
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

import cyclopts
import numpy as np
import polars as pl
from pyspark.sql import SparkSession

from moodmap import analyse
from moodmap.analysis.results import Analysis
from moodmap.analysis.themes import meanings
from moodmap.spark.session import start_session
from moodmap_udfs.emotions import NEUTRAL, QUADRANTS

_EMOTIONS, _SHARES = [*QUADRANTS, NEUTRAL], [0.22, 0.06, 0.17, 0.15, 0.4]
_TWEETS, _ENTITIES, _AUTHORS, _DAYS = 150_000, 2000, 30_000, 60
_START = datetime(2024, 3, 1, tzinfo=UTC)
_LINKED = 0.3  # of a linked entity's tweets are given its emotion
_SPIKE_TWEETS = 200  # in a day of 2,500
_KEY = pl.col("name").cast(pl.String)
_ANNOTATED = {
    "emotion": pl.lit(pl.Series(_EMOTIONS)).gather("emotion"),
    "entities": pl.concat_list(pl.struct(text=_KEY, type=pl.lit("ORG"), key=_KEY)),
    "created_at": _START + pl.duration(seconds=(pl.col("day") * 86_400).cast(pl.Int64)),
}
_ANGRY = _EMOTIONS.index("UnhappyActive")
_THEMES = [
    "parcel courier delivery package doorstep depot",
    "password login account locked reset username",
    "battery charger charging drains cable socket",
    "invoice payment overcharged billing deposit fee",
    "mould leak plumber boiler heating landlord",
    "zorvex quibnar flomtag drindle vasko plimmet",  # words that nothing has taught
]


@dataclass(frozen=True)
class Score:
    links: int
    false_links: int
    spikes: int
    false_spikes: int
    spikes_explained: int


def score(spark: SparkSession, seed: int, *, is_planted: bool) -> Score:
    random = np.random.default_rng(seed)
    fame = 1 / (np.arange(_ENTITIES) + 20)
    names = random.choice(_ENTITIES, _TWEETS, p=fame / fame.sum())
    emotions = random.choice(len(_EMOTIONS), _TWEETS, p=_SHARES)
    days = random.uniform(0, _DAYS, _TWEETS)
    # The linked entities have from some 80 to 1,500 tweets each.
    chosen = random.choice(400, 25 * is_planted, replace=False)
    links = {(name, number % 4) for number, name in enumerate(chosen[:20])}
    for name, emotion in links:
        emotions[(names == name) & (random.random(_TWEETS) < _LINKED)] = emotion
    spikes = [(name, number % 4, 5 + 11 * number) for number, name in enumerate(chosen[20:])]
    for name, emotion, day in spikes:
        names = np.append(names, [name] * _SPIKE_TWEETS)
        emotions = np.append(emotions, [emotion] * _SPIKE_TWEETS)
        days = np.append(days, day + random.random(_SPIKE_TWEETS))
    # A tenth of the texts are retweeted, and a few accounts post a great deal.
    copies = np.repeat(np.arange(len(names)), 1 + (random.random(len(names)) < 0.1) * 2)
    tweets = pl.DataFrame({"name": names, "emotion": emotions, "day": days}).with_row_index()[
        copies
    ]
    tweets = tweets.select(
        text=pl.format("post {} about {}", "index", "name"),
        **_ANNOTATED,
        author=pl.Series((_AUTHORS * random.random(len(copies)) ** 3).astype(int)).cast(pl.String),
    )
    analysis = _analysed(spark, tweets)

    flagged = set(analysis.top_entities.filter("is_distinctive").select("key", "emotion").rows())
    planted = {(str(name), _EMOTIONS[emotion]) for name, emotion in links}
    # A spike's tweets rightly link its entity too.
    also_true = {(str(name), _EMOTIONS[emotion]) for name, emotion, _ in spikes}
    found = _spikes_of(analysis)
    hits = [
        (spike, str(name))
        for name, emotion, day in spikes
        for spike in found
        if spike["emotion"] == _EMOTIONS[emotion]
        and spike["start"] <= _START + timedelta(days=day) < spike["end"]
    ]
    explained = sum([each["key"] for each in spike["entities"]] == [name] for spike, name in hits)
    false_links = len(flagged - planted - also_true)
    return Score(len(flagged & planted), false_links, len(hits), len(found) - len(hits), explained)


@dataclass(frozen=True)
class GroupScore:
    themes: int  # each found as one theme, whose first phrases are five or six of its words
    ties: int  # of an entity's anger to its theme
    false_ties: int
    small_spike: bool
    false_spikes: int


def score_groups(spark: SparkSession, seed: int) -> GroupScore:
    """Each of the first entities draws anger for a theme of its own.

    An angrier group joins halfway, and a small group has one angry day.
    """
    random, count = np.random.default_rng(seed), _TWEETS // 3
    names, days = random.integers(40, size=count), random.uniform(0, _DAYS, count)
    emotions = random.choice(len(_EMOTIONS), count, p=_SHARES)
    groups = random.choice(["old", "late", "small"], count, p=[0.6, 0.37, 0.03])
    days[groups == "late"] = (_DAYS + days[groups == "late"]) / 2
    is_flare = (groups == "small") & (days.astype(int) == 12)
    emotions[random.random(count) < 0.3 * (groups == "late") + 0.7 * is_flare] = _ANGRY
    themes = random.integers(len(_THEMES) + 2, size=count)  # the last two are no theme
    is_tied = (names < len(_THEMES)) & (emotions == _ANGRY) & (random.random(count) < 0.3)
    themes[is_tied] = names[is_tied]
    fillers = pl.read_parquet(meanings.TABLE).filter(language="en")["word"][:3000].to_numpy()
    words = np.array([*(theme.split() for theme in _THEMES), *[[""] * 6] * 2])
    own = words[themes[:, None], random.integers(6, size=(count, 2))]
    texts = map(
        " ".join, random.permuted(np.hstack([own, random.choice(fillers, (count, 6))]), axis=1)
    )
    columns = {"name": names, "emotion": emotions, "day": days, "shop": groups, "text": list(texts)}
    analysis = _analysed(spark, pl.DataFrame(columns).with_columns(**_ANNOTATED), group_by="shop")

    number_of = {
        planted: number
        for planted, theme in enumerate(_THEMES)
        for number, found in enumerate(analysis.theme_list or (), 1)
        if len(set(found.phrases[:6]) & set(theme.split())) >= 5
    }
    tied = {(str(name), _EMOTIONS[_ANGRY], number) for name, number in number_of.items()}
    crossed = analysis.entity_themes
    flagged = set() if crossed is None else set(crossed.filter("is_distinctive")[:, :3].rows())
    spikes = [
        (each["group"], each["emotion"], (each["start"] - _START).days)
        for each in _spikes_of(analysis)
    ]
    is_found = ("small", _EMOTIONS[_ANGRY], 12) in spikes
    return GroupScore(
        len(number_of), len(flagged & tied), len(flagged - tied), is_found, len(spikes) - is_found
    )


def _analysed(spark: SparkSession, tweets: pl.DataFrame, group_by: str | None = None) -> Analysis:
    with tempfile.NamedTemporaryFile(suffix=".parquet") as file:
        tweets.write_parquet(file.name)
        return analyse(spark.read.parquet(file.name), group_by=group_by)


def _spikes_of(analysis: Analysis) -> list[dict]:
    return [] if analysis.spikes is None else analysis.spikes.to_dicts()


def benchmark(*, seeds: int = 10) -> None:
    spark = start_session({})
    for is_planted in (True, False):
        for seed in range(seeds):
            label = "20 links, 5 spikes" if is_planted else "nothing planted"
            print(f"{label}, seed {seed}: {score(spark, seed, is_planted=is_planted)}", flush=True)
    for seed in range(seeds):
        print(f"6 themes, 3 groups, seed {seed}: {score_groups(spark, seed)}", flush=True)


if __name__ == "__main__":
    cyclopts.run(benchmark)
