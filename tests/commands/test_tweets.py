import json
import os
import subprocess
import sys
from pathlib import Path

import polars as pl
import pytest

from moodmap import register_functions
from moodmap.errors import SetupError
from moodmap.spark import java

ROOT = Path(__file__).parents[2]
POSTS = """id,text,shop
1,Back in Canada #happy,north
1,Back in Canada #happy,north
2,Stuck in Canada and Chicago #furious,south
3,今日は雨です,north
"""
TOP = [
    ("HappyActive", "canada", "Canada", "LOC", 1),
    ("UnhappyActive", "canada", "Canada", "LOC", 1),
    ("UnhappyActive", "chicago", "Chicago", "LOC", 1),
]


@pytest.fixture
def source(tmp_path):
    (tmp_path / "posts.csv").write_text(POSTS)
    return tmp_path / "posts.csv"


def run_of(folder):
    return json.loads((folder / "run.json").read_text())


def top_of(folder):
    return [row[:5] for row in pl.read_csv(folder / "top_entities.csv").rows()]


def launch(program, *arguments, **environment):
    """Run a program of the test's environment in a process of its own."""
    programs = Path(sys.executable).parent
    settings = os.environ | {"PATH": f"{programs}{os.pathsep}{os.environ['PATH']}"} | environment
    # These jobs are too short to repay the optimising compiler.
    settings["SPARK_SUBMIT_OPTS"] = "-XX:TieredStopAtLevel=1"
    command = [programs / program, *arguments]
    return subprocess.run(command, env=settings, capture_output=True, text=True, check=False)


def test_the_main_job_by_spark_submit(source, tmp_path):
    out = tmp_path / "out"
    job = launch(
        "spark-submit",
        ROOT / "jobs/run.py",
        source,
        "--ner",
        "spark-nlp",
        "--keep",
        "shop",
        "--out",
        out,
    )
    assert job.returncode == 0, job.stdout + job.stderr
    assert "Canada (1), Chicago (1)" in job.stdout
    assert " INFO " not in job.stdout + job.stderr
    entries = ["clouds", "entity_counts", "examples", "feelings.csv", "for_and_against.csv"]
    entries += [
        "merged_names.csv",
        "rejected",
        "report.html",
        "run.json",
        "top_entities.csv",
        "tweets",
        "words",
    ]
    entries += ["entity_themes", "theme_counts", "themes", "themes.csv", "tweet_themes"]
    assert {entry.name for entry in out.glob("[!.]*")} == set(entries)
    assert top_of(out) == TOP
    assert run_of(out)["rows"] == {"read": 4, "kept": 3, "dropped": {"duplicate": 1}}
    assert run_of(out)["other_language"] == 1
    assert pl.read_parquet(out / "tweets/*.parquet").drop("wording").sort("id").row(
        0, named=True
    ) == {
        "id": "1",
        "text": "Back in Canada #happy",
        "created_at": None,
        "lang": None,
        "author": None,
        "is_retweet": False,
        "shop": "north",
        "language": "en",
        "emotion": "HappyActive",
        "quadrant": "HappyActive",
        "confidence": 1,
        "feeling": "joy",
        "basis": "hashtag",
        "entities": [
            {"text": "Canada", "type": "LOC", "key": "canada", "start": 8, "end": 14}
            | {"towards": "positive", "emotion": "HappyActive", "listed_as": None}
        ],
    }


@pytest.mark.long
def test_training_by_spark_submit(posts, tmp_path):
    posts.select("text").write_parquet(tmp_path / "posts.parquet")
    (tmp_path / "recipe.toml").write_text("[classifiers]\nnaive_bayes = [1]")
    options = ["--recipe", tmp_path / "recipe.toml", "--out", tmp_path / "model"]
    job = launch("spark-submit", ROOT / "jobs/train.py", tmp_path / "posts.parquet", *options)
    assert job.returncode == 0, job.stdout + job.stderr
    assert json.loads((tmp_path / "model/metrics.json").read_text())["macro_f1"] > 0.95


def test_the_stages_one_at_a_time(moodmap, source, tmp_path):
    first, second = tmp_path / "first [1]", tmp_path / "second"
    moodmap("ingest", source, "--out", first)
    with pytest.raises(SystemExit, match="moodmap classify"):
        moodmap("entities", first)
    moodmap("classify", first / "tweets", "--out", first)
    with pytest.raises(SystemExit, match="moodmap entities"):
        moodmap("report", first)
    moodmap("entities", first)
    moodmap("report", first, "--out", second)
    assert top_of(second) == TOP
    assert len(pl.read_parquet(second / "tweets/*.parquet")) == 3
    assert not (first / "report.html").exists()


def test_the_default_run_needs_no_jar_no_torch_and_no_download(source, tmp_path):
    check = (
        "import sys; from moodmap.cli import main; from pyspark import SparkContext as C; main()"
    )
    check += "; print({'torch', 'sparknlp', 'onnxruntime'} & set(sys.modules))"
    check += "; print(C._active_spark_context._jsc.sc().listJars().size())"
    cache = tmp_path / "cache"
    job = launch(
        "python", "-c", check, "run", source, "--out", tmp_path / "out", XDG_CACHE_HOME=str(cache)
    )
    assert job.stdout.endswith("set()\n0\n"), job.stdout + job.stderr
    assert not (cache / "moodmap").exists()
    assert top_of(tmp_path / "out") == TOP


def test_aliases_and_names_to_ignore(moodmap, source, tmp_path):
    source.write_text(
        "text\nGo @narendramodi #happy\nI met Modi in Chicago #happy\nModi is back #happy"
    )
    files = ["--aliases", ROOT / "conf/aliases.csv", "--ignore", tmp_path / "ignore.txt"]
    (tmp_path / "ignore.txt").write_text("#chicago\n")
    moodmap("run", source, *files, "--out", tmp_path / "out")
    assert top_of(tmp_path / "out") == [("HappyActive", "narendramodi", "Narendra Modi", "PER", 3)]


def test_a_hugging_face_name_needs_its_engine(moodmap, source, tmp_path):
    with pytest.raises(SystemExit, match="--ner spark-nlp"):
        moodmap("run", source, "--ner-model", "dslim/bert-base-NER", "--out", tmp_path / "out")


def test_a_failed_run_leaves_the_last_output_whole(moodmap, source, tmp_path):
    out = tmp_path / "out"
    moodmap("ingest", source, "--out", out)
    (out / "notes.txt").write_text("mine")
    before = sorted(out.rglob("*"))
    source.write_text("id,text\n1,\n")
    with pytest.raises(SystemExit, match="dropped as empty"):
        moodmap("ingest", source, "--out", out)
    assert sorted(out.rglob("*")) == before
    source.write_text("id,text\n1,new\n")
    moodmap("ingest", source, "--out", out)
    assert pl.read_parquet(out / "tweets/*.parquet")["text"].to_list() == ["new"]
    assert (out / "notes.txt").read_text() == "mine"


def test_a_folder_that_is_not_ours_is_never_written(moodmap, source, tmp_path):
    with pytest.raises(SystemExit, match="new or empty folder"):
        moodmap("ingest", source, "--out", tmp_path)
    assert list(tmp_path.iterdir()) == [source]


def test_a_missing_model_fails_before_any_data_is_read(moodmap, tmp_path):
    with pytest.raises(SystemExit, match="no-model does not exist"):
        moodmap(
            "run",
            tmp_path / "no-input",
            "--model",
            tmp_path / "no-model",
            "--out",
            tmp_path / "out",
        )
    assert not (tmp_path / "out").exists()


def test_mostly_foreign_input_says_which_model_to_use(moodmap, source, tmp_path):
    source.write_text("text,lang\nhola,es\nadios,es\nhello,en\n")
    assert "--language" in moodmap("classify", source, "--out", tmp_path / "out")


def test_flags_beat_the_environment_which_beats_the_file(moodmap, source, tmp_path, monkeypatch):
    settings = tmp_path / "settings.toml"
    settings.write_text(f'text_column = "from-file"\nrecipe = "hserm"\nout = "{tmp_path / "out"}"')
    with pytest.raises(SystemExit, match="'from-file'"):
        moodmap("ingest", source, "--config", settings)
    monkeypatch.setenv("MOODMAP_TEXT_COLUMN", "from-environment")
    with pytest.raises(SystemExit, match="'from-environment'"):
        moodmap("ingest", source, "--config", settings)
    with pytest.raises(SystemExit, match="'from-flag'"):
        moodmap("ingest", source, "--config", settings, "--text-column", "from-flag")
    settings.write_text('text_colum = "a"')
    with pytest.raises(SystemExit, match="'text-colum', which is no option"):
        moodmap("ingest", source, "--config", settings)


def test_the_example_settings_are_accepted(moodmap):
    assert "Happy" in moodmap("explain", "#happy", "--config", ROOT / "conf/moodmap.toml")


@pytest.mark.parametrize(
    ("version", "message"), [(None, "was not found"), ("25.0.1", "is Java 25")]
)
def test_a_missing_or_wrong_java_is_passed_over_or_named(tmp_path, monkeypatch, version, message):
    if version:
        program = tmp_path / "bin/java"
        program.parent.mkdir()
        program.write_text(f"#!/bin/sh\necho 'openjdk version \"{version}\"' >&2")
        program.chmod(0o755)
    usable = java.find_java()
    monkeypatch.setenv("JAVA_HOME", str(tmp_path))
    monkeypatch.setattr(java, "_INSTALLS", ())
    monkeypatch.setattr(java, "_OWN", usable)
    assert java.find_java() == usable
    monkeypatch.setattr(java, "_OWN", tmp_path / "none")
    with pytest.raises(SetupError, match=f"{message}.*Install Java 17"):
        java.find_java()


def test_the_text_functions_in_spark_sql(spark):
    register_functions(spark)
    query = """
        select tweet_tokens(text), tweet_emoji(text), tweet_emoji_classes(text), tweet_ngrams(text, 2)
        from values ('Hi @you 👍🏽'), (null) as tweets(text)
    """
    assert list(map(tuple, spark.sql(query).collect())) == [
        (["hi", "USERID", "👍"], ["👍🏽"], ["approval"], ["<s> hi", "hi USERID", "USERID 👍"]),
        ([], [], [], []),
    ]


def test_the_python_example_in_the_docs(spark, source, capsys):
    example = (ROOT / "docs/running.md").read_text().split("```python")[1].split("```")[0]
    exec(example.replace("tweets.csv", str(source)), {})
    printed = capsys.readouterr().out
    assert "Chicago" in printed
    assert printed.splitlines()[-1].startswith("Unhappy")
