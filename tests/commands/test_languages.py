"""The column `language`, and what a run says of it. The texts are model-written."""

import json

import polars as pl
import pytest

from moodmap import classify, train

TEXTS = [
    "I love this city so much",
    "odio esperar el autobús bajo la lluvia",
    "今天真的很开心",
    "😍",
]


@pytest.fixture
def source(tmp_path):
    pl.DataFrame({"id": list("1234"), "text": TEXTS}).write_parquet(tmp_path / "in.parquet")
    return tmp_path / "in.parquet"


def stored(out, *columns):
    return pl.read_parquet(out / "tweets").sort("id").select(columns).rows()


def test_a_run_keeps_counts_and_names_the_tweets_that_it_cannot_read(moodmap, source, tmp_path):
    printed = moodmap("run", source, "--out", out := tmp_path / "out")
    is_read = pl.col("emotion").is_not_null()
    expected = [(None, "en", True), (None, "es", False), (None, "zh", False), (None, None, True)]
    assert stored(out, "lang", "language", is_read) == expected
    run = json.loads((out / "run.json").read_text())
    assert (run["languages"], run["other_language"]) == ({"en": 1, "es": 1, "zh": 1}, 2)
    assert "Languages: English 1, Spanish 1, Chinese 1." in printed
    assert "--model weibo reads Chinese." in printed


@pytest.mark.parametrize("second", ["out", "elsewhere"])
def test_a_detected_language_never_becomes_a_stated_one(moodmap, source, tmp_path, second):
    moodmap("classify", source, "--out", tmp_path / "out")
    moodmap("classify", tmp_path / "out", "--model", "emoji", "--out", tmp_path / second)
    assert stored(tmp_path / second, "lang", "language") == [
        (None, c) for c in ("en", "es", "zh", None)
    ]
    assert json.loads((tmp_path / second / "run.json").read_text())["languages"]["es"] == 1


def test_a_users_own_column_of_that_name_is_left_as_it_is(moodmap, spark, tmp_path):
    rows = [("1", TEXTS[0], "English"), ("2", TEXTS[1], "Spanish")]
    pl.DataFrame(rows, ["id", "text", "language"], orient="row").write_csv(tmp_path / "in.csv")
    moodmap("run", tmp_path / "in.csv", "--group-by", "language", "--out", tmp_path / "out")
    assert stored(tmp_path / "out", "id", "text", "language") == rows
    numbered = classify(spark.createDataFrame([(TEXTS[1], 7)], "text string, language int"))
    assert numbered.select("emotion", "language").collect() == [(None, 7)]


@pytest.mark.parametrize(("language", "heeds"), [((), False), (("es",), True)])
def test_a_trained_model_always_reads_the_language_of_its_examples(
    spark, tmp_path, language, heeds
):
    (recipe := tmp_path / "quick.toml").write_text("folds = 2\n[classifiers]\nnaive_bayes = [1]\n")
    rows = [
        (f"hace {days} días que estoy muy {word} con el trabajo", word)
        for days in range(30)
        for word in ("contento", "triste")
    ]
    tweets = spark.createDataFrame(rows, "text string, label string")
    model = train(tweets, recipe=str(recipe), label_column="label", language=language)
    assert model.heeds_detector == heeds
    assert classify(tweets, model).where("emotion = label").count() == len(rows)
