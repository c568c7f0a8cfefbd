import logging

import polars as pl
import pytest
from filelock import FileLock
from hypothesis import given
from hypothesis import strategies as st

from moodmap import read_tweets
from moodmap.collecting.collector import gaps, with_span
from moodmap.ml.labelling.hashtag_dictionary import read_hashtags

services = pytest.mark.parametrize("service", ["x", "bluesky"])


@pytest.fixture
def waits(monkeypatch):
    seconds = []
    monkeypatch.setattr("time.sleep", seconds.append)
    return seconds


def stored_ids(folder):
    return pl.read_parquet(folder / "*.parquet")["_id"]


@services
@pytest.mark.parametrize("store", ["parquet", "mongodb"])
def test_every_post_is_stored_once_and_can_be_read(
    moodmap, spark, api, request, tmp_path, service, store
):
    out = tmp_path if store == "parquet" else f"{request.getfixturevalue('database')[0]}.posts"
    api.publish(450, "night train to Lisbon", minutes_ago=60)
    api.publish(5, "Lisbon \ud83d", minutes_ago=50)
    api.publish(5, "something else", minutes_ago=40)
    command = ("collect", "Lisbon", "night train", "--service", service, "--out", out)
    assert "Stored 455 new" in moodmap(*command)
    assert "Stored 0 new" in moodmap(*command)
    tweets = read_tweets(spark, out).where("created_at is not null and author = 'bo'")
    counts = dict(tweets.groupBy("text").count().collect())
    assert counts == {"night train to Lisbon": 450, "Lisbon ?": 5}


@services
def test_a_run_goes_on_where_the_last_one_stopped(moodmap, api, tmp_path, service):
    api.publish(350, "rain", minutes_ago=60)
    command = ("collect", "rain", "--service", service, "--out", tmp_path)
    assert "run again" in moodmap(*command, "--limit", 100, "--until", api.posts[0][0].isoformat())
    api.faults[len(api.searches) + 2] = (403, {"title": "Forbidden", "error": "Forbidden"})
    with pytest.raises(SystemExit, match="403"):
        moodmap(*command)
    api.publish(10, "rain", minutes_ago=5)
    moodmap(*command)
    ids = stored_ids(tmp_path)
    assert len(ids) == ids.n_unique() == 360
    assert api.sent < 380


@services
def test_limits_and_passing_faults_are_waited_out(moodmap, api, waits, tmp_path, service):
    api.publish(150, "rain", minutes_ago=60)
    api.faults = {2: (429, {"title": "Too Many Requests"}), 3: (503, {})}
    moodmap("collect", "rain", "--service", service, "--out", tmp_path)
    assert len(stored_ids(tmp_path)) == 150
    assert 899 < max(waits) < 902


def test_a_monthly_cap_is_not_waited_for(moodmap, api, waits, tmp_path):
    api.faults[1] = (429, {"title": "UsageCapExceeded", "period": "Monthly"})
    with pytest.raises(SystemExit, match="cap or credit is used up"):
        moodmap("collect", "rain", "--out", tmp_path)
    assert not waits


def test_a_server_that_stays_down_is_given_up_on(moodmap, api, waits, tmp_path):
    api.faults = dict.fromkeys(range(100), (503, {}))
    with pytest.raises(SystemExit, match="run again to go on"):
        moodmap("collect", "rain", "--out", tmp_path)


def test_an_expired_session_is_renewed(moodmap, api, tmp_path):
    api.publish(150, "rain", minutes_ago=60)
    api.faults[2] = (400, {"error": "ExpiredToken", "message": "Token has expired"})
    moodmap("collect", "rain", "--service", "bluesky", "--out", tmp_path)
    assert (len(stored_ids(tmp_path)), api.logins) == (150, 2)


def test_the_whole_dictionary_is_searched_in_queries_that_fit(moodmap, api, tmp_path):
    moodmap("collect", "--lang", "en", "--no-retweets", "--out", tmp_path)
    queries = [asked["query"] for asked in api.searches]
    assert all(query.endswith(") (lang:en) -is:retweet") for query in queries)
    assert sum(query.count("#") for query in queries) == len(read_hashtags().label_of)


def test_a_limit_leaves_no_term_out(moodmap, api, tmp_path):
    for term in ("rain", "sun"):
        api.publish(300, term, minutes_ago=60)
    moodmap("collect", "rain", "sun", "--service", "bluesky", "--limit", 200, "--out", tmp_path)
    assert [asked["q"] for asked in api.searches] == ["rain", "sun"]


def test_a_term_stays_text(moodmap, api, tmp_path):
    moodmap("collect", 'a" OR from:b', "--out", tmp_path)
    assert api.searches[0]["query"] == '("a OR from:b")'


@services
def test_secrets_are_neither_logged_nor_stored(moodmap, api, caplog, tmp_path, service):
    caplog.set_level(logging.DEBUG)
    api.publish(3, "rain", minutes_ago=60)
    seen = moodmap("collect", "rain", "--service", service, "--out", tmp_path) + caplog.text
    seen += "".join(file.read_text("latin-1") for file in tmp_path.iterdir())
    assert "search" in caplog.text
    assert not [secret for secret in api.secrets if secret in seen]


@pytest.mark.parametrize(
    ("service", "name"), [("x", "MOODMAP_X_BEARER_TOKEN"), ("bluesky", "MOODMAP_BLUESKY_PASSWORD")]
)
@pytest.mark.parametrize("secret", ["", "wrong", "wrong\nline"])
def test_a_bad_secret_is_never_shown(moodmap, api, monkeypatch, tmp_path, service, name, secret):
    monkeypatch.setenv(name, secret)
    with pytest.raises(SystemExit, match=name) as raised:
        moodmap("collect", "rain", "--service", service, "--out", tmp_path)
    assert "wrong" not in str(raised.value)


def test_a_folder_that_is_not_ours_or_is_in_use_is_left_alone(moodmap, api, tmp_path):
    with FileLock(tmp_path / ".lock"), pytest.raises(SystemExit, match="Another collect"):
        moodmap("collect", "rain", "--out", tmp_path)
    (tmp_path / "mine.txt").write_text("mine")
    with pytest.raises(SystemExit, match="not from collect"):
        moodmap("collect", "rain", "--out", tmp_path)


def test_x_cannot_search_past_a_week(moodmap, api, tmp_path):
    with pytest.raises(SystemExit, match="7 days"):
        moodmap("collect", "rain", "--since", "2020-01-01", "--out", tmp_path)


@given(st.lists(st.tuples(st.integers(0, 30), st.integers(0, 30))))
def test_the_gaps_are_exactly_what_no_span_covers(spans):
    covered = []
    for start, end in spans:
        covered = with_span(covered, start, end)
    left = set(range(5, 25)).difference(*(range(*span) for span in spans))
    assert {second for gap in gaps(covered, 5, 25) for second in range(*gap)} == left


def test_the_examples_in_the_docs(moodmap, api, documented, database, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("MOODMAP_LIMIT", "1")
    examples = [words for words in documented if words[0] == "collect"]
    for words in examples:
        assert "Stored" in moodmap(
            *(word.replace("mongodb://localhost/twitter", database[0]) for word in words)
        )
    assert examples
