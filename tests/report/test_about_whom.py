"""Sides and merged names, from a file of posts to the tables, the terminal and the page."""

import polars as pl
import pytest
from playwright.sync_api import expect

from moodmap.cli import main

_PATTERNS = [
    "I love Helen Okafor, but I really hate that awful @gloomrail, day {}",
    "I think Dr Okafor is wonderful and kind, week {}",
    "Thank you Okafor for the great work, part {}",
]


@pytest.fixture(scope="module")
def posts_file(tmp_path_factory):
    texts = [pattern.format(n) for n in range(20) for pattern in _PATTERNS]
    times = [f"2024-03-{1 + n % 9:02}T10:00:00Z" for n in range(len(texts))]
    path = tmp_path_factory.mktemp("about") / "posts.csv"
    pl.DataFrame({"text": texts, "created_at": times}).write_csv(path)
    return path


@pytest.fixture(scope="module")
def out(spark, posts_file):
    main(["run", str(posts_file), "--out", str(out := posts_file.parent / "out")])
    return out


def sizes(folder):
    return dict(
        pl.read_parquet(folder / "entity_counts").group_by("name").agg(pl.sum("tweets")).rows()
    )


def test_every_table_follows_the_entity(out):
    table = pl.read_csv(out / "for_and_against.csv")
    assert table.select("name", "tweets", "for", "against").rows() == [
        ("Helen Okafor", 60, 60, 0),
        ("'@gloomrail", 20, 0, 20),
    ]
    for name in ("entity_counts", "entity_timeline", "examples"):
        rows = pl.read_parquet(out / name).select("key", pl.col("emotion").str.head(3))
        assert set(rows.rows()) == {("helenokafor", "Hap"), ("gloomrail", "Unh")}
    feelings = pl.read_csv(out / "feelings.csv").filter(key="helenokafor")["feeling"]
    assert set(feelings) <= {"joy", "love", "gratitude", "calm"}


def test_the_terminal_says_who_is_praised_and_who_is_blamed(moodmap, out):
    printed = moodmap("report", out)
    assert "Helen Okafor is most clearly praised" in printed
    assert "@gloomrail is most clearly blamed" in printed
    assert "+100" in printed


def test_the_panel_shows_sides_and_merged_names(visit, out):
    page = visit(out)
    page.locator("#for_and_against a").first.click()
    expect(page.locator("dialog .merged")).to_contain_text("Also written Okafor")
    expect(page.locator("dialog .sides")).to_contain_text("For: 100%. Against: 0%. Net: +100")


def test_merges_can_be_turned_off_given_back_and_corrected(moodmap, out, tmp_path):
    moodmap("report", out, "--no-merge", "--out", tmp_path / "a")
    assert sizes(tmp_path / "a")["Helen Okafor"] == 20
    assert not (tmp_path / "a/merged_names.csv").exists()

    options = ("--no-merge", "--aliases", out / "merged_names.csv")
    moodmap("report", out, *options, "--out", tmp_path / "a")
    assert sizes(tmp_path / "a") == sizes(out)

    (tmp_path / "fixes.csv").write_text("name,alias\nOkafor,\nGloom Railways,'@gloomrail\n")
    moodmap("report", out, "--aliases", tmp_path / "fixes.csv", "--out", tmp_path / "a")
    assert sizes(tmp_path / "a") == {"Helen Okafor": 20, "Okafor": 40, "Gloom Railways": 20}
    assert pl.read_parquet(tmp_path / "a/tweets").equals(pl.read_parquet(out / "tweets"))


def test_a_listed_entity_keeps_the_name_of_the_file_in_later_reports(moodmap, posts_file, tmp_path):
    (tmp_path / "aliases.csv").write_text("Dr H. N. Okafor,Helen Okafor,Okafor\n")
    moodmap("classify", posts_file, "--out", tmp_path / "a")
    moodmap("entities", tmp_path / "a", "--aliases", tmp_path / "aliases.csv")
    (tmp_path / "aliases.csv").unlink()
    moodmap("report", tmp_path / "a")
    assert sizes(tmp_path / "a") == {"Dr H. N. Okafor": 60, "@gloomrail": 20}
    assert pl.read_csv(tmp_path / "a/for_and_against.csv")["net"].to_list() == [1, -1]
