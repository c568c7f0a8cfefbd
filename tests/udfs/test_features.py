import numpy as np
import polars as pl
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from moodmap.ml.lexicons.loading import read_abbreviations
from moodmap_udfs.features import extract
from moodmap_udfs.features.blocks import row_table, weight_rows
from moodmap_udfs.features.preparation import prepare
from moodmap_udfs.hashing import hash_character_grams, hash_words, slots_of
from moodmap_udfs.text.tokens import tokenise


def usual(**changes):
    return {"ngrams": (1, 2), "emoji": True, "punctuation": True, "negation": True} | changes


EVERYTHING = usual(
    ngrams=(1, 2, 3),
    character_grams=(3, 5),
    spelling=True,
    split_hashtags=True,
    abbreviations={"idk": "i don't know"},
    synonyms={"glad": "happy"},
    han_ngrams=(1, 2),
    tag_ngrams=(1, 2),
    language="zh",
    stem="english",
    lexicon={"polar": {"glad": 1, "so good": 1}, "degrees": {"so": 2}},
    categories={"happy": ["Positiv"], "joyful": ["Positiv"]},
)


def words_of(text, **switches):
    return " ".join(prepare(tokenise(pa.array([text])), usual(**switches)).to_lists()[0])


def matrix_of(texts, features):
    return extract(tokenise(pa.array(texts, pa.string())), features).matrix()


def shared_features(first, second, features):
    matrix = matrix_of([first, second], features)
    return len(set(matrix[[0]].indices) & set(matrix[[1]].indices))


def test_hashes_never_change():
    """Stored models name their features by these numbers."""
    assert slots_of(hash_words(pl.Series(["happy", "😀"]))).tolist() == [2522596, 697185]
    assert slots_of(hash_character_grams(pl.Series(["abc"]), 4)[0]).tolist() == [3444070, 2346195]
    assert matrix_of(["not ok 😀"], usual()).indices.tolist() == [
        697185,
        1709846,
        1859163,
        1933564,
        2373234,
        3025189,
        3957872,
    ]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("not very good, but cheap", "not ¬very ¬good , but cheap"),
        ("i dont like it at all really", "i dont ¬like ¬it ¬at ¬all really"),
        ("can't wait for summer", "can't wait for summer"),
        ("no school today #yay", "no ¬school ¬today #yay"),
        ("not", "not"),
    ],
)
def test_negation(text, expected):
    assert words_of(text) == expected


def test_negation_stops_at_the_end_of_a_tweet():
    tokens = prepare(tokenise(pa.array(["why not", "good"])), usual())
    assert tokens.to_lists().to_list() == [["why", "not"], ["good"]]


def test_spelling():
    written = "Happyyyy Cooool freind goin sooooo obama"
    assert words_of(written, spelling=True) == "happy cool friend going so obama"


def test_abbreviations():
    expanded = words_of("good4you thx b4 mp4s", abbreviations=read_abbreviations())
    assert expanded == "good for you thanks before mp4s"


def test_hashtag_splitting():
    assert words_of("#BestDayEver #xqzv", split_hashtags=True) == "#bestdayever best day ever #xqzv"


def test_emoji_and_punctuation_can_each_be_left_out():
    assert words_of("yes! 😀 :) #a", emoji=False) == "yes ! #a"
    assert words_of("yes! 😀 :) #a", punctuation=False) == "yes 😀 :) #a"


def test_emoji_of_one_class_share_a_feature():
    assert shared_features("😭", ":(", usual()) == 1
    assert shared_features("😭", "😡", usual()) == 0


def test_synonyms_fold_and_categories_are_shared():
    features = usual(**{name: EVERYTHING[name] for name in ("synonyms", "categories")})
    assert (matrix_of(["glad"], features) != matrix_of(["happy"], features)).nnz == 0
    assert shared_features("happy", "joyful", features) == 1


@pytest.mark.parametrize(
    ("switches", "expected"),
    [
        ({"stem": "english"}, "modi is not ¬realli ¬lead , a great speech 2014 #vote USERID :)"),
        ({"stop_words": ["is", "a", "not"]}, "modi not ¬really ¬leading , great speech 2014 #vote USERID :)"),
        ({"metadata": False, "punctuation": False}, "modi is not ¬really ¬leading a great speech :)"),
        ({"only_tags": ["JJ", "RB"], "language": "en", "names": ["modi"], "metadata": False}, "modi not ¬really , great :)"),
    ],
)  # fmt: skip
def test_the_political_papers_steps(switches, expected):
    text = "Modi is not really leading, a great speech 2014 #vote @you :)"
    assert words_of(text, **switches) == expected


@given(
    st.lists(
        st.text(max_size=30) | st.just("idk, not #sogood 😀 glad glad 房间不错"),
        min_size=1,
        max_size=4,
    )
)
def test_scoring_sees_the_features_that_training_does(texts):
    features = extract(tokenise(pa.array(texts)), EVERYTHING)
    matrix = features.matrix()
    slots = np.unique(matrix.indices)[::2]
    weights = np.random.default_rng(0).normal(size=(len(slots), 3)).astype(np.float32)
    summed = features.dot(row_table(slots), weight_rows(weights))
    np.testing.assert_allclose(summed, matrix[:, slots] @ weights, atol=1e-4)
