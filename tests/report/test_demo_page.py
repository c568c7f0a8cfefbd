"""The demo's report, which has every panel, as an analyst uses it."""

import re

import polars as pl
import pytest
from playwright.sync_api import expect

from moodmap.cli import main
from moodmap.storage.small_csv import from_csv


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
    "link", ["#findings a", "#map .wide a", ".cloud text", "#spikes a", "#results a"]
)
def test_a_click_on_an_entity_shows_what_is_behind_it(page, link):
    page.locator("#search").fill("denv")
    page.locator(link).filter(has_text="Denver", visible=True).first.click()
    dialog = page.get_by_role("dialog")
    expect(dialog.locator("h2")).to_contain_text("Denver")
    expect(dialog.locator("figure svg")).to_be_visible()
    expect(dialog.locator("h3").nth(1)).to_contain_text("angry or anxious")
    assert "snow" in dialog.locator(".word").all_text_contents()
    expect(dialog.locator("blockquote").first).to_contain_text("Denver")
    expect(dialog.locator("blockquote time").first).to_contain_text("11 Mar 2026")
    dialog.get_by_role("button", name="Close").click()
    expect(dialog).to_be_hidden()


def test_feelings_lead_to_their_entities(page):
    expect(page.locator("#feelings tr")).to_have_count(8)
    page.locator("#feelings tr", has_text="anger").get_by_role("link", name="Denver").click()
    expect(page.locator("dialog .feelings")).to_contain_text("Feelings: anger")


def test_the_order_can_be_switched(page, demo):
    first = (
        page.locator("article", has_text=re.compile(r"\bHappyInactive"))
        .locator("td a")
        .filter(visible=True)
        .first
    )
    top = from_csv((demo / "top_entities.csv").read_bytes(), ()).filter(emotion="HappyInactive")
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
    page.get_by_role("button", name="Show more").click()
    assert names.count() > 15
    assert set(page.locator("#explorer td.type").all_text_contents()) == {"place"}


def test_the_keyboard_is_enough(page):
    page.keyboard.type("/denv")
    page.keyboard.press("ArrowDown")
    name = page.locator(":focus").text_content()
    page.keyboard.press("Enter")
    expect(page.locator("dialog h2")).to_contain_text(name)
    page.keyboard.press("Escape")
    expect(page.locator(":focus")).to_have_text(name)
    page.locator("#map .wide a").first.focus()
    page.keyboard.press("Enter")
    expect(page.get_by_role("dialog")).to_be_visible()


@pytest.mark.parametrize("width", [320, 460, 600])
def test_it_fits_a_phone(page, width):
    page.set_viewport_size({"width": width, "height": 700})
    expect(page.locator("#timeline svg")).to_have_attribute(
        "viewBox", re.compile(r"0 0 [2-5]\d\d ")
    )
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    assert page.locator("#map svg text").filter(visible=True).first.bounding_box()["height"] >= 9
    for box in (marker.bounding_box() for marker in page.locator(".marker").all()):
        assert 0 <= box["x"] <= width - box["width"]
    page.locator("#findings a").first.click()
    profile = page.locator("#profile")
    assert profile.evaluate("profile => profile.scrollWidth <= profile.clientWidth")
    close = page.get_by_role("button", name="Close").bounding_box()
    assert close["y"] + close["height"] <= profile.bounding_box()["y"]


def test_it_prints_what_is_open_and_no_controls(page):
    page.emulate_media(media="print")
    expect(page.locator("#search")).to_be_hidden()
    expect(page.locator("#timeline svg")).to_be_visible()
    page.locator("#findings a").first.click()
    expect(page.locator("dialog blockquote").last).to_be_visible()
    expect(page.locator("main")).to_be_hidden()


def test_it_follows_the_dark_theme(page):
    page.emulate_media(color_scheme="dark")
    expect(page.locator("body")).to_have_css("background-color", "rgb(21, 24, 28)")


def test_the_findings_say_why_in_peoples_words(page):
    findings = page.locator("#findings")
    expect(findings).to_contain_text(re.compile("Anger at @NimbusAirways is mostly about .*hold"))
    expect(findings).not_to_contain_text(re.compile("Unhappy|with @MeadowCoach is mostly"))


@pytest.mark.parametrize("kind", ["entity", "group", "theme", "spike"])
def test_whatever_is_named_opens_and_is_in_the_address(page, kind):
    link, dialog = page.locator(f"#findings .{kind}-link").first, page.get_by_role("dialog")
    link.dblclick()
    assert f"#{kind}=" in page.url
    expect(dialog.locator("h2")).to_contain_text(link.text_content())
    page.reload()
    expect(dialog.locator("blockquote time").first).to_contain_text("Mar 2026")
    page.go_back()
    expect(dialog).to_be_hidden()
    assert page.url.endswith("report.html")


def test_two_things_side_by_side(page):
    page.locator("#findings a", has_text="Denver").first.click()
    page.get_by_label("Compare with").select_option(label="Rail")
    assert page.url.endswith("#entity=denver&group=Rail")
    one, other = (each.bounding_box() for each in page.locator("dialog article").all())
    assert one["y"] == other["y"]
    page.evaluate("location.hash = 'entity=<b>nobody'")
    expect(page.locator("dialog article")).to_have_text("<b>nobodyThis report has no such entity.")


def test_charts_and_tables_can_be_saved(page, demo):
    def saved(title):
        with page.expect_download() as saving:
            page.locator("#time").get_by_text(title).click()
        return saving.value.path()

    expect(page.locator("#timeline svg")).to_be_visible()
    assert saved("Save chart").read_text().startswith('<svg xmlns="http://www.w3.org/2000/svg"')
    table = pl.read_csv(saved("Save table")).drop("start")
    assert (
        table.sum_horizontal().sum() == pl.read_parquet(demo / "timeline/*.parquet")["tweets"].sum()
    )


def test_the_tables_and_images_stand_alone(demo):
    spikes = (
        pl.read_parquet(demo / "spikes/*.parquet")
        .filter(pl.coalesce("group", "key").is_null())
        .sort("start")
    )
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
    for table in ("spikes", "themes"):
        assert "examples" not in pl.read_parquet(tmp_path / table / "*.parquet").columns
