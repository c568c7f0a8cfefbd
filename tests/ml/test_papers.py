"""The other papers' recipes, as they are bundled but for their sizes, on model-written posts."""

import itertools
import json
from pathlib import Path

import polars as pl
import pyarrow as pa
import pytest

import moodmap as api
from moodmap.errors import InputError, ModelError
from moodmap.ml.classifiers.merge import _paper_table
from moodmap.ml.lessons import Lesson
from moodmap.ml.recipe import read_recipe
from moodmap.ml.training import Trainer
from moodmap.neural.translation import translator_for
from moodmap.options import LabelOptions, RecipeOptions, TranslationOptions

ROOT = Path(__file__).parents[2]


@pytest.fixture
def lexicon(tmp_path):
    words = (
        "干净,positive\n舒服,positive\n漂亮,positive\n脏,negative\n糟糕,negative\n很,degree-very\n"
    )
    (tmp_path / "words.csv").write_text("word,kind\n" + words)
    return str(tmp_path / "words.csv")


@pytest.fixture
def trained(frame, reviews, tmp_path):
    """Train a bundled recipe with some changes, store the model, and open it again."""

    def train(name, unlabelled=None, **changes):
        recipe = read_recipe(name, RecipeOptions()).varied(
            {"test_share": 0.3, "iterations": 8} | changes
        )
        trainer = Trainer(recipe, LabelOptions(label_column="label"))
        api.save_model(trainer.train(frame(reviews), unlabelled), tmp_path / "model")
        model = api.load_model(tmp_path / "model")
        assert api.explain("昨晚的房间很脏", model).emotion == "negative"
        return json.loads(model.reports["metrics.json"])

    return train


def test_reviews_by_a_lexicon(trained, lexicon):
    assert trained("reviews-lexicon", lexicon=[lexicon])["accuracy"] == 1
    with pytest.raises(InputError, match="--lexicon"):
        trained("reviews-lexicon")


def test_reviews_by_word_vectors(trained):
    small = {"size": 10, "epochs": 5, "components": 6}
    metrics = trained("reviews-dnn", word_vectors=small, classifiers={"dnn": [25], "forest": [5]})
    assert all(each["accuracy"] > 0.85 for each in metrics["candidates"])
    assert metrics["auc"] > 0.95
    assert sum(metrics["curves"]["explained_variance"]) == pytest.approx(1, abs=1e-3)


def test_the_joint_model_reports_each_classifier_and_the_merge(trained, lexicon, frame, reviews):
    tried = {"merge": ["fitted", "paper"], "svm": [1], "cnn_svm": [1]}
    cnn = {"size": 16, "filters": 16, "epochs": 25}
    more = frame(reviews.select(text="我觉得" + pl.col("text")))
    metrics = trained(
        "weibo-joint", more, lexicon=[lexicon], classifiers=tried, cnn=cnn, iterations=4
    )
    assert [each["classifier"] for each in metrics["candidates"]] == ["merge"] * 2 + [
        "svm",
        "cnn_svm",
    ]
    assert all(each["accuracy"] > 0.8 for each in metrics["candidates"])
    losses = metrics["curves"]["training_loss"]
    assert losses[-1] < losses[0]


def test_the_papers_table_and_no_copy_among_the_unlabelled(frame, reviews):
    trainer = Trainer(read_recipe("reviews", RecipeOptions()), LabelOptions(label_column="label"))
    more = frame(pl.DataFrame({"text": [f"RT @a: {reviews['text'][0]}", "别的话"]}))
    training_set = trainer.training_set(trainer.examples(frame(reviews)), more)
    assert [row.text for row in training_set.unlabelled.collect()] == ["别的话"]
    negative, neutral, positive = range(3)
    assert _paper_table(Lesson(training_set, "true")) == [
        [negative, neutral, positive],
        [neutral, neutral, neutral],
        [negative, neutral, positive],
    ]


def test_a_tokeniser_that_cuts_hashtags_takes_no_labels_from_them():
    with pytest.raises(InputError, match="--label-column"):
        Trainer(read_recipe("reviews", RecipeOptions()), LabelOptions())


def test_for_and_against_candidates(moodmap, tmp_path):
    verdicts = {
        "1": ["wins", "inspires", "delivers"],
        "-1": ["fails", "lies", "stumbles"],
        "junk": ["is"],
    }
    rows = [
        (f"<e>{name}</e> {verb} on {topic} {when}", label)
        for label, verbs in verdicts.items()
        for name, verb, topic, when in itertools.product(
            ["Obama", "Mitt"], verbs, ["jobs", "tax", "trade", "health"], ["today", "again", "now"]
        )
    ]
    pl.DataFrame(rows, ["text", "class"], orient="row").write_csv(tmp_path / "labelled.csv")
    recipe = (ROOT / "moodmap/data/recipes/political.toml").read_text().split("[classifiers]")[0]
    (tmp_path / "r.toml").write_text("iterations = 5\n" + recipe + "[classifiers]\nsvm = [1]")
    names = ROOT / "conf/candidates.csv"
    options = ["--label-column", "class", "--label", "for=1", "--label", "against=-1", "--folds", 2]
    options += ["--recipe", tmp_path / "r.toml", "--candidates", names]
    printed = moodmap("train", tmp_path / "labelled.csv", *options, "--out", tmp_path / "model")
    assert "24 unlabelled" in printed
    assert "True, by predicted" in printed
    assert "ROC" in (tmp_path / "model/curves.svg").read_text()

    (tmp_path / "new.csv").write_text(
        "text\nNaMo wins\n@narendramodi delivers\nModi fails\nRaGa lies\n"
    )
    options = ["--model", tmp_path / "model", "--aliases", names, "--out", tmp_path / "out"]
    assert "Against" in moodmap("run", tmp_path / "new.csv", *options)
    table = pl.read_csv(tmp_path / "out/for_and_against.csv")
    assert [row[:6] for row in table.rows()] == [
        ("Narendra Modi", 3, 2, 1, 0, 0.3333),
        ("Rahul Gandhi", 1, 0, 1, 0, -1),
    ]
    assert "For and against" in (tmp_path / "out/report.html").read_text()


def test_the_main_job_on_chinese_posts(moodmap, reviews, tmp_path):
    reviews.write_csv(tmp_path / "posts.csv")
    moodmap("run", tmp_path / "posts.csv", "--model", "weibo", "--out", tmp_path / "out")
    top = pl.read_csv(tmp_path / "out/top_entities.csv")
    assert dict(top.group_by("name").agg(pl.sum("tweets")).rows()) == dict.fromkeys(
        ["北京", "武汉", "上海"], 128
    )
    assert set(top["emotion"]) <= set(api.load_model("weibo").labels)
    assert pl.read_parquet(tmp_path / "out/words/*.parquet")["word"].str.len_chars().max() <= 3


def test_emoji_by_target_and_against_human_labels(moodmap, tmp_path):
    posts = [
        "@shop merci :),positive",
        "@shop 雨 :))) #sale,negative",
        "#sale 😡,negative",
        "@shop a,neutral",
    ]
    source = tmp_path / "posts.csv"
    source.write_text("\n".join(["text,label", *posts]))
    moodmap("train", source, "--recipe", "emoji", "--out", tmp_path / "model")
    printed = moodmap("run", source, "--model", tmp_path / "model", "--out", tmp_path / "out")
    assert "cover 100% of all uses: :) 😡" in printed
    assert pl.read_csv(tmp_path / "out/top_entities.csv").select(
        "emotion", "name", "tweets"
    ).rows() == [
        ("Neutral", "'@shop", 1),
        ("anger", "#sale", 1),
        ("joy", "'@shop", 2),
        ("joy", "#sale", 1),
    ]
    assert pl.read_csv(tmp_path / "out/symbols.csv").row(0) == (
        ":)",
        "joy",
        "HappyActive",
        2,
        0.6667,
        0.6667,
    )

    moodmap(
        "evaluate",
        source,
        "--model",
        "emoji",
        "--label-column",
        "label",
        "--out",
        tmp_path / "scores",
    )
    symbols = json.loads((tmp_path / "scores/metrics.json").read_text())["symbols"]
    assert [(each["symbol"], each["agreement"]) for each in symbols["each"]] == [
        (":)", 0.5),
        ("😡", 1),
    ]


def test_translation(moodmap, spark, tmp_path):
    (tmp_path / "posts.csv").write_text(
        "id,text,lang\n1,The house is small.,\n2,Guten Tag,de\n3,Hola,es\n"
    )
    options = [
        "--translator",
        "google-t5/t5-small",
        "--to-language",
        "de",
        "--out",
        tmp_path / "out",
    ]
    moodmap("translate", tmp_path / "posts.csv", *options)
    tweets = pl.read_parquet(tmp_path / "out/tweets/*.parquet").sort("id")
    assert tweets["translation"].to_list() == ["Das Haus ist klein.", "Guten Tag", None]
    with pytest.raises(ModelError, match="cannot take --to-language hi"):
        api.Translator(translator="google-t5/t5-small").transform(spark.sql("select 'a' as text"))


def test_an_m2m100_is_told_both_languages(posts, tmp_path, monkeypatch):
    """Its weights are random, so only what it is asked can be checked."""
    import sentencepiece
    import transformers

    prefix = str(tmp_path / "pieces")
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=iter(posts["plain"]), model_prefix=prefix, vocab_size=40, minloglevel=2
    )
    pieces = ["<s>", "<pad>", "</s>", "<unk>", *"abcdefgh"]
    (tmp_path / "vocab.json").write_text(json.dumps({piece: n for n, piece in enumerate(pieces)}))
    tokenizer = transformers.M2M100Tokenizer(str(tmp_path / "vocab.json"), prefix + ".model")
    sizes = {"d_model": 16, "encoder_layers": 1, "decoder_layers": 1, "vocab_size": 130}
    kind = transformers.M2M100ForConditionalGeneration
    for part in (tokenizer, kind(transformers.M2M100Config(**sizes))):
        part.save_pretrained(tmp_path / "m2m")
    asked, generate = set(), kind.generate

    def noted(model, **inputs):
        written = generate(model, **inputs)
        asked.add((int(inputs["input_ids"][0, 0]), int(written[0, 1])))
        return written

    monkeypatch.setattr(kind, "generate", noted)
    translator = translator_for(TranslationOptions(translator=str(tmp_path / "m2m")))
    batch = pa.record_batch({"text": ["a", "b", "c"], "lang": [None, "fr", "xx"]})
    assert translator.translate(batch)["translation"].is_null().to_list() == [False, False, True]
    assert asked == {
        (tokenizer.get_lang_id(code), tokenizer.get_lang_id("hi")) for code in ("en", "fr")
    }
