"""The Python API, on frames that are the user's own."""

import pandas as pd
import polars as pl
import pytest
from pyspark.ml import Pipeline, PipelineModel

import moodmap as api

OURS = ["emotion", "quadrant", "confidence", "basis", "feeling", "language", "entities", "wording"]
TEXT = "Back in NYC #happy"


def keys(tweets):
    return [entity.key for entity in tweets.first().entities]


@pytest.mark.parametrize(
    ("function", "column"),
    [
        (api.annotate, "confidence"),
        (api.annotate, "Wording"),
        (api.classify, "emotion"),
        (api.find_entities, "entities"),
        (api.translate, "translation"),
    ],
)
def test_a_column_of_the_user_is_not_overwritten(spark, function, column):
    with pytest.raises(api.MoodmapError, match=f"have a column '{column}'.*Rename yours"):
        function(spark.createDataFrame([(TEXT, 0.5)], ["text", column]))


def test_our_own_output_can_be_annotated_again(spark, tmp_path):
    once = api.annotate(spark.createDataFrame([(TEXT,)], ["text"]))
    once.write.parquet(str(tmp_path / "once"))
    for tweets in (once, spark.read.parquet(str(tmp_path / "once"))):
        assert api.annotate(tweets).collect() == once.collect()
    assert api.classify(once, "emoji").first().emotion == "Neutral"


@pytest.mark.parametrize("ner", ["senna", "tags", "spark-nlp"])
def test_a_null_text_gets_nulls(spark, ner):
    tweets = spark.createDataFrame([(1, None), (2, "@ann in Lisbon #happy")], "n int, text string")
    annotated = api.annotate(tweets, ner=ner).localCheckpoint()
    missing, whole = annotated.orderBy("n").select(OURS).collect()
    assert (missing[:7], None in whole) == ((*[None] * 6, []), False)
    assert {row.emotion for row in api.count_entities(annotated).collect()} == {"HappyActive"}


def test_the_text_may_be_in_any_column(spark, tmp_path):
    tweets = spark.createDataFrame([(TEXT, "Stuck in Rome #furious")], ["my.body", "text"])
    stages = [api.EmotionClassifier(text_column="my.body"), api.EntityFinder(text_column="my.body")]
    Pipeline(stages=stages).fit(tweets).save(str(tmp_path / "pipeline"))
    by_stages = PipelineModel.load(str(tmp_path / "pipeline")).transform(tweets)
    for annotated in (api.annotate(tweets, text_column="my.body"), by_stages):
        assert annotated.first().language == "en"
        assert annotated.columns == ["my.body", "text", *OURS]
        assert annotated.first()[:3] == (TEXT, "Stuck in Rome #furious", "HappyActive")
        assert keys(annotated) == ["nyc"]
    assert api.analyse(by_stages, text_column="my.body").examples["text"].to_list() == [TEXT]
    assert api.evaluate(tweets, text_column="my.body")["classes"]["HappyActive"]["tweets"] == 1
    with pytest.raises(api.MoodmapError, match=r"no column 'text'.*text_column="):
        api.classify(tweets.drop("text"))


@pytest.mark.parametrize("aliases", [{"New York": ["NYC", "Big Apple"]}, {"NYC": "New York"}])
def test_aliases_may_be_a_dict(spark, aliases):
    tweets = spark.createDataFrame([("From Rome to NYC",)], ["text"])
    assert keys(api.find_entities(tweets, aliases=aliases, ignore=["Rome"])) == ["newyork"]


@pytest.mark.parametrize(
    "table", [pd.DataFrame({"text": [TEXT]}), pl.DataFrame({"text": [TEXT]}), [TEXT]]
)
@pytest.mark.parametrize(
    "name",
    [
        "annotate",
        "classify",
        "find_entities",
        "count_entities",
        "analyse",
        "train",
        "evaluate",
        "translate",
    ],
)
def test_what_is_no_spark_frame_is_named(name, table):
    with pytest.raises(
        api.MoodmapError, match=r"are a (\w+\.DataFrame|list), not a Spark DataFrame"
    ):
        getattr(api, name)(table)
