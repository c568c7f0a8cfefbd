from types import SimpleNamespace

import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from moodmap.entities.alias_files import read_aliases
from moodmap_udfs.entities.chunks import chunks, read_tags

NO_ALIASES = SimpleNamespace(get=lambda: read_aliases(None, None))


def passages_of(text):
    return chunks(pa.record_batch({"text": [text]}))["chunks"][0].as_py()


def entities_of(text, tag_of):
    tagged = []
    for number, chunk in enumerate(passages_of(text)):
        tags, begin = [], 1
        for word in chunk.split(" ")[1:]:
            tags.append({"begin": begin, "end": begin + len(word) - 1, "tag": tag_of(word)})
            begin += len(word) + 1
        tagged.append({"chunk": number, "tags": tags})
    batch = pa.record_batch({"text": [text], "tagged": [tagged]})
    found = read_tags(batch, aliases=NO_ALIASES)["entities"][0].as_py()
    return [(entity["text"], entity["type"]) for entity in found]


def capitals(word):
    return "I-ORG" if word[0].isupper() else "O"


def test_the_model_sees_words_apart_and_no_noise():
    text = "RT @a: O'Brien😀in #NewYork &amp; @Coca_Cola http://example.com/A"
    assert passages_of(text) == [" O ' Brien in New York & Coca_Cola"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("🎉🎉 fish &amp; chips in Lisbon", ["Lisbon"]),
        ("met O’Brien at Coca-Cola and AT&amp;T", ["O’Brien", "Coca-Cola", "AT&T"]),
        ("in #NewYork #Paris", ["NewYork", "Paris"]),
        ("Rome😀Oslo http://example.com Bern", ["Rome", "Oslo", "Bern"]),
        ("Canada's best", ["Canada"]),
        ("New  Delhi", ["New Delhi"]),
        ("word " * 400 + "Lisbon", ["Lisbon"]),
    ],
)
def test_entities_are_as_written(text, expected):
    assert entities_of(text, capitals) == [(name, "ORG") for name in expected]


def test_mentions_are_entities_but_the_retweeted_handle_is_not():
    found = entities_of("RT @Poster: thanks @United Airlines", capitals)
    assert found == [("@United", "MENTION"), ("Airlines", "ORG")]


def test_a_word_between_two_mentions_is_no_name():
    assert entities_of("@a and @b", lambda _: "I-ORG") == [("@a", "MENTION"), ("@b", "MENTION")]


def test_other_tag_sets_map_to_ours():
    tags = {"Paris": "S-GPE", "Monday": "B-DATE", "Hamlet": "B-WORK_OF_ART"}
    assert entities_of("Paris Monday Hamlet", tags.get) == [("Paris", "LOC"), ("Hamlet", "MISC")]


@given(st.text(max_size=60))
def test_any_text_gives_chunks_that_java_counts_alike(text):
    for chunk in passages_of(text):
        assert all(chunk.split(" ")[1:])
        assert len(chunk.encode("utf-16-le")) == 2 * len(chunk)
    assert all(name for name, _ in entities_of(text, lambda _: "B-PER"))
