"""The language of a tweet that states none. The texts are model-written."""

from dataclasses import replace

import polars as pl
import pytest

from moodmap import explain
from moodmap.ml.model_folders import load_model
from moodmap_udfs.text.language_check import judge_languages
from moodmap_udfs.text.model_input import ModelInput
from moodmap_udfs.text.tokens import split

FOREIGN = {
    "es": "qué rabia, otra vez llega tarde el tren",
    "pt": "não aguento mais esse calor, que saudade da chuva",
    "fr": "J'adore ce quartier, les gens sont gentils",
    "de": "Der Kaffee hier schmeckt wirklich furchtbar",
    "it": "CHE BELLA GIORNATA AL MARE",
    "ar": "هذا اليوم جميل جدا وأنا سعيد",
    "hi": "yaar ye movie bahut acchi thi, tum bhi dekho",
    "nl": "wat een mooie dag vandaag @ann #zon",
    "id": "aku capek banget hari ini",
    "tr": "bu akşam hava çok güzel",
    "fa": "امروز هوا خیلی خوب است",
    "ru": "сегодня очень плохая погода",
    "ja": "今日はとても楽しかった",
    "und": "วันนี้อากาศดีมาก",
}


def judged(texts, stated=None, known=("en",)):
    stated = pl.Series(stated or [None] * len(texts), dtype=pl.String)
    return judge_languages(ModelInput(split(texts), {}), stated, known)


def test_other_languages_are_named_in_a_batch_as_they_are_alone():
    together = judged([*FOREIGN.values(), "and this one is in English"])
    assert together.codes.to_pylist() == [*FOREIGN, "en"]
    assert together.seems_foreign.tolist() == [True] * len(FOREIGN) + [False]
    assert [judged([text]).codes[0].as_py() for text in FOREIGN.values()] == list(FOREIGN)


@pytest.mark.parametrize(
    "text",
    [
        "nah bruh lowkey mid fr",
        "omggg yesss",
        "Rafael Nadal vs Novak Djokovic",
        "San Jose to Las Vegas",
        "tacos and a siesta, the perfect day",
        "I miss 東京 so much",
        "ok",
    ],
)
def test_short_english_slang_and_names_are_read(text):
    assert not judged([text]).seems_foreign[0]


@pytest.mark.parametrize("text", ["", "😡😡", "@ann http://x.io/1 #mañana", "2024"])
def test_a_text_without_words_has_no_language_and_is_read(text):
    found = judged([text])
    assert (found.codes[0].as_py(), found.seems_foreign[0]) == (None, False)


def test_a_stated_language_wins_and_becomes_a_code():
    found = judged([FOREIGN["es"], "all fine here", FOREIGN["fr"]], ["English", "pt-BR", "und"])
    assert found.codes.to_pylist() == ["en", "pt", "fr"]
    assert found.seems_foreign.tolist() == [False, True, True]


@pytest.mark.parametrize(
    ("known", "withheld"),
    [
        (["es", "ar"], ["pt", "fa", "hi"]),
        (["hi-Latn"], ["es", "pt", "ar", "fa"]),
        (["sw"], ["ar", "fa"]),  # which the detector lacks, so only the script counts
        (["any"], []),
    ],
)
def test_a_model_withholds_the_languages_that_are_not_its_own(known, withheld):
    codes = ["es", "pt", "ar", "fa", "hi"]
    found = judged([FOREIGN[code] for code in codes], known=known)
    assert [c for c, is_so in zip(codes, found.seems_foreign, strict=True) if is_so] == withheld


def test_only_a_model_that_heeds_the_detector_withholds_by_it():
    heeding, other = (
        explain(FOREIGN["fr"], replace(load_model(), heeds_detector=heeds))
        for heeds in (True, False)
    )
    assert (heeding.emotion, heeding.language) == (None, "fr")
    assert other.emotion and other.language == "fr"
