import json

import pytest

from moodmap import EntityFinder, find_entities
from moodmap.entities.spark_nlp.pipelines import DEFAULT_MODEL, Pipeline
from moodmap.errors import ModelError

EXPECTED = {
    "🎉🎉 fish &amp; chips in Lisbon": [("Lisbon", "LOC")],
    "😀": [],
    "I flew from #London to Paris😀 today": [("London", "LOC"), ("Paris", "LOC")],
    "Conan O'Brien works for Coca-Cola": [("Conan O'Brien", "PER"), ("Coca-Cola", "ORG")],
    "RT @poster: Canada's coast, by @nasa": [("Canada", "LOC"), ("@nasa", "MENTION")],
    "It was a long day. " * 150 + "Then we reached Berlin.": [("Berlin", "LOC")],
    None: [],
}


def load_pipeline(spark, name):
    return Pipeline.named(spark, name).load(spark, None)


def found_in(tweets):
    return [(row.text, [entity[:2] for entity in row.entities]) for row in tweets.collect()]


def test_tweet_habits_do_not_damage_entities(spark):
    tweets = spark.createDataFrame([(text,) for text in EXPECTED] * 2, ["text"])
    found = found_in(EntityFinder(ner="spark-nlp").transform(tweets))
    assert (dict(found), len(found)) == (EXPECTED, 2 * len(EXPECTED))


def test_a_saved_pipeline_and_a_foreign_tweet(spark, tmp_path):
    load_pipeline(spark, DEFAULT_MODEL).save(str(tmp_path / "saved"))
    tweets = spark.createDataFrame(
        [("I live in Rome", "Neutral"), ("Vivo en Madrid", None)], ["text", "emotion"]
    )
    found = dict(found_in(find_entities(tweets, ner="spark-nlp", ner_model=tmp_path / "saved")))
    assert found == {"I live in Rome": [("Rome", "LOC")], "Vivo en Madrid": []}


def test_a_model_that_tags_nothing_is_refused(spark, tiny_bert, tmp_path):
    with pytest.raises(ModelError, match="that tags entities"):
        load_pipeline(spark, str(tiny_bert(tmp_path, ["a"], "BertModel")))


def test_a_missing_folder_is_named(spark, tmp_path):
    with pytest.raises(ModelError, match="nothing"):
        load_pipeline(spark, str(tmp_path / "nothing"))


def test_a_saved_pipeline_cannot_name_any_class(spark, tmp_path):
    (tmp_path / "metadata").mkdir()
    (tmp_path / "metadata/part-00000").write_text(json.dumps({"class": "this.Zen"}))
    with pytest.raises(ModelError, match=r"has a stage this\.Zen"):
        load_pipeline(spark, str(tmp_path))


def test_aliases_apply_to_this_engine_too(spark, tmp_path):
    (tmp_path / "aliases.csv").write_text("name,alias,type\nUnited Kingdom,blighty,LOC")
    (tmp_path / "ignore.txt").write_text("rome")
    tweets = spark.createDataFrame([("from Rome to dear old blighty",)], ["text"])
    files = {"aliases": tmp_path / "aliases.csv", "ignore": tmp_path / "ignore.txt"}
    [row] = find_entities(tweets, ner="spark-nlp", **files).collect()
    assert list(map(tuple, row.entities)) == [
        ("blighty", "LOC", "unitedkingdom", 22, 29, "neutral", None, "United Kingdom")
    ]
