"""Folders that released versions wrote still open, whole. The archives are never made anew."""

import json
import shutil
from pathlib import Path

import polars as pl
import pytest

from moodmap import explain, load_model, save_model
from moodmap.entities.tagger_folders import load_tagger


@pytest.fixture
def stored(tmp_path):
    for archive in (Path(__file__).parent / "stored").glob("*.zip"):
        shutil.unpack_archive(archive, tmp_path)
    return tmp_path


# The bundled model and tagger of versions 0.1 and 0.2.
BUNDLED_THEN = Path(__file__).parent / "stored/released-0.2"
AS_RELEASED = ("--model", BUNDLED_THEN / "model", "--ner-model", BUNDLED_THEN / "tagger")


@pytest.mark.parametrize(
    ("name", "id", "emotion", "confidence"),
    [
        ("model-1", "8432b335ef4c1df2", "cross", 0.80942),
        ("model-1-neighbours", "1c1a05b546942a70", "cross", 1),
        ("model-2", "6f67b5cbd94175c2", "cross", 0.55973),
    ],
)
def test_a_model_keeps_its_id_and_answers(stored, name, id, emotion, confidence):
    save_model(load_model(stored / name), stored / "again")
    for model in (load_model(stored / name), load_model(stored / "again")):
        verdict = explain("shouting and dancing, not fighting", model)
        assert (model.id, verdict.emotion) == (id, emotion)
        assert verdict.confidence == pytest.approx(confidence, abs=1e-4)
        assert json.loads(model.reports["metrics.json"])["rows"]["kept"] == 72


def test_a_tagger_of_format_1(stored, tag):
    tagger = load_tagger(str(stored / "tagger-1"))
    assert tag("Back in Canada", tagger=tagger) == [[("Canada", "LOC", "canada")]]


def test_an_output_folder_of_format_1(moodmap, stored):
    old = stored / "output-1"
    moodmap("report", old, "--out", stored / "again")
    moodmap("run", stored / "posts.csv", *AS_RELEASED, "--out", stored / "anew")
    for folder in ("again", "anew"):
        top, then = (pl.read_csv(each / "top_entities.csv") for each in (stored / folder, old))
        assert top.select(then.columns).equals(then)
    # Days are added up only if these agree.
    ids = (json.loads((each / "run.json").read_text())["models"] for each in (old, stored / "anew"))
    assert len({(models["emotion"]["id"], models["entities"]["id"]) for models in ids}) == 1


def test_a_day_of_format_1_adds_up_with_a_new_one(moodmap, stored):
    source, days = stored / "days-posts.csv", stored / "days-1"
    moodmap("run", source, "--date", "2026-03-11", "--out", days)
    with pytest.raises(SystemExit, match="differ in their emotion model"):
        moodmap("report", days)
    moodmap("run", source, "--date", "2026-03-11", *AS_RELEASED, "--out", days)
    moodmap("report", days)
    moodmap("run", source, *AS_RELEASED, "--out", stored / "whole")
    merged, whole = (
        pl.read_csv(each / "top_entities.csv") for each in (days / "report", stored / "whole")
    )
    assert merged.equals(whole)
    assert (merged["texts"] < merged["tweets"]).any()  # some texts are on both days


def test_a_rerun_leaves_nothing_of_an_old_folder_but_the_files_of_the_user(moodmap, stored):
    old = stored / "output-1"
    (old / "symbols.csv").write_text("mine")
    moodmap("ingest", stored / "posts.csv", "--out", old)
    assert sorted(entry.name for entry in old.glob("[!.]*")) == [
        "rejected",
        "run.json",
        "symbols.csv",
        "tweets",
    ]
    assert len(pl.read_parquet(old / "tweets")) == 40


def test_a_swap_that_an_old_version_began_is_finished(moodmap, stored):
    out = stored / "days-1/date=2026-03-10"
    staging = shutil.copytree(stored / "output-1", out / "_unfinished-0b17766adc8d5fce")
    (staging / "swap.json").write_text("[]")
    (out / "run.json").unlink()
    assert "kept 40" in moodmap("report", out)
    assert len(pl.read_parquet(out / "tweets/*.parquet")) == 40
