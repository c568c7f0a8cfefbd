from datetime import UTC, datetime, timedelta

import numpy as np
import polars as pl
import pytest

from moodmap import analyse
from moodmap.analysis.spikes import find_spikes

START = datetime(2024, 3, 1, tzinfo=UTC)


@pytest.mark.parametrize("periods", [6, 30, 200])
def test_a_huge_spike_flags_nothing_else(periods):
    tweets = np.random.default_rng(0).poisson([100, 20, 80], (periods, 3))
    tweets[3, 1] += 100_000
    assert [spike[:3] for spike in find_spikes(tweets)] == [(1, 3, 3)]


def test_wandering_shares_are_no_spikes():
    random = np.random.default_rng(0)
    means = 5000 * np.exp(random.normal(0, 0.2, (100, 4)))
    assert len(find_spikes(random.poisson(means))) <= 1


def test_a_new_level_is_no_spike():
    means = np.repeat([[100, 100], [300, 100]], 30, axis=0)
    assert find_spikes(np.random.default_rng(0).poisson(means)) == []


def test_a_part_that_grows_for_a_day_is_no_spike():
    calm, angry = np.tile([20, 180], (30, 1)), np.tile([16, 4], (30, 1))
    angry[15] *= 20
    assert [spike[:3] for spike in find_spikes(calm + angry)] == [(0, 15, 15)]
    assert find_spikes(calm + angry, [np.array([angry])]) == []


def test_what_is_usual_comes_from_nearby_and_never_from_across_a_gap():
    tweets = np.zeros((1000, 2), int)
    tweets[:30], tweets[980:] = [4, 96], [40, 60]
    tweets[990] = [300, 60]
    [spike] = find_spikes(tweets)
    assert (spike.first, spike.last, spike.usual_first, spike.usual_last) == (990, 990, 980, 999)
    assert spike.usual_share == pytest.approx(0.4, abs=0.01)


def days_of(name, days, angry, others, text="note {day} {n} on {name}"):
    return [
        {
            "name": name,
            "emotion": "UnhappyActive" if n < angry else "Neutral",
            "text": text.format(day=day, n=n, name=name),
            "created_at": START + timedelta(days=day, minutes=n),
        }
        for day in days
        for n in range(angry + others)
    ]


def test_a_leading_name_whose_tweets_begin_near_the_end_makes_no_spike(annotated):
    rows = days_of("Old", range(30), 20, 80) + days_of("New", range(27, 30), 90, 60)
    assert analyse(annotated(pl.DataFrame(rows)), themes=False).spikes.is_empty()


def test_a_spike_has_its_own_counts_themes_and_dated_examples(annotated):
    rows = days_of("Old", range(30), 20, 80) + days_of("Small", range(30), 1, 30)
    rows += days_of("Acme", [10], 90, 0, "lost bag {n} at {name}") + days_of("Bit", [10], 10, 0)
    rows += days_of("Small", [20], 14, 0, "late again {n}")
    analysis = analyse(annotated(pl.DataFrame(rows)), themes={"bags": "bag"})
    whole, inner = analysis.spikes.to_dicts()
    assert (whole["key"], whole["tweets"], whole["start"].day) == (None, 121, 11)
    assert whole["entities"] == [{"key": "acme", "name": "Acme", "tweets": 90}]
    assert whole["themes"] == [{"theme": 1, "name": "bags", "tweets": 90}]
    assert whole["examples"][0]["text"].startswith("lost bag")
    assert {each["created_at"].day for each in whole["examples"]} == {11}
    assert (whole["usual_start"], whole["usual_end"]) == (START, START + timedelta(days=23))
    assert (inner["key"], inner["start"].day) == ("small", 21)
