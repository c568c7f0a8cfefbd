from dataclasses import replace

import numpy as np
import polars as pl
import pyarrow as pa
import pytest

from moodmap.ml.labelling.hashtag_dictionary import read_hashtags
from moodmap_udfs.emotions import FEELINGS, QUADRANTS
from moodmap_udfs.model import Model
from moodmap_udfs.text.label_tags import CONFLICTING, UNTAGGED, hashtag_labels
from moodmap_udfs.text.masks import Masks
from moodmap_udfs.text.near_duplicates import copy_keys
from moodmap_udfs.text.tokens import split, tokenise

HASHTAGS = read_hashtags()


class Spy:
    """Gives every tweet the same scores, and notes what it was shown."""

    def __init__(self, *logits):
        self.logits = logits

    def scores(self, model_input):
        self.seen = (
            model_input.opened_norms.to_lists().to_list(),
            model_input.as_written.to_lists().to_list(),
        )
        return np.tile(np.float32(self.logits), (len(model_input.norms), 1))


def model_of(scorer):
    return Model(scorer, QUADRANTS, ["en"], 1, HASHTAGS.label_of, HASHTAGS.deciding, True)


def verdict(model, text, lang=None):
    columns = model.classify(
        texts := pa.array([text]), model.read(split(texts)), pl.Series([lang], dtype=pl.String)
    )
    return pa.table(dict(columns)).to_pylist()[0]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("#madrid", UNTAGGED),
        ("mad", UNTAGGED),
        ("#MAD", 2),
        ("#sad #lonely", 3),
        ("#sad #happy #sad", CONFLICTING),
        ("not #happy", UNTAGGED),
        ("http://example.com/#happy", UNTAGGED),
    ],
)
def test_labels_come_from_whole_tags_in_any_case(text, expected):
    assert hashtag_labels(tokenise(pa.array([text])), HASHTAGS.label_of, QUADRANTS) == [expected]


def test_no_scorer_sees_a_label_hashtag():
    spy = Spy(0, 0, 0, 0, 0)
    verdict(model_of(spy), "Rain#SAD, not ＃Happy #Relief #Monday")
    assert spy.seen == ([["rain", ",", "not", "#monday"]], [["Rain", ",", "not", "#Monday"]])


@pytest.mark.parametrize(
    ("text", "emotion", "basis"),
    [
        ("third delay #furious", "UnhappyActive", "hashtag"),
        ("doing nothing #relaxed", "HappyInactive", "hashtag"),
        ("no school today #happy", "HappyActive", "hashtag"),
        ("#Relief efforts continue after the quake", "Neutral", "model"),
        ("new #content is up", "Neutral", "model"),
        ("not #happy with this", "Neutral", "model"),
        ("I'm not feeling very #happy", "Neutral", "model"),
        ("#sad #happy", "Neutral", "model"),
    ],
)
def test_only_a_plain_feeling_that_is_not_negated_decides(text, emotion, basis):
    result = verdict(model_of(Spy(0, 0, 0, 1, 3)), text)
    assert (result["emotion"], result["basis"]) == (emotion, basis)


def test_a_neutral_tweet_still_has_its_likeliest_quadrant():
    result = verdict(model_of(Spy(0, 1, 0, 0, np.log(3))), "news")
    assert (result["quadrant"], result["confidence"]) == ("HappyInactive", pytest.approx(0.75))


def test_confidence_in_an_emotion_allows_for_neutral():
    result = verdict(model_of(Spy(np.log(7), 0, 0, 0, -np.log(4))), "yay")
    assert (result["emotion"], result["confidence"]) == ("HappyActive", pytest.approx(0.7 * 0.8))


def test_confidence_by_side_adds_up_two_quadrants():
    model = model_of(Spy(*np.log([4, 3, 2, 1]), -np.log(4)))
    columns = model.classify(
        texts := pa.array(["yay"]),
        model.read(split(texts)),
        pl.Series(["en"]),
        confidence_in="side",
    )
    assert columns["confidence"].to_pylist() == [pytest.approx(0.7 * 0.8)]


def test_other_label_sets_have_no_quadrant():
    result = verdict(Model(Spy(0, 1), ["no", "yes"]), "#happy")
    assert (result["emotion"], result["quadrant"], result["basis"]) == ("yes", None, "model")


@pytest.mark.parametrize(
    ("text", "lang", "languages", "is_classified"),
    [
        ("今日は雨です", None, ["en"], False),
        ("@someone 今日は雨です http://example.com/a #sad", "und", ["en"], False),
        ("so done with today", "und", ["en"], True),
        ("so done with 東京 today", None, ["en"], True),
        ("😭😭 2024", "qme", ["en"], True),
        ("hello", "EN-gb", ["en"], True),
        ("qué día #happy", "es", ["en"], False),
        ("今天下雨", None, ["zh"], True),
        ("rain today", None, ["zh"], False),
        ("bahut accha", "hi", ["hi-latn"], True),
    ],
)
def test_language(text, lang, languages, is_classified):
    result = verdict(replace(model_of(Spy(0, 0, 0, 0, 0)), languages=languages), text, lang)
    del result["language"], result["feeling"]
    assert [value is not None for value in result.values()] == [is_classified] * 4


def test_a_tweet_and_its_copies_are_one_family():
    texts = [
        "Third delay on this line in one week, and no word why #furious",
        "RT @a: Third delay on this line in one week, and no w…",
        "so true RT @b: @c third delay on this line in one week http://example.com/a",
        "First delay on this line in one week",
    ]
    groups = copy_keys(tokenise(pa.array(texts)))["prefix_group"]
    assert (groups == groups[0]).to_list() == [True, True, True, False]


def test_a_hashtag_shows_its_words_unless_it_gives_the_label():
    model_input = model_of(None).read(split(["#SoHappy at #TheLakeHouse #ok", "#SoSad"]))
    opened = model_input.opened_norms.to_lists().to_list()
    assert opened == [["at", "#thelakehouse", "the", "lake", "house", "#ok"], []]


def test_the_fast_model_reads_a_name_as_one_stand_in_and_no_label_hashtag():
    masks = Masks.listing(
        {
            "names": ["ohio"],
            "phrases": ["new york"],
            "pronouns": ["he"],
            "ordinary": ["new", "fun", "s"],
        }
    )
    texts = ["New York's #fun #SoHappy", "he #OhioFun zendrik Ohio, new #sad", ""]
    masked = model_of(None).read(split(texts)).masked_norms(masks).to_lists().to_list()
    assert masked == [["NAME", "s", "#", "fun"], ["PRONOUN", "NAME", "fun", "NAME", ",", "new"], []]


def test_the_side_is_chosen_first_and_then_its_likeliest_feeling():
    feelings = np.log([50, 1, 1, 1, 2, 1, 3, 1])
    model = replace(
        model_of(Spy(*np.log([4, 0.5, 3, 2.5]), *feelings, -9)), feelings=list(FEELINGS)
    )
    result = verdict(model, "hmm")
    assert (result["emotion"], result["feeling"]) == ("UnhappyActive", "fear")
