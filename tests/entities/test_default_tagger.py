import itertools

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from moodmap import annotate, classify, find_entities
from moodmap.entities.tagger_folders import BUNDLED, load_tagger
from moodmap_udfs.entities.tagger import Tagger

CASES = {
    "🎉🎉 fish &amp; chips in Lisbon": [("Lisbon", "LOC")],
    "Barack Obama met the head of Microsoft in New York": [
        ("Barack Obama", "PER"),
        ("Microsoft", "ORG"),
        ("New York", "LOC"),
    ],
    "just saw taylor swift in chicago": [("taylor swift", "PER"), ("chicago", "LOC")],
    "Landed in #NewYork, thanks @united": [("NewYork", "LOC"), ("@united", "MENTION")],
    "So sad today #PrayForBoston": [("Boston", "LOC")],
    "RT @poster: Canada's coast 😀 http://example.com/Paris": [("Canada", "LOC")],
    "Watching the World Cup on my iPad": [("World Cup", "MISC"), ("iPad", "MISC")],
    "An interview with Zorvana Pellicott tonight": [("Zorvana Pellicott", "PER")],
    "they left us waiting, HELP US": [],
    "The US economy grew": [("US", "LOC")],
    "It was a long day. " * 1000 + "Then we flew to Berlin.": [("Berlin", "LOC")],
    "": [],
}
PIECES = [
    "Canada",
    "New",
    "York",
    "RT",
    "us",
    "'s",
    " ",
    " ",
    "\n",
    "#",
    "@",
    ".",
    "-",
    ":",
    "😀",
    "A",
]
TEXTS = st.lists(st.sampled_from(PIECES) | st.text(max_size=3), max_size=12).map("".join)


@pytest.mark.parametrize("text", CASES, ids=lambda text: text[:30])
def test_plain_cases(tag, text):
    assert [entity[:2] for entity in tag(text)[0]] == CASES[text]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("never buying from H&amp;M again", [("H&M", "ORG", "hm")]),
        ("Barnes & Noble closes early", [("Barnes & Noble", "ORG", "barnesnoble")]),
        ("France & Spain have drawn", [("France", "LOC", "france"), ("Spain", "LOC", "spain")]),
        ("thanks to Prof Helen Okafor", [("Helen Okafor", "PER", "helenokafor")]),
        ("ask @kit.bsky.social", [("@kit.bsky.social", "MENTION", "kitbskysocial")]),
        ("back in Ⓒⓐⓝⓐⓓⓐ", [("Canada", "LOC", "canada")]),
    ],
)
def test_a_name_is_whole(tag, text, expected):
    assert tag(text) == [expected]


def test_a_possessive_that_is_part_of_a_name_is_part_of_its_key(tag):
    found = tag("shopping at Macy’s", "shopping at Macys", "thanks @Macys")
    assert [key for [(_, _, key)] in found] == ["macys"] * 3


def test_a_tagger_with_other_sizes_is_refused_before_a_kernel_reads_it():
    arrays = {**load_tagger().arrays, "second_bias": np.zeros(4, np.float32)}
    with pytest.raises(ValueError, match="second_bias"):
        Tagger.from_files(Tagger(arrays).files)


@given(st.lists(TEXTS, min_size=1, max_size=5))
def test_any_text_gets_the_same_entities_alone_as_in_a_batch(tag, texts):
    together = tag(*texts)
    assert together == [tag(text)[0] for text in texts]
    assert all(text and key for text, _, key in itertools.chain(*together))


def test_a_long_batch_is_tagged_like_short_ones(tag):
    texts = [text for text in CASES if len(text) < 100]
    assert tag(*texts * 101) == tag(*texts) * 101


def test_one_pass_gives_what_two_do_and_skips_foreign_tweets(frame, tag):
    table = pl.DataFrame({"text": [*CASES, "Vivo en Madrid", None]})
    tweets = frame(table.with_columns(lang=pl.Series([*["en"] * len(CASES), "es", "en"])))
    rows = annotate(tweets).collect()
    assert rows == find_entities(classify(tweets)).collect()
    assert [[entity[:3] for entity in row.entities] for row in rows] == [*tag(*CASES), [], []]


def test_it_fits_in_15_megabytes():
    assert sum(file.stat().st_size for file in BUNDLED.rglob("*")) <= 15_000_000
