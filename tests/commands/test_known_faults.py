"""Faults that users of similar tools have met, from the file to the output folder."""

import gzip
import json
import os
from functools import partial

import polars as pl
import pytest
from pyspark.sql.types import LongType

import moodmap as library
from moodmap.spark.arrow import broadcast, select_computed


@pytest.mark.usefixtures("as_for_many_tweets")
def test_hard_texts_keep_their_meaning(moodmap, tmp_path):
    (tmp_path / "in.csv").write_text(
        "id,text,lang\n"
        '1,"tea, ""finally""\n#calm",\n'
        "2,#Relief efforts continue after the quake,\n"
        "3,not #happy with this,\n"
        "4,今日は雨です,\n"
        "5,so done with today,und\n"
        "6,🎉🎉 fish &amp; chips in Lisbon,\n"
        "7,back in canada,\n8,back in Canada,\n9,BACK IN CANADA,\n"
    )
    moodmap("run", tmp_path / "in.csv", "--out", tmp_path / "out")
    tweets = pl.read_parquet(tmp_path / "out/tweets/*.parquet").sort("id")
    assert tweets.select("text", "emotion").row(0) == ('tea, "finally"\n#calm', "HappyInactive")
    assert tweets["basis"].to_list()[1:5] == ["model", "model", None, "model"]
    assert [entity["text"] for entity in tweets["entities"][5]] == ["Lisbon"]
    counts = pl.read_parquet(tmp_path / "out/entity_counts/*.parquet")
    assert dict(counts.group_by("name").agg(pl.sum("tweets")).rows()) == {"Canada": 3, "Lisbon": 1}


def test_a_long_tweet_that_repeats_a_name_counts_once(moodmap, tmp_path):
    (tmp_path / "in.csv").write_text("text\n" + "I hate Boston. " * 12_000 + "\nI hate Boston\n")
    moodmap("run", tmp_path / "in.csv", "--out", tmp_path / "out")
    counts = pl.read_parquet(tmp_path / "out/entity_counts")
    assert counts.filter(key="boston")["tweets"].sum() == 2


def test_one_gzip_file_uses_both_cores_and_counts_like_one(spark, tmp_path):
    places = ["Lisbon", "Canada", "New York"]
    records = ({"id": n, "text": f"day {n} in {places[n % 3]} #happy"} for n in range(200_000))
    (tmp_path / "a.gz").write_bytes(gzip.compress("\n".join(map(json.dumps, records)).encode(), 1))
    tweets = library.read_tweets(spark, tmp_path / "a.gz")
    sizes = tweets.selectExpr("spark_partition_id() as part").groupBy("part").count().collect()
    assert [row[1] for row in sizes] == [100_000, 100_000]
    on_two, on_one = (
        sorted(library.count_entities(library.annotate(each)).collect())
        for each in (tweets, tweets.coalesce(1))
    )
    assert on_two == on_one
    assert {row.name for row in on_two} >= set(places)


def test_a_model_is_opened_once_a_worker(spark):
    # Workers know a model by its function, so this one must be the same object in every task.
    parcel = broadcast(spark, {"weights": b"1"}, dict)

    def count_uses(batch, parcel):
        model = parcel.get()
        model["uses"] = model.get("uses", 0) + 1
        return {"worker": pl.Series([os.getpid()]), "uses": pl.Series([model["uses"]])}

    compute = partial(count_uses, parcel=parcel)
    tasks = spark.range(12, numPartitions=12)
    uses = select_computed(tasks, compute, worker=LongType(), uses=LongType()).collect()
    assert len(set(uses)) == 12 > len({row.worker for row in uses})


def test_a_retry_after_a_missing_text_column_writes_each_row_once(moodmap, tmp_path):
    source, out = tmp_path / "in.csv", tmp_path / "out"
    source.write_text("id,words\n1,a\n2,b\n")
    with pytest.raises(SystemExit, match="no text column"):
        moodmap("run", source, "--out", out)
    assert not (out / "run.json").exists()
    moodmap("run", source, "--out", out, "--text-column", "words")
    assert pl.read_parquet(out / "tweets/*.parquet")["id"].sort().to_list() == ["1", "2"]


def test_a_file_that_is_cut_far_in_is_named(moodmap, tmp_path):
    lines = (json.dumps({"text": os.urandom(50).hex()}) for _ in range(20_000))
    (tmp_path / "cut.gz").write_bytes(gzip.compress("\n".join(lines).encode(), 1)[:-1000])
    with pytest.raises(SystemExit, match=r"cut\.gz: .*Check that it is whole"):
        moodmap("ingest", tmp_path / "cut.gz", "--out", tmp_path / "out")
