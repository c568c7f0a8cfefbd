"""Plant links and spikes in a generated corpus, and count those that the analysis finds.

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
from moodmap.spark.session import start_session
from moodmap_udfs.emotions import NEUTRAL, QUADRANTS

_EMOTIONS, _SHARES = [*QUADRANTS, NEUTRAL], [0.22, 0.06, 0.17, 0.15, 0.4]
_TWEETS, _ENTITIES, _AUTHORS, _DAYS = 150_000, 2000, 30_000, 60
_START = datetime(2024, 3, 1, tzinfo=UTC)
_LINKED = 0.3  # of a linked entity's tweets are given its emotion
_SPIKE_TWEETS = 200  # in a day of 2,500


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
    key = pl.col("name").cast(pl.String)
    tweets = pl.DataFrame({"name": names, "emotion": emotions, "day": days}).with_row_index()[
        copies
    ]
    tweets = tweets.select(
        text=pl.format("post {} about {}", "index", "name"),
        emotion=pl.lit(pl.Series(_EMOTIONS)).gather("emotion"),
        entities=pl.concat_list(pl.struct(text=key, type=pl.lit("ORG"), key=key)),
        created_at=_START + pl.duration(seconds=(pl.col("day") * 86_400).cast(pl.Int64)),
        author=pl.Series((_AUTHORS * random.random(len(copies)) ** 3).astype(int)).cast(pl.String),
    )
    with tempfile.NamedTemporaryFile(suffix=".parquet") as file:
        tweets.write_parquet(file.name)
        analysis = analyse(spark.read.parquet(file.name))

    flagged = set(analysis.top_entities.filter("is_distinctive").select("key", "emotion").rows())
    planted = {(str(name), _EMOTIONS[emotion]) for name, emotion in links}
    # A spike's tweets rightly link its entity too.
    also_true = {(str(name), _EMOTIONS[emotion]) for name, emotion, _ in spikes}
    found = [] if analysis.spikes is None else analysis.spikes.to_dicts()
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


def benchmark(*, seeds: int = 10) -> None:
    spark = start_session({})
    for is_planted in (True, False):
        for seed in range(seeds):
            label = "20 links, 5 spikes" if is_planted else "nothing planted"
            print(f"{label}, seed {seed}: {score(spark, seed, is_planted=is_planted)}", flush=True)


if __name__ == "__main__":
    cyclopts.run(benchmark)
