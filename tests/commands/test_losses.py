"""A run costs the user no file and no tweet."""

import json
import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import duckdb
import pandas as pd
import polars as pl
import pytest

from moodmap.cli import main

POSTS = """id,text,created_at,shop
1,Back in Canada #happy,2024-03-05T10:00:00Z,north
1,Back in Canada #happy,2024-03-05T10:00:00Z,north
2,Stuck in Chicago #furious,2024-03-05T11:00:00Z,south
3,Tea in Lisbon #calm,2024-03-05T12:00:00Z,north
4,Rain in Lisbon #sad,2024-03-06T12:00:00Z,south
"""
LATE = "id,text,created_at\n9,Late in Rome #happy,2024-03-05T23:00:00Z\n"
MINE = (
    "clouds/my-edit.png",
    "groups/plan.txt",
    "symbols.csv",
    "tweets/_raw.csv",
    "tweets/new.csv",
    "tweets/part-00000 copy.parquet",
)


@pytest.fixture(scope="module")
def finished(spark, tmp_path_factory):
    folder = tmp_path_factory.mktemp("losses")
    (folder / "a.csv").write_text(POSTS)
    (folder / "b.csv").write_text(LATE)
    main(["run", str(folder / "a.csv"), "--group-by", "shop", "--out", str(folder / "out")])
    return folder


@pytest.fixture
def out(finished, tmp_path, monkeypatch):
    """A finished run on `a.csv`, in the working folder."""
    monkeypatch.chdir(shutil.copytree(finished, tmp_path / "work"))
    return Path("out")


def ids(folder):
    parts = (folder / "tweets").glob("part-*.zstd.parquet")
    return sorted(id for part in parts for id in pl.read_parquet(part)["id"])


def contents(folder):
    return {file: file.read_bytes() for file in folder.rglob("*") if file.is_file()}


def fail(*_, **__):
    raise RuntimeError("stopped")


@pytest.mark.parametrize("has_inventory", [True, False])
def test_files_that_the_user_added_stay(moodmap, out, has_inventory):
    for name in MINE:
        (out / name).write_text("mine")
    if not has_inventory:
        (out / ".written.json").unlink(missing_ok=True)
    assert "kept 4" in moodmap("report", out, "--no-examples")
    moodmap("run", "b.csv", "--out", out)
    assert [(out / name).read_text() for name in MINE] == ["mine"] * len(MINE)
    assert ids(out) == ["9"]
    assert [file.name for file in (out / "groups").iterdir()] == ["plan.txt"]
    assert not (out / "group_entities").exists()
    assert not list(out.glob("clouds/Unhappy*"))


def test_a_result_does_not_take_the_place_of_a_file_of_the_user(moodmap, out):
    (out / "symbols.csv").write_text("mine")
    with pytest.raises(SystemExit, match=r"symbols\.csv is not from moodmap"):
        moodmap("run", "b.csv", "--model", "emoji", "--out", out)
    assert ((out / "symbols.csv").read_text(), ids(out)) == ("mine", ["1", "2", "3", "4"])


def test_an_input_inside_the_output_survives(moodmap, out):
    source = shutil.copy("b.csv", out / "tweets/new.csv")
    moodmap("ingest", source, "--out", out)
    assert (Path(source).read_text(), ids(out)) == (LATE, ["9"])


@pytest.mark.parametrize(
    "arguments",
    [
        ("out", "--until", "2024-03-06"),
        ("out/tweets", "--sample", "0.5"),
        ("./out/../out", "--time-column", "none"),
        ("out/examples",),
        ("out/top_entities.csv", "--text-column", "name"),
    ],
)
def test_a_run_in_place_that_would_lose_something_is_refused(moodmap, out, arguments):
    before = contents(out)
    with pytest.raises(SystemExit, match="Choose another --out"):
        moodmap("run", *arguments, "--out", out)
    assert contents(out) == before


def test_a_run_in_place_keeps_every_row_and_column(moodmap, out):
    moodmap("classify", out, "--model", "emoji", "--out", out)
    tweets = pl.read_parquet(out / "tweets").sort("id")
    assert tweets["shop"].to_list() == ["north", "south", "north", "south"]
    assert (set(tweets["emotion"]), "entities" in tweets.columns) == ({"Neutral"}, False)
    assert pl.read_parquet(out / "rejected")["reason"].to_list() == ["duplicate"]
    assert "Read 5 rows and kept 4" in moodmap("run", out, "--out", out)
    assert pl.read_parquet(out / "tweets").sort("id")["emotion"][0] == "HappyActive"


def test_a_day_loses_tweets_only_if_it_is_to_be_replaced(moodmap, out):
    day, options = Path("days/date=2024-03-05"), ("--date", "2024-03-05", "--out", "days")
    moodmap("run", "a.csv", *options)
    with pytest.raises(SystemExit, match=r"has 3 tweets, but .* none of them.*--replace"):
        moodmap("run", "b.csv", *options)
    Path("c.csv").write_text(POSTS.replace("Tea", "Coffee"))
    with pytest.raises(SystemExit, match="only 2 of them"):
        moodmap("run", "c.csv", *options)
    assert ids(day) == ["1", "2", "3"]
    moodmap("run", "[ab].csv", *options)
    assert ids(day) == ["1", "2", "3", "9"]
    moodmap("run", "b.csv", *options, "--replace")
    assert ids(day) == ["9"]


def test_a_dead_run_keeps_its_finished_parts_through_a_report(moodmap, out, monkeypatch):
    with monkeypatch.context() as patch, pytest.raises(RuntimeError):
        patch.setattr("moodmap.report.page.render_report", fail)
        moodmap("run", "b.csv", "--out", out)
    moodmap("report", out, "--no-examples")
    monkeypatch.setattr("moodmap.sources.reader.ingest", fail)
    moodmap("run", "b.csv", "--out", out)
    assert (ids(out), list(out.glob("_*"))) == (["9"], [])


def test_results_never_go_into_the_input_collection(moodmap, database, tmp_path):
    address, twitter = database
    for name in ("tweets", "all_entity_counts"):
        twitter[name].insert_one({"text": "Back in Canada"})
    twitter.command("create", "recent", viewOn="tweets", pipeline=[])
    respelt = address.replace("127.0.0.1", "localhost")
    for source, target in [
        ("tweets", f"{respelt}.tweets"),
        ("tweets", f"{address}.%74weets?appName=other"),
        ("recent", f"{address}.tweets"),
        ("all_entity_counts", f"{address}.all"),
    ]:
        with pytest.raises(SystemExit, match="input's own collection"):
            moodmap("run", f"{address}.{source}", "--to-mongo", target, "--out", tmp_path / "out")
    assert twitter.tweets.count_documents({}) == 1


@pytest.mark.parametrize("command", ["report out", "entities out", "ingest out --out other"])
def test_a_folder_that_lacks_a_part_is_not_read(moodmap, out, command):
    max(out.glob("tweets/part-*"), key=lambda part: len(pl.read_parquet(part))).unlink()
    with pytest.raises(SystemExit, match="its run wrote 4: a file is missing"):
        moodmap(*command.split())


def test_tweets_may_be_a_link_to_another_place(moodmap, out):
    elsewhere = Path(shutil.move(out / "tweets", "elsewhere")).resolve()
    (elsewhere / "notes.txt").write_text("mine")
    (out / "tweets").symlink_to(elsewhere)
    moodmap("run", "b.csv", "--out", out)
    assert ((out / "tweets").is_symlink(), ids(out)) == (True, ["9"])
    assert (elsewhere / "notes.txt").read_text() == "mine"
    elsewhere.rename("gone")
    with pytest.raises(SystemExit, match="Mend the link"):
        moodmap("ingest", "a.csv", "--out", out)


def test_a_link_into_another_run_is_not_written_through(moodmap, out):
    other = shutil.copytree(out, Path("other"))
    shutil.rmtree(other / "tweets")
    (other / "tweets").symlink_to((out / "tweets").resolve())
    with pytest.raises(SystemExit, match="links into"):
        moodmap("ingest", "b.csv", "--out", other)
    assert ids(out) == ["1", "2", "3", "4"]


@pytest.mark.parametrize("is_uri", [False, True])
def test_every_table_opens_by_the_name_of_its_folder(moodmap, out, is_uri):
    if is_uri:
        moodmap("run", "a.csv", "--group-by", "shop", "--out", out.resolve().as_uri())
    tables = [folder for folder in out.iterdir() if any(folder.glob("*.parquet"))]
    assert len(tables) == 16
    for table in tables:
        rows = len(pl.read_parquet(table / "*.parquet"))
        [(by_duckdb,)] = duckdb.sql(f"select count(*) from read_parquet('{table}')").fetchall()
        assert (len(pl.read_parquet(table)), len(pd.read_parquet(table)), by_duckdb) == (rows,) * 3


def test_ctrl_c_gives_one_line_and_leaves_the_folder_whole(out):
    before = json.loads((out / "run.json").read_text())
    command = [sys.executable, "-m", "moodmap", "run", "b.csv", "--out", out]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, process_group=0) as job:
        assert any(line.startswith("Annotating") for line in job.stderr)
        os.killpg(job.pid, signal.SIGINT)
        [line] = job.stderr.read().splitlines()
    assert (job.returncode, "Stopped" in line) == (130, True)
    assert json.loads((out / "run.json").read_text()) == before
