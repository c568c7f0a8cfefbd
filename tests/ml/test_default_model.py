import subprocess
import sys

import polars as pl
import pytest

from moodmap import classify, evaluate, explain
from moodmap.errors import InputError
from moodmap.ml.model_folders import BUNDLED


@pytest.mark.parametrize(
    ("text", "emotion"),
    [
        ("We won the final!!! Best night ever 🎉", "HappyActive"),
        ("So relaxing and peaceful by the lake 😌", "HappyInactive"),
        ("Two hours on hold and then you hang up on me. Ridiculous!", "UnhappyActive"),
        ("I miss my old friends so much 😢", "UnhappyInactive"),
        ("The committee will publish its report on Thursday", "Neutral"),
        ("Gate 9 #BestHolidayEver", "HappyActive"),
        ("Platform 4 #HateTheseRudePeople", "UnhappyActive"),
        ("ᴛʜɪs ɪs ʀɪᴅɪᴄᴜʟᴏᴜs", "UnhappyActive"),
    ],
)
def test_plain_cases_without_hashtags(text, emotion):
    assert explain(text).emotion == emotion


@pytest.mark.parametrize(
    ("plain", "negated"),
    [
        ("I am happy with this", "I am not happy with this"),
        ("that was good", "that wasn't good"),
        ("I like this place", "I don't like this place"),
        ("impressed with the service", "not impressed with the service"),
    ],
)
def test_negation_turns_praise_round(plain, negated):
    assert explain(plain).quadrant.startswith("Happy")
    assert explain(negated).emotion.startswith("Unhappy")


def test_explain_names_the_deciding_words_and_the_entities():
    explanation = explain("@united the food on this flight to Denver is disgusting")
    assert explanation.words[0][0] == "disgusting"
    assert [(each["text"], each["type"], each["key"]) for each in explanation.entities] == [
        ("@united", "MENTION", "united"),
        ("Denver", "LOC", "denver"),
    ]
    assert explanation.entities[0]["towards"] == "negative"
    assert explain("third delay #Furious").words == [("#Furious", 1.0)]


def test_explain_loads_no_spark():
    check = "from moodmap.cli import main; import sys; main(['explain', 'yay!'])"
    check += "; print('pyspark' in sys.modules, 'torch' in sys.modules)"
    printed = subprocess.check_output([sys.executable, "-c", check], text=True)
    assert printed.startswith("HappyActive")
    assert printed.endswith("False False\n")


def test_spark_gives_what_explain_does(spark):
    texts = ["love it", "so tired of this :(", "今日は雨です"]
    rows = classify(spark.createDataFrame([(text,) for text in texts], ["text"])).collect()
    assert [(row.emotion, row.confidence) for row in rows] == [
        (each.emotion, pytest.approx(each.confidence, abs=1e-5)) for each in map(explain, texts)
    ]


def test_quadrants_are_scored_against_polarity_labels(frame):
    texts = ["I love it, amazing!", "I hate this, awful", "The meeting is at 3pm on Monday"]
    tweets = frame(pl.DataFrame({"text": texts, "gold": ["Positive", "negative", "neutral"]}))
    assert evaluate(tweets, label_column="gold")["accuracy"] == 1
    with pytest.raises(InputError, match="never answers"):
        evaluate(tweets, label_column="text")


def test_it_fits_in_15_megabytes():
    assert sum(file.stat().st_size for file in BUNDLED.rglob("*")) <= 15_000_000


@pytest.mark.parametrize(
    "sides", [("positive", "negative"), ("For", "against"), ("1", "-1"), ("1", "0")]
)
def test_sides_are_compared_however_they_are_spelt(spark, sides):
    texts = ["what a lovely, wonderful day", "I hate this awful delay"]
    tweets = spark.createDataFrame(list(zip(texts, sides, strict=True)), ["text", "side"])
    assert evaluate(tweets, label_column="side")["accuracy"] == 1
