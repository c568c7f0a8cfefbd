import numpy as np
import polars as pl
import pyarrow as pa
import pytest

from moodmap.entities.alias_files import read_aliases
from moodmap_udfs.entities.bio_labels import TAGS
from moodmap_udfs.entities.handles import mentions_in
from moodmap_udfs.entities.keys import keys_of
from moodmap_udfs.entities.lists import as_lists, names_of
from moodmap_udfs.entities.spans import decode
from moodmap_udfs.text.tokens import split
from moodmap_udfs.text.words import words_of


def names(*texts, tag="I-LOC", only=None):
    """Decode tweets in which every word, or only one, has the same tag."""
    words = words_of(split(pa.array(texts)))
    positions = np.arange(len(words.kinds))
    positions = positions[words.is_norm(positions, only)] if only else positions
    spans = decode(words, positions, np.eye(len(TAGS))[[TAGS.index(tag)] * len(positions)])
    aliases = read_aliases(None, None)
    found = as_lists(names_of(words, spans, aliases), len(words.norms), aliases).to_pylist()
    return [entity["text"] for of_text in found for entity in of_text]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("#PrayForBoston", ["Pray", "For", "Boston"]),
        ("#NYCMarathon #Sochi2014 #MH17", ["NYC", "Marathon", "Sochi", "2014", "MH17"]),
        ("#McDonalds #iPhone", ["McDonalds", "iPhone"]),
        ("Canada’s O'Brien", ["Canada", "’", "s", "O'Brien"]),
    ],
)
def test_hashtags_and_possessives_are_opened(text, expected):
    assert words_of(split(pa.array([text]))).written.to_lists().to_list() == [expected]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("RT http://example.com 😀 :-) 1️⃣ T_T", []),
        ("RT @poster: Rome", ["Rome"]),
        ("rt: @poster Rome @other", ["Rome", "@other"]),
        ("- Canada's,", ["Canada"]),
        ("U.S. 😀 Amazon.com.", ["U.S.", "Amazon.com"]),
        ("Paris\nNew\xa0York", ["Paris", "New York"]),
        ("Paris \r\nRome\n\n#Oslo", ["Paris", "Rome", "Oslo"]),
        ("#NewYork #Rome", ["NewYork", "Rome"]),
        ("Hurricane #Sandy", ["Hurricane #Sandy"]),
        ("Trinidad &amp; Tobago", ["Trinidad & Tobago"]),
        ("2014 😀 X", []),
        ("word " * 50, []),
    ],
)
def test_spans_are_well_formed_whatever_the_tags(text, expected):
    assert names(text) == expected


def test_a_name_never_runs_into_the_next_tweet():
    assert names("New", "", "York", "RT", "@a") == ["New", "York", "@a"]


def test_b_starts_a_new_name():
    assert names("Rome Oslo", tag="B-LOC") == ["Rome", "Oslo"]


@pytest.mark.parametrize(
    ("text", "is_country"),
    [
        ("come with us", False),
        ("Join Us Today", False),
        ("PLEASE HELP US NOW", False),
        ("new US rules are out", True),
        ("back in the us", True),
    ],
)
def test_a_pronoun_is_no_country(text, is_country):
    assert bool(names(text, only="us")) == is_country


@pytest.mark.parametrize(
    ("key", "spellings"),
    [
        ("canada", ["Canada", "canada", "#Canada", "Canada's", "CANADA’S", "Ｃａｎａｄａ"]),
        ("newyork", ["New York", "#NewYork", "@New_York", "new-york"]),
        ("zurich", ["Zürich", "Zu\u0308rich", "ZURICH"]),
        ("us", ["US", "U.S."]),
        ("武汉", ["武汉", "#武汉"]),
        ("भारत", ["भारत"]),
    ],
)
def test_spellings_of_a_name_share_a_key(key, spellings):
    assert set(keys_of(pl.Series(spellings))) == {key}


def test_the_engines_for_other_languages_take_whole_handles_too():
    text = "RT @a.bsky.social: @kit.bsky.social, @ann@example.social. @delta.thanks @小明-x.ok"
    found = mentions_in(pl.Series([text]))["text"].to_list()
    assert found == ["@kit.bsky.social", "@ann@example.social", "@delta", "@小明-x"]
