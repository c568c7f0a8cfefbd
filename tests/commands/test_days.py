import json
import shutil

import polars as pl
import pytest
from polars.testing import assert_frame_equal

from moodmap.cli import main
from moodmap.resources import DATA

DAYS = ["2026-03-10", "2026-03-11", "2026-03-12"]
ZONE = ("--timezone", "America/New_York")


def run_of(folder):
    return json.loads((folder / "run.json").read_text())


@pytest.fixture(scope="module")
def stored(spark, tmp_path_factory):
    """The demo's posts, whose texts and authors recur from day to day, and three days of them."""
    folder = tmp_path_factory.mktemp("days")
    posts = pl.read_csv(DATA / "demo-model-written.csv").with_columns(author=pl.col("id") % 40)
    # Each day's run finds the first two rows, and only its own the others.
    dropped = ["a,broken,row,with,too,many,cells", "undated,,Air,,1"]
    dropped += [f"long {day},{day}T18:00:00Z,Air,{'a' * 200_001},1" for day in DAYS]
    (folder / "posts.csv").write_text(posts.write_csv() + "\n".join(dropped) + "\n")
    for day in DAYS:
        main(
            ["run", str(folder / "posts.csv"), "--date", day, *ZONE, "--out", str(folder / "days")]
        )
    return folder


@pytest.fixture
def folder(stored, tmp_path):
    return shutil.copytree(stored, tmp_path / "copy")


@pytest.mark.usefixtures("as_for_many_tweets")
def test_merged_days_equal_one_run_over_them(moodmap, folder):
    whole = ("--since", DAYS[0], "--until", "2026-03-13", *ZONE)
    moodmap("run", folder / "posts.csv", *whole, "--out", folder / "whole")
    (folder / "posts.csv").unlink()
    moodmap("report", folder / "days")
    merged = folder / "days/report"
    for table in ("entity_counts", "timeline", "words", "examples"):
        one, other = (
            pl.read_parquet(each / table / "*.parquet") for each in (merged, folder / "whole")
        )
        assert len(one)
        assert_frame_equal(one, other, check_row_order=False)
    assert run_of(merged)["rows"]["dropped"] == {"empty": 1, "malformed": 1, "too_long": 3}
    assert run_of(merged)["rows"] == run_of(folder / "whole")["rows"]


def test_a_day_takes_in_late_tweets_and_is_not_emptied(moodmap, folder):
    command = ("run", folder / "posts.csv", "--date", DAYS[0], *ZONE, "--out", folder / "days")
    day = folder / f"days/date={DAYS[0]}"
    before = run_of(day)["rows"]["kept"]
    with (folder / "posts.csv").open("a") as posts:
        posts.write(
            "late,2026-03-11T03:59:00Z,Air,late to Lisbon,1\nnext,2026-03-11T04:00:00Z,Air,too late,1\n"
        )
    moodmap(*command)
    assert run_of(day)["rows"]["kept"] == before + 1
    (folder / "posts.csv").write_text("text,date\nonly this,2020-01-01\n")
    with pytest.raises(SystemExit, match="now has none"):
        moodmap(*command)
    assert run_of(day)["rows"]["kept"] == before + 1


def test_an_empty_day_is_no_failure_and_a_missing_one_is_named(moodmap, folder):
    moodmap("run", folder / "posts.csv", "--date", "2026-04-02", *ZONE, "--out", folder / "days")
    assert run_of(folder / "days/date=2026-04-02")["rows"]["kept"] == 0
    assert "not been run: 20, the first of them 2026-03-13" in moodmap(
        "report", folder / "days", "--last", 22
    )
    assert pl.read_csv(folder / "days/report/days.csv")["day"].to_list() == [DAYS[2], "2026-04-02"]


def test_days_of_different_models_are_never_merged_in_silence(moodmap, folder):
    model = shutil.copytree(DATA / "default-model", folder / "model")
    description = json.loads((model / "model.json").read_text())
    (model / "model.json").write_text(json.dumps(description | {"temperature": 2}))
    moodmap(
        "run",
        folder / "posts.csv",
        "--date",
        DAYS[2],
        *ZONE,
        "--model-if-any",
        model,
        "--out",
        folder / "days",
    )
    with pytest.raises(SystemExit, match=f"{DAYS[1]} and {DAYS[2]} differ in their emotion model"):
        moodmap("report", folder / "days")
    moodmap("report", folder / "days", "--latest-model")
    assert f"Days up to {DAYS[1]} are left out" in (folder / "days/report/report.html").read_text()


def test_days_and_whole_runs_do_not_share_a_folder(moodmap, folder):
    with pytest.raises(SystemExit, match="not tweets from moodmap"):
        moodmap("run", folder / "posts.csv", "--out", folder / "days")
    with pytest.raises(SystemExit, match="no days from moodmap"):
        moodmap("run", folder / "posts.csv", "--date", DAYS[0], "--out", folder)


@pytest.mark.parametrize(("is_better", "verdict"), [(True, "Promoted"), (False, "Not promoted")])
def test_a_model_is_promoted_only_if_it_is_no_worse(moodmap, posts, tmp_path, is_better, verdict):
    good, bad = (
        shutil.copytree(DATA / "default-model", tmp_path / name) for name in ("good", "bad")
    )
    description = json.loads((bad / "model.json").read_text())
    (bad / "model.json").write_text(
        json.dumps(description | {"labels": description["labels"][::-1]})
    )
    posts.select(text="plain", label="feeling").write_csv(tmp_path / "labelled.csv")
    new, in_use = (good, bad) if is_better else (bad, good)
    assert verdict in moodmap(
        "promote", new, tmp_path / "labelled.csv", "--label-column", "label", "--to", in_use
    )
    assert json.loads((in_use / "model.json").read_text())["labels"] == description["labels"]
