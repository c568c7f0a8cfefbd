"""The compiled scanner, beside a plain tokeniser that says the same in regular expressions."""

import html
import re
import time

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from moodmap.entities.alias_files import read_aliases
from moodmap.entities.tagger_folders import load_tagger
from moodmap_udfs.annotate import entities_of
from moodmap_udfs.entities.engines.senna import Senna
from moodmap_udfs.kernels.scanner import GLUE, LINE_END, LINK_MARK, SPACE
from moodmap_udfs.text.alphabet import VISIBLE_CHARACTER, WORD_CHARACTER
from moodmap_udfs.text.emojis import emoji_pattern
from moodmap_udfs.text.emoticons import EMOTICON_PATTERN
from moodmap_udfs.text.model_input import ModelInput
from moodmap_udfs.text.tokens import split, tokenise, unescape
from moodmap_udfs.text.words import words_of

ENGINE = Senna(load_tagger())
SERVER = r"[a-zA-Z0-9-]++(?:\.[a-z]{2,}+)++"
LINK = (
    r"(?:(?ai:https?://|\bwww\.)|[a-zA-Z0-9.-]+\.[a-z]{2,6}/)(?:[!-~]*[a-zA-Z0-9/])?"
    rf"|(?<![@a-zA-Z0-9._+-])[a-zA-Z0-9._+-]+(?<!\.)@{SERVER}"
)
TOKEN = "|".join(
    [
        LINK_MARK,
        emoji_pattern(),
        re.sub(r"\(\?-u:\\[bB]\)", "(?![a-zA-Z0-9_])", EMOTICON_PATTERN.replace("/+", "/++")),
        rf"[@＠](?:[a-zA-Z0-9_]+@{SERVER}|[a-z]+\.(?:[a-z]{{2,}}\.[a-z]{{2,}}|com)(?![a-zA-Z0-9.]))",
        r"[@＠][a-zA-Z0-9_]+",
        f"[#＃]{WORD_CHARACTER}+",
        r"[0-9]+(?:[.,:][0-9]+)+",
        f"{WORD_CHARACTER}+(?:['’]{WORD_CHARACTER}+)*",
        r"[!?]+|\.+",
        VISIBLE_CHARACTER,
    ]
)
MARKS = [
    *" \n\xa0#＃'’_!?.,:;=-<>()[]^*|/\\3DpoOT0é你",
    *"word Wording aVeryLongWordOfOverSixteenLetters 3.5 &amp; &lt; &amp;gt; &#39; &#x2764; &#146;".split(),
    *["❤️", "👍🏽", "\u200d", "🇳", "1️⃣", "\u200b"],
]
ADDRESSES = [
    *"http://a.b/c HTTPS://x www.example.com t.co/Ab1 me@example.com @ann_b ＠ann".split(),
    *"@pip.bsky.social @pip.com @ann@example.social @united.thanks".split(),
]
ANYTHING = st.lists(
    st.sampled_from(MARKS + ADDRESSES + list("@&ⓐⓂ\xad")) | st.text(max_size=4), max_size=20
).map("".join)
# Where two addresses run together, either reading is as good.
TEXTS = st.lists(st.sampled_from(MARKS + [f"({each}) " for each in ADDRESSES]), max_size=20).map(
    "".join
)


def slow_split(text):
    for _ in range(2):
        text = re.sub(
            r"&(?:[a-z]+|#[0-9]+|#x[0-9a-f]+);", lambda escape: html.unescape(escape[0]), text
        )
    return re.findall(TOKEN, re.sub(LINK, f" {LINK_MARK} ", text))


def strings_of(contents):
    """Arrow takes any bytes for a string, and so does Parquet."""
    return pa.array(contents, pa.binary()).view(pa.string())


@settings(max_examples=500)
@given(st.lists(TEXTS, min_size=1, max_size=4))
def test_the_scanner_agrees_with_a_plain_tokeniser(texts):
    assert split(texts).to_lists().to_list() == list(map(slow_split, texts))


@settings(max_examples=200)
@given(ANYTHING)
def test_offsets_are_in_order_and_cut_plain_tokens_out_of_the_stored_text(text):
    tokens = split(["before", text])
    words, starts, ends = tokens.to_lists()[1], tokens.starts[1:], tokens.ends[1:]
    edges = [0, *np.stack([starts, ends], axis=1).ravel(), len(text)]
    assert edges == sorted(edges)
    for word, start, end in zip(words, starts, ends, strict=True):
        if word != LINK_MARK and text[start:end].isascii() and "&" not in text[start:end]:
            assert word == text[start:end]


def test_offsets_count_characters_and_span_what_was_written():
    text = "😀 a&amp;b Bos\xadton\nhttp://a.b/c!"
    tokens = split([text])
    written = [text[start:end] for start, end in zip(tokens.starts, tokens.ends, strict=True)]
    assert written == ["😀", "a", "&amp;", "b", "Bos\xadton", "http://a.b/c", "!"]
    assert tokens.gaps.tolist() == [SPACE, SPACE, GLUE, GLUE, SPACE, LINE_END, GLUE]


@settings(max_examples=200)
@given(
    st.lists(st.lists(st.binary(max_size=4) | ANYTHING.map(str.encode)).map(b"".join), max_size=4)
)
def test_broken_bytes_give_valid_tokens_and_entities(contents):
    texts = strings_of(contents)
    tokens = split(texts)
    tokens.vocabulary.to_arrow().validate(full=True)
    unescape(texts, link=" ").to_arrow().validate(full=True)
    entities = entities_of(texts, ModelInput(tokens, {}), ENGINE, read_aliases(None, None))
    entities.validate(full=True)
    assert len(entities) == len(contents)


def test_a_broken_byte_spoils_neither_its_neighbours_nor_the_next_text():
    texts = strings_of([b"good\xffday \xe2\x80", b"\x99s fine"])
    assert tokenise(texts).to_lists().to_list() == [["good", "day"], ["s", "fine"]]


@pytest.mark.parametrize(
    "unit",
    [
        "z.",
        "z.zz.",
        "a/",
        "http://a!",
        "&amp;",
        "&zzzzzzzz;",
        "a@",
        "@a.bc-",
        "@a@b",
        "a'",
        "1.",
        "❤\u200d",
        ":-",
        ":D",
        "^_",
        "_",
        "aB",
        "ⓐ",
        "\xad",
        "!",
        "not ",
    ],
)
def test_repetition_does_not_make_tokenising_quadratic(unit):
    words_of(split(["#Compile"]))
    started = time.process_time()
    assert len(words_of(split(["#" + unit * 300_000])).norms.ids)
    # Linear takes some hundredths of a second; quadratic would take minutes.
    assert time.process_time() - started < 10
