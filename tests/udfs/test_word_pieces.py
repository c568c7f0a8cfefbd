"""Which words are masked, and how an encoder is shown them."""

from string import printable

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from tokenizers import Tokenizer, models

from moodmap_udfs.text.masks import PLACEHOLDERS, UNMASKED, Masks
from moodmap_udfs.text.model_input import ModelInput
from moodmap_udfs.text.tokens import split
from moodmap_udfs.text.word_pieces import (
    END,
    HIDDEN,
    PADDING,
    START,
    VISIBLE,
    PieceCutter,
    as_inputs,
)

MASKS = Masks.listing(
    {
        "names": ["ohio"],
        "capitalised_names": ["apple", "massachusetts"],
        "inner_names": ["bank"],
        "acronyms": ["us"],
        "phrases": ["new york"],
        "ordinary": ["so", "us", "love", "new", "we", "pray", "for", "bank"],
        "identities": ["french", "muslim"],
        "pronouns": ["he", "she"],
    }
)
SPELLINGS = [*printable, "¿", START, END, *PLACEHOLDERS, "URL", "😡"]
NUMBERS = {spelling: number for number, spelling in enumerate(SPELLINGS)}
LETTER_BY_LETTER = PieceCutter(
    Tokenizer(
        models.BPE({letter: NUMBERS[letter] for letter in printable + "¿"}, [], unk_token="¿")
    ),
    {symbol: NUMBERS[symbol] for symbol in SPELLINGS[len(printable) + 1 :]},
)


def windows_of(*texts):
    seen = ModelInput(split(texts), {"sad": "UnhappyInactive"})
    words = seen.whole_words
    return list(LETTER_BY_LETTER.windows(words, MASKS.of(words), seen.is_in_label_tag))


def with_role(window, role):
    pieces = zip(window.ids, window.positions, window.shapes, window.roles, strict=True)
    return [piece[:3] for piece in pieces if piece[3] == role]


def spelt(window, role=VISIBLE):
    return "".join(SPELLINGS[piece] for piece, *_ in with_role(window, role))


@pytest.mark.parametrize(
    ("text", "masked"),
    [
        ("ohio and Ohio's #OhioLove", "ohio Ohio Ohio"),
        ("an apple for Apple in Massachusetts", "Apple Massachusetts"),
        ("Bank on Ohio Bank, not on a bank or a Bank", "Ohio Bank Bank"),
        ("the US and us", "US"),
        ("New shoes in new york", "new york"),
        ("Love Zendrik, not zendrik", "Zendrik"),
        ("Sooo UGHH Donaudampfschiff", ""),
        ("she is Muslim", "she Muslim"),
    ],
)
def test_names_and_identities_are_masked(text, masked):
    words = ModelInput(split([text]), {}).whole_words
    found = words.written.ids[MASKS.of(words) != UNMASKED]
    assert words.written.vocabulary[found].to_list() == masked.split()


@pytest.mark.parametrize(
    ("frame", "swaps"),
    [
        ("We love {}'s roads!", ["ohio", "New York", "ZENDRIK", "Zendrik Massachusetts"]),
        ("my {} friend", ["French", "muslim"]),
        ("{} left", ["he", "She"]),
    ],
)
def test_nothing_visible_changes_with_a_masked_word(frame, swaps):
    first, *others = windows_of(*map(frame.format, swaps))
    for other in others:
        assert with_role(other, VISIBLE) == with_role(first, VISIBLE)
        assert with_role(other, HIDDEN) != with_role(first, HIDDEN)


def test_a_tweet_is_spelt_as_prose_without_its_label_hashtag():
    [window] = windows_of("@a @b SO late, it's baaaad 😡😡 #PrayForOhio #sad http://x.io/1")
    assert spelt(window) == "<start><handle> so late, it's baad😡 Pray For<name>URL<end>"
    assert spelt(window, HIDDEN) == " Ohio"


def test_each_word_of_a_name_has_its_own_piece_and_the_one_placeholder():
    [window] = windows_of("in new york")
    assert [SPELLINGS[window.ids[first + 1]] for first in window.firsts] == ["i", "N", "Y"]
    assert {SPELLINGS[window.ids[piece]] for piece in window.stand_ins[1:]} == {"<name>"}


@settings(derandomize=True, deadline=None, max_examples=40)
@given(
    st.lists(
        st.tuples(st.sampled_from(["Ohio", "we", "@a", "!", "é" * 99, ""]), st.integers(1, 200)),
        max_size=5,
    )
)
def test_every_word_of_a_text_of_any_length_is_in_one_short_window(runs):
    text = " ".join(word for word, times in runs for _ in range(times))
    windows = windows_of(text, "")
    assert [word for window in windows for word in window.words] == list(range(len(text.split())))
    assert {window.tweet for window in windows} == {0, 1}
    inputs = as_inputs(windows)
    assert inputs["positions"].max() < 512
    for name in ("firsts", "stand_ins"):
        assert (np.take_along_axis(inputs["roles"], inputs[name], 1) != PADDING).all()
    assert (np.take_along_axis(inputs["roles"], inputs["stand_ins"], 1) == VISIBLE).all()
    for row, window in enumerate(windows):
        own = inputs["ids"][row, inputs["firsts"][row, : len(window.words)]]
        assert own.tolist() == [window.ids[first] for first in window.firsts]
