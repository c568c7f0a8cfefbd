import json
from datetime import UTC, datetime

import polars as pl
import pytest

from moodmap import read_tweets
from moodmap.errors import InputError
from moodmap.spark.session import spark_log


def test_rare_fields_and_mixed_ids_are_all_read(spark, database):
    address, twitter = database
    first = 1500000000000000001
    twitter.tweets.insert_many({"id": first + n, "text": "a", "lang": None} for n in range(5000))
    rare = {"id": "last", "text": "b…", "extended_tweet": {"full_text": "b c"}, "lang": "en"}
    twitter.tweets.insert_one(rare)
    rows = read_tweets(spark, f"{address}.tweets").select("id", "text", "lang").collect()
    expected = [(str(first + n), "a", None) for n in range(5000)] + [("last", "b c", "en")]
    assert sorted(map(tuple, rows)) == expected


def test_ingest_reads_dates_and_object_ids_and_leaks_no_password(moodmap, database, tmp_path):
    address, twitter = database
    when = datetime(2024, 3, 5, 14, 30, tzinfo=UTC)
    times = [when, "Tue Mar 05 14:30:00 +0000 2024"]
    ids = twitter.posts.insert_many({"text": "a", "created_at": at} for at in times).inserted_ids
    twitter.posts.insert_one({"delete": {"status": 1}})
    printed = moodmap("ingest", f"{address}.posts", "--out", tmp_path)
    tweets = pl.read_parquet(tmp_path / "tweets/*.parquet").sort("id")
    assert tweets.select("id", "created_at").rows() == [(str(each), when) for each in ids]
    run = (tmp_path / "run.json").read_text()
    assert json.loads(run)["rows"] == {"read": 3, "kept": 2, "dropped": {"not_a_post": 1}}
    assert "w0rd" not in printed + run + spark_log().read_text()


def test_a_wrong_password_is_explained_and_not_shown(spark, database, monkeypatch):
    monkeypatch.setenv("MOODMAP_MONGODB_PASSWORD", "not-this-one")
    with pytest.raises(InputError, match="MOODMAP_MONGODB_PASSWORD") as raised:
        read_tweets(spark, f"{database[0]}.tweets")
    assert "not-this-one" not in str(raised.value) + spark_log().read_text()


def test_a_missing_collection_is_no_empty_success(spark, database):
    with pytest.raises(InputError, match="no documents"):
        read_tweets(spark, f"{database[0]}.nothing")


def test_a_password_in_the_address_is_refused_and_not_shown(spark, database):
    with pytest.raises(InputError, match="process lists") as raised:
        read_tweets(spark, database[0].replace("//", "//me:hunter2@") + ".tweets")
    assert "hunter2" not in str(raised.value)


def test_a_document_of_another_shape_is_set_aside(read_source, database):
    address, twitter = database
    twitter.tweets.insert_many({"text": "a", "user": {"screen_name": "b"}} for _ in range(1000))
    twitter.tweets.insert_one({"text": "a", "user": [{"screen_name": "b"}]})
    assert read_source(f"{address}.tweets")[1]["dropped"] == {"malformed": 1}


def test_a_collection_of_several_partitions_with_two_types_of_id_is_read_whole(spark, database):
    address, twitter = database
    ids = [*range(400), *map(str, range(400, 800))]
    twitter.tweets.insert_many({"_id": id, "text": "a", "padding": "b" * 200_000} for id in ids)
    assert read_tweets(spark, f"{address}.tweets").count() == 800
