"""What both bundled models must get right. Every text here is model-written."""

import json

import polars as pl
import pytest

from moodmap import annotate, classify, evaluate, explain, find_entities
from moodmap.resources import DATA
from moodmap_udfs.emotions import FEELINGS, valence_of

both_models = pytest.mark.parametrize("model", ["default", "accurate"])
FELT = {
    "joy": "We won the cup, I am so happy!",
    "love": "I love you with all my heart",
    "gratitude": "Thank you so much for the kind note",
    "calm": "So relaxing and peaceful by the lake",
    "anger": "I am livid, they hung up on me again",
    "disgust": "This kitchen is filthy and disgusting",
    "fear": "I am so scared of tomorrow's operation",
    "sadness": "I miss her so much, I keep crying",
}
IN_EACH_LANGUAGE = [
    ("es", "Me encanta este barrio de Sevilla, es precioso", "Odio esperar tanto en Bilbao"),
    ("pt", "Adorei o concerto de ontem em Coimbra", "Que serviço horrível, detesto esta loja"),
    ("fr", "Quelle belle soirée à Nantes, je suis ravie", "Ce train est nul, je déteste ça"),
    ("de", "Was für ein wunderbarer Abend in Bremen", "Ich hasse diesen furchtbaren Stau"),
    ("it", "Che bella giornata a Verona, sono felice", "Questo albergo è orribile, lo odio"),
    ("ar", "يوم جميل ورائع مع الأصدقاء", "خدمة سيئة جدا وأكره هذا المكان"),
]


@both_models
def test_each_feeling_is_named(model):
    assert {feeling: explain(text, model).feeling for feeling, text in FELT.items()} == {
        feeling: feeling for feeling in FEELINGS
    }


@both_models
def test_a_feeling_is_on_its_emotions_side_and_neutral_has_none(spark, model):
    demo = pl.read_csv(DATA / "demo-model-written.csv").head(400).select("text")
    found = classify(spark.createDataFrame(demo.rows(), ["text"]), model)
    pairs = set(map(tuple, found.dropna(subset="emotion").select("emotion", "feeling").collect()))
    assert len(pairs) > 5
    assert {feeling for emotion, feeling in pairs if emotion == "Neutral"} == {None}
    for emotion, feeling in pairs - {("Neutral", None)}:
        assert valence_of(emotion) == valence_of(FEELINGS[feeling])


@both_models
def test_a_hashtag_that_decides_names_the_feeling_too(model):
    tags = {"#scared": "fear", "#furious": "anger", "#blessed": "gratitude", "#relaxed": "calm"}
    assert {tag: explain(f"what a day {tag}", model).feeling for tag in tags} == tags


@both_models
@pytest.mark.parametrize(
    ("frame", "swaps"),
    [
        (
            "{} will be on the radio at six",
            ["Trump", "Beyonce", "Emily", "Mohammed Ali", "Zendrik"],
        ),
        ("back in {} for the week", ["California", "Ohio", "new york", "Syria"]),
        ("reading about {}'s plans #{}", ["Putin", "Disney", "Hamas"]),
        ("Our landlord is {}", ["French", "Muslim", "gay", "Mexican", "white", "deaf"]),
    ],
)
def test_a_name_or_an_identity_carries_no_feeling(model, frame, swaps):
    first, *others = (explain(frame.replace("{}", swap), model) for swap in swaps)
    for other in others:
        assert (other.emotion, other.feeling) == (first.emotion, first.feeling)
        assert other.confidence == pytest.approx(first.confidence, abs=1e-4)
    assert swaps[0] not in dict(first.words)


@both_models
def test_classify_and_run_agree_and_count_the_feelings(moodmap, tmp_path, model):
    texts = [f"{text} in Denver" for text in FELT.values()] + ["The office opens at nine"]
    texts += [f"So scared and frightened in Oslo, night {night}" for night in range(30)]
    texts += [f"Thank you, kind people of Lisbon, day {day}" for day in range(60)]
    pl.DataFrame({"text": texts}).write_csv(source := tmp_path / "a.csv")
    printed = moodmap("run", source, "--model", model, "--out", whole := tmp_path / "whole")
    moodmap("classify", source, "--model", model, "--out", staged := tmp_path / "staged")
    moodmap("entities", staged)
    tweets = pl.read_parquet(whole / "tweets")
    assert sorted(tweets["text"]) == sorted(texts)
    assert tweets.sort("text").equals(pl.read_parquet(staged / "tweets").sort("text"))

    counted = json.loads((whole / "run.json").read_text())["feelings"]
    assert counted == dict(tweets["feeling"].drop_nulls().value_counts().rows())
    leading = pl.read_csv(whole / "feelings.csv").filter("stands_out", feeling="fear")
    assert leading.select("name", "tweets", "share").rows() == [("Oslo", 30, 1)]
    assert "Oslo (100%)" in printed
    assert (
        "Oslo"
        in (whole / "report.html")
        .read_text()
        .partition('id="feelings"')[2]
        .partition("</section>")[0]
    )


def test_feelings_can_be_the_labels_of_an_evaluation(spark):
    tweets = spark.createDataFrame(
        [(text, name.title()) for name, text in FELT.items()], ["text", "feeling"]
    )
    assert evaluate(tweets, label_column="feeling")["accuracy"] == 1


def test_a_column_feeling_of_the_users_stays_and_one_of_ours_is_made_again(
    spark, moodmap, tmp_path
):
    own = spark.createDataFrame([(FELT["fear"], "mine")], ["text", "feeling"])
    assert classify(classify(own)).first().feeling == "mine"
    assert classify(classify(own.drop("feeling")), "emoji").first().feeling is None

    (tmp_path / "a.csv").write_text("text,feeling\nso scared in Oslo,joy\n")
    moodmap("run", tmp_path / "a.csv", "--keep", "feeling", "--out", out := tmp_path / "out")
    assert pl.read_parquet(out / "tweets")["feeling"].to_list() == ["joy"]
    assert not (out / "feelings.csv").exists()


def test_a_model_without_feelings_leaves_them_null(moodmap, tmp_path):
    (tmp_path / "a.txt").write_text("great 😀\nawful 😡\n")
    moodmap("run", tmp_path / "a.txt", "--model", "emoji", "--out", tmp_path / "out")
    assert pl.read_parquet(tmp_path / "out/tweets")["feeling"].to_list() == [None, None]
    assert not (tmp_path / "out/feelings.csv").exists()


def test_accurate_reads_seven_languages_and_no_other(spark):
    texts = [text for _, *pair in IN_EACH_LANGUAGE for text in pair]
    others = ["Wat een prachtige dag, ik ben zo blij vandaag", "今日は雨です", None]
    tweets = spark.createDataFrame([(text,) for text in texts + others], "text string")
    rows = annotate(tweets, "accurate").collect()
    assert [(row.language, valence_of(row.emotion)) for row in rows[: len(texts)]] == [
        (language, side) for language, *_ in IN_EACH_LANGUAGE for side in (1, -1)
    ]
    assert [row.emotion for row in rows[len(texts) :]] == [None] * len(others)
    places = {each.text for row in rows for each in row.entities if each.type == "LOC"}
    assert places == {"Sevilla", "Bilbao", "Coimbra", "Nantes", "Bremen", "Verona"}
    assert rows == find_entities(classify(tweets, "accurate"), ner="accurate").collect()


def test_the_default_model_says_which_would_read_a_text(moodmap):
    assert "--model accurate reads Spanish" in moodmap("explain", IN_EACH_LANGUAGE[0][1])


def test_accurate_reads_all_of_a_long_text_and_takes_no_label_hashtag_for_a_name():
    found = explain("nothing much to add today, " * 300 + "bye from Lisbon #content", "accurate")
    assert [each["text"] for each in found.entities] == ["Lisbon"]


def test_accurate_fits_in_50_megabytes():
    files = (file for file in (DATA / "accurate-model").rglob("*") if file.is_file())
    assert sum(file.stat().st_size for file in files) <= 50_000_000
