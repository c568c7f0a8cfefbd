"""The report of awkward corpora."""

import base64
import io
import itertools
import re
from dataclasses import replace

import numpy as np
import polars as pl
import pytest
from fontTools.ttLib import TTFont
from PIL import Image
from playwright.sync_api import expect

from moodmap import analyse
from moodmap.report import clouds
from moodmap.report.findings import findings
from moodmap.report.page import render_report
from moodmap.report.styles import styles_of
from moodmap.storage.manifest import RunManifest
from moodmap.storage.paths import locate, write_files
from moodmap.storage.small_csv import to_csv

MARKUP = "</script><img src=x>$a^$"
COUNTS = {"New Delhi": 6, "武汉": 5, "Zürich": 3, MARKUP: 2, "=1+1": 1}
RUN = {
    "rows": {"read": 13, "kept": 11, "dropped": {"duplicate": 2}},
    "settings": {"input": "/home/private/posts.csv", "group_by": "text"},
    "models": {
        "emotion": {"name": "bundled", "id": "1", "measured": None},
        "entities": {
            "name": "tagger",
            "engine": "senna",
            "id": "2",
            "measured": None,
            "aliases": "",
        },
    },
}


def rendered(analysis):
    sentences = findings(analysis, styles_of(analysis.baseline.emotions))
    return render_report(analysis, sentences, {}, RunManifest.model_validate(RUN))


@pytest.fixture(scope="module")
def analysis(annotated):
    names = [name for name, tweets in COUNTS.items() for _ in range(tweets)]
    rows = [("HappyActive", name, f"{name} <b>{n}</b>") for n, name in enumerate(names)]
    table = pl.DataFrame(
        [*rows, ("UnhappyActive", None, "no")], ["emotion", "name", "text"], orient="row"
    )
    found = analyse(annotated(table), group_by="text")
    emotions, tweets, voices = found.baseline.emotions, found.baseline.tweets, found.baseline.voices
    baseline = type(found.baseline)([*emotions, "Neutral"], [*tweets, 0], [*voices, 0])
    corpus = replace(found.corpus, baseline=baseline)
    return replace(found, follower=replace(found.follower, corpus=corpus))


@pytest.fixture
def page(analysis, visit, tmp_path):
    write_files(locate(tmp_path), rendered(analysis))
    return visit(tmp_path)


def test_names_and_texts_stay_text(page):
    page.get_by_label("Type").select_option("Organisations")
    assert page.locator("#explorer bdi").all_text_contents() == list(COUNTS)
    page.locator("#explorer a", has_text=MARKUP).click()
    expect(page.locator("blockquote").first).to_contain_text(f"{MARKUP} <b>")
    assert page.locator("img, blockquote b, bdi b").count() == 0
    assert "private" not in page.content()


def test_the_cloud_has_every_name_whole_and_apart(page):
    words = page.locator(".cloud text")
    assert words.all_text_contents() == list(COUNTS)
    boxes = [word.bounding_box() for word in words.all()]
    for one, other in itertools.permutations(boxes, 2):
        x, y = one["x"] + one["width"] / 2, one["y"] + one["height"] / 2
        assert not (0 < x - other["x"] < other["width"] and 0 < y - other["y"] < other["height"])


def test_the_page_brings_its_own_chinese_glyphs(page):
    assert (
        page.evaluate("document.fonts.load('1em Embedded', '武汉').then(faces => faces.length)")
        == 1
    )


def test_it_brings_those_of_the_examples_too(annotated):
    table = pl.DataFrame({"text": ["航班延误，行李丢失。"], "name": "A", "emotion": "Neutral"})
    page = rendered(analyse(annotated(table)))["report.html"].decode()
    font = TTFont(io.BytesIO(base64.b64decode(re.search(r"woff;base64,([^)]+)", page)[1])))
    assert set(map(chr, font.getBestCmap())) == set(table["text"][0])


def test_a_saved_table_holds_no_formula(page):
    with page.expect_download() as saving:
        page.locator(".panels article").first.get_by_text("Save table").first.click()
    assert '"\'=1+1","ORG","1"' in saving.value.path().read_text("utf-8")


def test_images_have_real_glyphs():
    def ink(name):
        image = clouds.as_png([clouds.PlacedWord(name, 10, 100, 40, 80)], "black")
        return np.array(Image.open(io.BytesIO(image))) < 128

    # A font's box for a missing glyph is the same for every name.
    assert (ink("武汉") != ink("北京")).any()
    assert (ink("Zürich") != ink("Zurich")).any()


def test_empty_panels_say_so(page):
    assert page.locator(".ranking .quiet").all_text_contents() == [
        "Empty: no entity was found in these tweets.",
        "Empty: no tweet has this emotion.",
    ]
    expect(page.locator("#time")).to_contain_text("no times")


def test_any_label_set_and_the_longest_texts_fit_in_five_megabytes(annotated, visit, tmp_path):
    random = np.random.default_rng(0)
    rows = [
        (
            f"../label <{label}>",
            f"Name {name}",
            "".join(map(chr, random.integers(0x4E00, 0x9000, 450))),
        )
        for label, name, _ in itertools.product(range(6), range(400), range(3))
        for name in [name if name < 300 else name + 100 * label]
        for _ in range(1 + (name >= 300))
    ]
    found = analyse(annotated(pl.DataFrame(rows, ["emotion", "name", "text"], orient="row")))
    assert found.examples["text"].str.len_bytes().sum() > 500_000
    longer = found.profiles.examples.select(pl.all().repeat_by(10).explode())
    files = rendered(replace(found, profiles=replace(found.profiles, examples=longer)))
    assert len(files["report.html"]) < 5_000_000
    assert "clouds/label 1-by-count.png" in files
    write_files(locate(tmp_path), files)
    expect((page := visit(tmp_path)).locator("#map")).to_contain_text("not the quadrants")
    for key, note in (
        (found.subjects.keys[-1], "would not fit"),
        (found.other_entities["key"][-1], "only its counts"),
    ):
        page.evaluate("key => location.hash = addressOf('entity', key)", key)
        expect(page.locator("dialog")).to_contain_text(note)


@pytest.mark.parametrize(
    ("text", "note"),
    [("今日は雨です", "no tweet in a language"), ("so tired", "No entity was found")],
)
def test_a_corpus_with_nothing_to_show(moodmap, visit, tmp_path, text, note):
    (tmp_path / "in.csv").write_text(f"text,date,shop\n{text},2024-03-05,north\n")
    moodmap("run", tmp_path / "in.csv", "--group-by", "Shop", "--out", tmp_path / "out")
    expect(visit(tmp_path / "out").locator("#findings")).to_contain_text(note)


def test_a_formula_stays_text_in_the_csv(analysis):
    top = analysis.top_entities
    assert (
        to_csv(top.columns, top.rows())
        .decode()
        .splitlines()[-1]
        .startswith("HappyActive,'=1+1,'=1+1,ORG,1,1,1.0,1.0,")
    )
