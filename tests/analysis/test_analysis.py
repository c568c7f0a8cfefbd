import runpy
from datetime import UTC, datetime, timedelta
from pathlib import Path

import numpy as np
import polars as pl
import pytest

from moodmap import MoodmapError, analyse, count_entities

EMOTIONS = ["HappyActive", "HappyInactive", "UnhappyActive", "UnhappyInactive", "Neutral"]
START = datetime(2024, 3, 1, tzinfo=UTC)


def posts(count, name, emotion=None, text="post {n} on {name}", author="{name} fan {n}", **columns):
    """By default each emotion has a fifth, and each text and author is new."""
    return pl.DataFrame(
        {
            "name": name,
            "emotion": emotion or EMOTIONS[n % 5],
            "text": text.format(n=n, name=name),
            "author": author.format(n=n, name=name),
            **columns,
        }
        for n in range(count)
    )


@pytest.fixture(scope="module")
def planted():
    return runpy.run_path(Path(__file__).parents[2] / "benchmarks/planted.py")


@pytest.fixture(scope="module")
def score(planted):
    return planted["score"]


def test_planted_themes_and_the_spike_of_a_small_group_are_found(spark, planted):
    found = planted["score_groups"](spark, 0)
    assert (found.themes, found.ties, found.small_spike) == (6, 6, True)
    assert max(found.false_ties, found.false_spikes) <= 1


def test_planted_links_and_spikes_are_found(spark, score):
    found = score(spark, 0, is_planted=True)
    assert found.links >= 19
    assert found.spikes == found.spikes_explained == 5
    assert max(found.false_links, found.false_spikes) <= 1


def test_with_nothing_planted_next_to_nothing_is_found(spark, score):
    found = score(spark, 0, is_planted=False)
    assert max(found.false_links, found.false_spikes) <= 1


def test_floods_make_nothing_distinctive(annotated):
    retweets = {"text": "RT @user{n}: {name} is great https://t.co/{n}", "author": "copier {n}"}
    one_account = {"text": "{name} offer {n}", "author": "bot"}
    tables = [
        *(posts(500, name) for name in ("Plain", "Copied", "Spammed", "Both")),
        *(posts(10_000, name, "HappyActive", **retweets) for name in ("Copied", "Both")),
        *(posts(10_000, name, "HappyActive", **one_account) for name in ("Spammed", "Both")),
        posts(40, "Hated", "UnhappyActive"),
        posts(1, "Rare", "HappyInactive"),
    ]
    counts = {
        (row.name, row.emotion): row
        for row in count_entities(annotated(pl.concat(tables))).collect()
    }
    assert [pair for pair, row in counts.items() if row.is_distinctive] == [
        ("Hated", "UnhappyActive")
    ]
    copied, both = counts["Copied", "HappyActive"], counts["Both", "HappyActive"]
    assert (copied.tweets, copied.texts, copied.voices) == (10_100, 101, 101)
    assert (both.texts, both.voices) == (10_101, 102)
    assert counts["Rare", "HappyInactive"].low < 0


def test_share_lift_and_place(annotated):
    table = pl.concat(
        [
            posts(900, "Plain"),
            posts(75, "Hated", "UnhappyActive"),
            posts(25, "Hated", "Neutral", "{n}", "{n}"),
        ]
    )
    row = count_entities(annotated(table)).where("name = 'Hated' and emotion != 'Neutral'").first()
    assert (row.share, row.lift) == (0.75, round(0.75 / 0.255, 4))
    assert 0 < row.low < row.distinctiveness < np.log(3 / (0.255 / 0.745))
    assert (row.valence, row.arousal) == pytest.approx((-0.69, 0.69), abs=0.01)


def test_words_examples_and_groups(annotated):
    angry = "my bag is lost at Acme #fail 😡 ticket {n}"
    table = pl.concat(
        [
            posts(200, "Acme", text="my day at Acme was day {n}", confidence=0.5, shop="north"),
            posts(30, "Acme", "UnhappyActive", angry, "angry {n}", confidence=0.9, shop="south"),
            posts(100, "Other", confidence=0.5, shop=" "),
        ]
    )
    analysis = analyse(annotated(table), group_by="shop")
    pair = {"key": "acme", "emotion": "UnhappyActive"}
    assert set(analysis.words.filter(**pair)["word"]) == {"bag", "lost", "#fail", "😡", "ticket"}
    surest, other = analysis.examples.filter(**pair)["text"]
    assert (surest[:14], other[:14]) == ("my bag is lost", "my day at Acme")
    assert analysis.groups["group"].unique(maintain_order=True).to_list() == [
        "north",
        "(none)",
        "south",
    ]
    assert analysis.groups.filter("is_distinctive").select("group", "emotion").rows() == [
        ("south", "UnhappyActive")
    ]
    assert analysis.group_entities.filter(group="south").select("key", "tweets").rows() == [
        ("acme", 30)
    ]
    assert analysis.timeline is None


@pytest.mark.parametrize(
    ("span", "unit"),
    [
        (timedelta(minutes=40), "minute"),
        (timedelta(days=2), "hour"),
        (timedelta(days=30), "day"),
        (timedelta(days=1500), "month"),
    ],
)
def test_periods_suit_the_span_and_ignore_a_stray_date(annotated, span, unit):
    times = [START + span * n / 999 for n in range(999)] + [datetime(1971, 1, 1, tzinfo=UTC)]
    analysis = analyse(annotated(posts(1000, "Acme").with_columns(created_at=pl.Series(times))))
    assert (analysis.periods.unit.name, analysis.timeline["start"][0]) == (unit, START)
    assert analysis.timeline["tweets"].sum() == analysis.entity_timeline["tweets"].sum() == 999


def test_days_are_those_of_the_time_zone(annotated):
    times = pl.Series(START + timedelta(hours=hour) for hour in range(24 * 30))
    table = posts(len(times), "Acme").with_columns(created_at=times)
    days = (
        analyse(annotated(table), timezone="America/New_York")
        .timeline.group_by("start")
        .agg(pl.sum("tweets"))
    )
    # The clocks go forward on 10 March.
    assert days.filter(tweets=23)["start"].to_list() == [datetime(2024, 3, 10, 5, tzinfo=UTC)]


def test_periods_go_by_where_the_tweets_are_or_by_choice(annotated):
    times = [START + timedelta(days=1500 * (n % 2), hours=n % 400) for n in range(2000)]
    tweets = annotated(posts(2000, "Acme").with_columns(created_at=pl.Series(times)))
    assert analyse(tweets, themes=False).periods.unit.name == "day"
    assert analyse(tweets, themes=False, period="month").periods.count == 50
    with pytest.raises(MoodmapError, match="Give a longer --period"):
        analyse(tweets, themes=False, period="minute")


def test_near_copies_in_chinese_are_one_example(annotated):
    texts = [f"今天航班又延误了三个小时真的太让人生气{end}" for end in "啊吧呢"]
    texts = [f"{start}{text}" for start, text in zip("甲乙丙", texts, strict=True)]
    table = pl.DataFrame(
        {"text": [*texts, "行李丢了也没有人管"], "name": "A", "emotion": "UnhappyActive"}
    )
    assert len(analyse(annotated(table)).examples) == 2
