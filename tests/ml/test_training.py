import json
import random
from dataclasses import replace

import polars as pl
import pytest
from pyspark.ml import Pipeline, PipelineModel

import moodmap as api
from moodmap.errors import InputError
from moodmap.ml.labelling.dataset import TEST
from moodmap.ml.recipe import Recipe
from moodmap.ml.training import Trainer
from moodmap.options import LabelOptions

QUICK = "[classifiers]\nnaive_bayes = [1]\n"


@pytest.fixture
def recipe(tmp_path):
    def write(content=QUICK):
        (tmp_path / "recipe.toml").write_text(content)
        return str(tmp_path / "recipe.toml")

    return write


@pytest.fixture
def examples_of(frame):
    def make(table, **options):
        trainer = Trainer(Recipe(classifiers={"svm": [1]}), LabelOptions(**options))
        return trainer.examples(frame(table))

    return make


def with_split(posts):
    parts = pl.Series(["Train", "train", "train", "dev", "test"] * len(posts)).head(len(posts))
    return posts.with_columns(split=parts)


def test_train_then_evaluate_and_explain(moodmap, posts, recipe, tmp_path):
    extra = pl.DataFrame({"text": ["no tag", "#sad #happy", f"RT @a: {posts['text'][0]}", ""]})
    source, model = tmp_path / "posts.parquet", tmp_path / "model"
    pl.concat([posts.select("text"), extra]).write_parquet(source)
    grid = recipe("iterations = 5\n[classifiers]\nlogistic = [1]\nnaive_bayes = [1]\n")
    printed = moodmap("train", source, "--out", model, "--recipe", grid)
    metrics = json.loads((model / "metrics.json").read_text())
    dropped = {"conflicting": 1, "copy": 1, "empty": 1, "unlabelled": 1}
    assert metrics["rows"] == {"read": len(posts) + 4, "kept": len(posts), "dropped": dropped}
    assert metrics["macro_f1"] > 0.95
    assert (len(metrics["folds"]["macro_f1"]["values"]), len(metrics["candidates"])) == (5, 2)
    assert "naive_bayes" in printed

    dictionary = json.loads((model / "dictionary.json").read_text())
    assert {entry["word"] for entry in dictionary["HappyInactive"][:3]} == {
        "napping",
        "sipping",
        "lounging",
    }
    news = api.explain("The council meets on Tuesday at 3pm", model)
    assert (news.emotion, api.explain("crying at home :(", model).emotion) == (
        "Neutral",
        "UnhappyInactive",
    )

    moodmap("evaluate", source, "--model", model, "--out", tmp_path / "scores")
    assert json.loads((tmp_path / "scores/metrics.json").read_text())["macro_f1"] > 0.95
    with pytest.raises(SystemExit, match="not an evaluation"):
        moodmap("evaluate", source, "--model", model, "--out", model)


def test_label_hashtags_teach_nothing(frame, posts, recipe):
    """With tags that are unrelated to the words, only a leak could beat chance."""
    tags = random.Random(1).sample(posts["tag"].to_list(), len(posts))
    tweets = frame(posts.select(text=pl.col("plain") + " " + pl.Series(tags).str.to_uppercase()))
    features = "[features]\nsplit_hashtags = true\ncharacter_grams = [4]\n"
    model = api.train(tweets, recipe=recipe(QUICK + features))
    assert json.loads(model.reports["metrics.json"])["accuracy"] < 0.4
    # These are the tweets that it learnt, so it is above chance; but the tags must add nothing.
    accuracy = api.evaluate(tweets, model)["accuracy"]
    by_words = api.classify(
        tweets.selectExpr("split(text, ' #')[0] as text"), replace(model, says_neutral=False)
    )
    named = dict(posts.select("tag", "feeling").rows())
    right = [row.emotion == named[tag] for row, tag in zip(by_words.collect(), tags, strict=True)]
    assert accuracy == pytest.approx(sum(right) / len(right), abs=1e-3)
    assert accuracy < 0.5
    again = api.train(tweets.repartition(3), recipe=recipe(QUICK + features))
    assert again.id == model.id


def test_retweets_and_cut_copies_stay_in_one_fold(examples_of, posts):
    whole = posts.select(text=pl.col("plain") + " all day long and after " + pl.col("tag"))
    cut = posts.select(text="RT @a: " + pl.col("tag") + " " + pl.col("plain") + " all day lo…")
    rows = examples_of(pl.concat([whole, cut])).rows.collect()
    folds = {(*row.text.split(" all ")[0].split(" ")[-5:], row.fold) for row in rows}
    assert (len(rows), len(folds)) == (2 * len(posts), len(posts))


def test_a_split_keeps_its_test_rows_and_drops_their_copies_from_training(examples_of, posts):
    table = with_split(posts)
    test = table.filter(split="test")
    leaked = test.with_columns(text="RT @a: " + pl.col("text"), split=pl.lit("train"))
    examples = examples_of(pl.concat([table, leaked]), label_column="feeling", split_column="split")
    assert examples.dropped == {"copy": len(test)}
    assert examples.rows.where(f"fold = {TEST}").count() == len(test)


def test_a_fold_column_replaces_the_five_folds(examples_of, posts):
    table = posts.with_columns(topic=pl.col("plain").str.split(" ").list.last())
    assert examples_of(table, fold_column="topic").folds == [0, 1, 2, 3]


def test_a_label_column_model_neither_strips_tags_nor_lets_them_decide(frame, posts, recipe):
    table = with_split(posts).select(
        "split",
        text="about " + pl.col("plain").hash().cast(str) + " " + pl.col("tag"),
        team=pl.col("tag").str.to_uppercase(),
    )
    transfer = "[features]\npretrained = true\n[classifiers]\nlogistic = [10]\n"
    model = api.train(
        frame(table), recipe=recipe(transfer), label_column="team", split_column="split"
    )
    metrics = json.loads(model.reports["metrics.json"])
    assert (metrics["accuracy"], metrics["tweets"]) == (1, len(table.filter(split="test")))
    verdict = api.explain("about #furious", model)
    assert (verdict.emotion, verdict.quadrant, verdict.basis) == ("#FURIOUS", None, "model")


def test_the_encoder_recipe(moodmap, posts, recipe, tiny_bert, tmp_path):
    encoder = tiny_bert(tmp_path / "bert", " ".join(posts["plain"]).split(), "BertModel")
    posts.select("text").write_csv(tmp_path / "posts.csv")
    tuning = recipe(f'[encoder]\nmodel = "{encoder}"\nepochs = 30\nlearning_rate = 0.005\n')
    moodmap("train", tmp_path / "posts.csv", "--out", tmp_path / "model", "--recipe", tuning)
    metrics = json.loads((tmp_path / "model/metrics.json").read_text())
    assert metrics["macro_f1"] > 0.9
    assert metrics["tweets"] < len(posts) / 3
    assert api.explain("shouting at work with mum", tmp_path / "model").quadrant == "UnhappyActive"


def test_compare(moodmap, posts, recipe, tmp_path):
    faces = {"#excited": "😀", "#relaxed": "😌", "#furious": "😡", "#gloomy": "😢"}
    text = (
        pl.col("plain").hash().cast(str) + " today " + pl.col("tag").replace(faces) + pl.col("tag")
    )
    with_split(posts).select("split", text=text).write_parquet(tmp_path / "posts.parquet")
    sets = recipe(QUICK + "knn = [5]\n[compare]\nwords = { emoji = false }\nemoji = {}\n")
    options = ["--recipe", sets, "--split-column", "split", "--out", tmp_path / "out"]
    printed = moodmap("compare", tmp_path / "posts.parquet", *options)
    results = pl.read_csv(tmp_path / "out/comparison.csv")
    assert results.select("features", "classifier", pl.col("macro_recall") > 0.9).rows() == [
        ("words", "naive_bayes", False),
        ("words", "knn", False),
        ("emoji", "naive_bayes", True),
        ("emoji", "knn", True),
    ]
    assert "Precision" in printed
    assert "Nearest neighbours" in (tmp_path / "out/comparison.svg").read_text()


def test_spark_ml_stages_fit_save_and_load(frame, posts, recipe, tmp_path):
    tweets = frame(posts.select("feeling", text="plain"))
    trainer = api.EmotionTrainer(
        str(tmp_path / "model"), recipe=recipe("[classifiers]\nknn = [5]"), label_column="feeling"
    )
    Pipeline(stages=[trainer]).fit(tweets).save(str(tmp_path / "pipeline"))
    labelled = PipelineModel.load(str(tmp_path / "pipeline")).transform(tweets)
    assert labelled.where("emotion = feeling").count() > 0.9 * len(posts)


@pytest.mark.parametrize(
    ("texts", "message"),
    [
        (["hello"], "No tweet has a label"),
        (["a #sad", "b #sad"], "Every labelled tweet is UnhappyInactive"),
        (["a #sad", "b #happy"], "has 1 distinct tweets"),
        (["今日は雨です #sad", "今日はいい天気です #happy"], "--language"),
    ],
)
def test_tweets_that_cannot_be_learnt_from(examples_of, texts, message):
    with pytest.raises(InputError, match=message):
        examples_of(pl.DataFrame({"text": texts}))


def test_the_cap_on_a_label_is_seeded_and_recorded(frame, posts, recipe):
    tweets = frame(
        posts.filter((pl.col("tag") != "#relaxed") | pl.col("plain").str.contains("mum"))
    )
    model = api.train(tweets, recipe=recipe(), max_per_label=40)
    metrics = json.loads(model.reports["metrics.json"])
    assert [each["tweets"] for each in metrics["classes"].values()] == [40, 24, 40, 40]
    assert metrics["rows"]["dropped"] == {"over_cap": 3 * (96 - 40)}
    assert metrics["recipe"]["max_per_label"] == 40

    def sample(tweets, seed):
        capped = Recipe(classifiers={"svm": [1]}, max_per_label=40, seed=seed)
        return {row.text for row in Trainer(capped, LabelOptions()).examples(tweets).rows.collect()}

    assert sample(tweets, 0) == sample(tweets.repartition(3), 0) != sample(tweets, 1)


def test_the_cap_leaves_a_test_set_whole(frame, posts):
    capped = Recipe(classifiers={"svm": [1]}, max_per_label=10)
    table = with_split(posts)
    examples = Trainer(capped, LabelOptions(split_column="split")).examples(frame(table))
    by_fold = examples.rows.groupBy("fold").count().collect()
    assert dict(by_fold).items() >= {0: 40, TEST: (table["split"] == "test").sum()}.items()
