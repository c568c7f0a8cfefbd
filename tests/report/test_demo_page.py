"""The demo's report, which has every panel, as an analyst uses it."""

import polars as pl
import pytest
from playwright.sync_api import expect

from moodmap.cli import main


@pytest.fixture(scope="module")
def demo(spark, tmp_path_factory):
    folder = tmp_path_factory.mktemp("demo")
    main(["demo", "--out", str(folder)])
    return folder


@pytest.fixture
def page(visit, demo):
    return visit(demo)


def test_it_opens_on_the_findings_the_mix_and_the_map(page):
    expect(page.locator("#findings")).to_contain_text("Denver")
    for panel in ("#findings", "#map .wide svg", "#mix"):
        expect(page.locator(panel)).to_be_in_viewport()
    expect(page.locator("#spikes li")).to_contain_text(["Denver", "Valencia"])
    expect(page.locator("#groups .group")).to_have_count(3)
    expect(page.locator("#method")).to_contain_text("macro-F1")


@pytest.mark.parametrize(
    "link", ["#findings a", "#map .wide a", ".cloud text", "#spikes a", "#explorer a"]
)
def test_a_click_on_an_entity_shows_what_is_behind_it(page, link):
    page.locator("#search").fill("denv")
    page.locator(link).filter(has_text="Denver", visible=True).first.click()
    dialog = page.get_by_role("dialog")
    expect(dialog.locator("h2")).to_contain_text("Denver")
    expect(dialog.locator(".columns div")).to_have_count(28)
    expect(dialog.locator("h3").nth(1)).to_contain_text("UnhappyActive")
    assert "snow" in dialog.locator(".word").all_text_contents()
    expect(dialog.locator("blockquote").first).to_contain_text("Denver")
    dialog.get_by_role("button", name="Close").click()
    expect(dialog).to_be_hidden()


def test_feelings_lead_to_their_entities(page):
    expect(page.locator("#feelings tr")).to_have_count(8)
    page.locator("#feelings tr", has_text="anger").get_by_role("link", name="Denver").click()
    expect(page.locator("dialog .feelings")).to_contain_text("Feelings: anger")


def test_the_order_can_be_switched(page, demo):
    first = (
        page.locator("article", has_text="HappyInactive").locator("td a").filter(visible=True).first
    )
    top = pl.read_csv(demo / "top_entities.csv").filter(emotion="HappyInactive")
    expect(first).to_have_text(top.sort("low")["name"][-1])
    page.get_by_label("By count").check()
    expect(first).to_have_text(top["name"][0])
    expect(page.locator(".by-distinctiveness").first).to_be_hidden()


def test_search_and_type_filter(page):
    names = page.locator("#explorer tbody a")
    page.locator("#search").fill("ZURICH")
    expect(names).to_have_text(["Zürich"])
    page.get_by_label("Type").select_option("Accounts")
    expect(names).to_have_count(0)
    page.locator("#search").fill("")
    page.get_by_label("Type").select_option("Places")
    page.get_by_role("button", name="Show all").click()
    assert names.count() > 15
    assert set(page.locator("#explorer td.type").all_text_contents()) == {"LOC"}


def test_the_keyboard_is_enough(page):
    page.keyboard.press("Tab")
    name = page.locator(":focus").text_content()
    page.keyboard.press("Enter")
    expect(page.locator("dialog h2")).to_contain_text(name)
    page.keyboard.press("Escape")
    expect(page.locator(":focus")).to_have_text(name)
    page.locator("#map .wide a").first.focus()
    page.keyboard.press("Enter")
    expect(page.get_by_role("dialog")).to_be_visible()


def test_it_fits_a_phone_and_prints_without_controls(page):
    page.set_viewport_size({"width": 360, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    assert page.locator("#map .narrow text").first.bounding_box()["height"] >= 10
    page.locator("#findings a").first.click()
    assert page.locator("dialog").evaluate("dialog => dialog.scrollWidth <= dialog.clientWidth")
    page.emulate_media(media="print")
    expect(page.locator("#search")).to_be_hidden()
    expect(page.locator("#time .wide svg")).to_be_visible()


def test_the_tables_and_images_stand_alone(demo):
    spikes = pl.read_parquet(demo / "spikes/*.parquet").sort("start")
    assert [(row["start"].day, row["entities"][0]["name"]) for row in spikes.to_dicts()] == [
        (11, "Denver"),
        (21, "Valencia"),
    ]
    timeline, tweets = (
        pl.read_parquet(demo / name / "*.parquet") for name in ("timeline", "tweets")
    )
    assert timeline["tweets"].sum() == len(tweets)
    assert len(list(demo.glob("clouds/*.png"))) == 10


def test_no_examples_leaves_every_text_out(moodmap, demo, tmp_path):
    moodmap("report", demo, "--no-examples", "--out", tmp_path)
    texts = pl.read_parquet(demo / "examples/*.parquet")["text"].str.head(25)
    page = (tmp_path / "report.html").read_text()
    assert any(text in (demo / "report.html").read_text() for text in texts)
    assert not any(text in page for text in texts)
    assert not (tmp_path / "examples").exists()
