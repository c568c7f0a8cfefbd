"""Each entity's offsets, `towards` and emotion."""

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from moodmap import annotate, classify, count_entities, explain, find_entities
from moodmap_udfs.kernels.sequences import STATE, read_up_to

OPPOSED = "I adore @sunair, but @gloomrail ruined my trip and I hate them"
BUNDLED = ["default", "accurate"]


def sides(entities):
    return {each["text"]: (each["towards"], each["emotion"][:3]) for each in entities}


def entities_in(tweets):
    return [row.asDict(recursive=True)["entities"] for row in tweets.collect()]


@pytest.mark.parametrize("model", BUNDLED)
def test_a_feeling_goes_to_the_name_that_it_is_about(model):
    expected = {"@sunair": ("positive", "Hap"), "@gloomrail": ("negative", "Unh")}
    assert sides(explain(OPPOSED, model).entities) == expected
    compared = explain("Lisbon is much better than Madrid", model).entities
    assert [each["towards"] for each in compared] == ["positive", "negative"]


@pytest.mark.parametrize("model", BUNDLED)
def test_an_entity_that_is_not_opposed_keeps_the_emotion_of_its_tweet(model):
    verdict = explain("So sad about the floods in Texas today", model)
    assert (
        [each["emotion"] for each in verdict.entities] == [verdict.emotion] == ["UnhappyInactive"]
    )


@pytest.mark.parametrize("model", BUNDLED)
def test_the_name_itself_does_not_move_what_is_felt(model):
    found = (explain(f"{name} is on the radio", model) for name in ("Putin", "Beyonce", "Emily"))
    assert {each.entities[0]["towards"] for each in found} == {"neutral"}


def test_a_deciding_hashtag_has_its_say():
    verdict = explain("@gloomrail what a morning #furious")
    assert sides(verdict.entities) == {"@gloomrail": ("negative", "Unh")}


def test_a_model_without_the_head_counts_entities_under_their_tweet(frame):
    tweets = frame(pl.DataFrame({"text": [f"{OPPOSED} 😡"]}))
    for found in (annotate(tweets, "emoji"), find_entities(classify(tweets, "emoji"))):
        assert list(sides(entities_in(found)[0]).values()) == [(None, "ang")] * 2


@pytest.mark.parametrize("model", BUNDLED)
def test_the_stages_give_the_same_in_either_order(frame, model):
    tweets = frame(pl.DataFrame({"text": [OPPOSED, "Oslo is lovely", "hm", None]}))
    whole = entities_in(annotate(tweets, model, ner="senna"))
    assert entities_in(find_entities(classify(tweets, model), ner="senna")) == whole
    assert entities_in(classify(find_entities(tweets), model)) == whole


@pytest.mark.parametrize("ner", ["senna", "accurate", "tags", "jieba"])
def test_offsets_count_the_characters_of_the_stored_text(frame, ner):
    texts = [
        "😍😍 Fish &amp; chips in Canada's capital with @ann_b and @ann, #PrayForBoston",
        "https://t.co/x 𝐇𝐢 @ann and @ann again: 我爱北京",
    ]
    tweets = frame(pl.DataFrame({"text": texts, "lang": "en"}))
    for text, entities in zip(texts, entities_in(annotate(tweets, ner=ner)), strict=True):
        assert len({each["start"] for each in entities}) == len(entities) >= 2
        assert all(text[each["start"] : each["end"]] == each["text"] for each in entities)
        assert all(each["towards"] for each in entities)


def test_the_offsets_of_a_rewritten_name_cover_all_of_it():
    text = "I flew to Bos\u00adton today"
    [entity] = explain(text).entities
    assert (entity["text"], text[entity["start"] : entity["end"]]) == ("Boston", "Bos\u00adton")


def test_counts_follow_the_emotion_of_the_entity(frame):
    tweets = annotate(frame(pl.DataFrame({"text": [f"{OPPOSED} {n}" for n in range(30)]})))
    counts = {row.name: row for row in count_entities(tweets).collect()}
    praised, blamed = counts.pop("@sunair"), counts.pop("@gloomrail")
    assert (praised.emotion[:3], praised["for"], praised.against, praised.net) == ("Hap", 30, 0, 1)
    assert (blamed.emotion[:3], blamed["for"], blamed.against, blamed.net) == ("Unh", 0, 30, -1)
    assert 0.7 < praised.net_low == -blamed.net_high < 1
    assert np.isfinite([praised.lift, blamed.lift]).all()


def test_a_flood_of_copies_makes_nobody_clearly_blamed(frame):
    texts = [f"I love @sunair, day {n}" for n in range(20)] + ["I hate @sunair"] * 500
    row = count_entities(annotate(frame(pl.DataFrame({"text": texts})))).first()
    assert row.net_low == row.net < -0.9
    assert row.net_high > 0.9


@given(st.lists(st.tuples(st.integers(0, 9), st.integers(0, 9)), max_size=6), st.booleans())
def test_the_state_is_that_of_reading_each_run_afresh(runs, is_backwards):
    table = np.random.default_rng(0).uniform(-1, 1, (10, 2, STATE))
    step, runs = -1 if is_backwards else 1, np.array(runs, int).reshape(-1, 2)
    found = read_up_to(table.reshape(10, -1), np.arange(10), np.arange(10), *runs.T, step)
    for state, (origin, stop) in zip(found, runs, strict=True):
        expected = np.zeros(STATE)
        for factors, terms in table[list(range(origin, stop, step))]:
            expected = expected * factors + terms
        assert np.allclose(state, expected, atol=1e-5)
