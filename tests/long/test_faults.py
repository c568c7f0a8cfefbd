"""After each fault, the final output equals that of an undisturbed run."""

import json
import shutil
import time

import polars as pl
import psutil
import pytest

from moodmap.cli import main

DAY = "2026-03-11"


@pytest.fixture(scope="module")
def posts(corpus):
    return corpus(100)


@pytest.fixture(scope="module")
def source(posts, tmp_path_factory):
    file = tmp_path_factory.mktemp("faults") / "posts.jsonl"
    posts.write_ndjson(file)
    return file


@pytest.fixture(scope="module")
def undisturbed(spark, source):
    main(["run", str(source), "--out", str(source.parent / "undisturbed")])
    return source.parent / "undisturbed"


def is_writing(out, table):
    places = ("_temporary/*/_temporary/*", "_attempts/part-*")
    return lambda: any(any(out.glob(f"_unfinished-*/{table}/{place}")) for place in places)


def executors():
    named = psutil.process_iter(["cmdline", "name"])
    marks = ("CoarseGrainedExecutorBackend", "moodmap-cluster-")
    return [
        each
        for each in named
        if marks[0] in " ".join(each.info["cmdline"] or ()) and marks[1] in each.cwd()
    ]


@pytest.mark.parametrize("victim", ["executor", "Python worker"])
def test_a_process_is_killed_while_tweets_are_annotated(
    submit, cluster, source, undisturbed, assert_same, tmp_path, victim
):
    job = submit("run", source, "--out", tmp_path / "out", on=cluster, TMPDIR=str(tmp_path))
    job.wait_for(is_writing(tmp_path / "out", "tweets"))
    for executor in executors()[: 1 if victim == "executor" else 2]:
        workers = [worker for daemon in executor.children() for worker in daemon.children()]
        for process in [executor] if victim == "executor" else workers:
            process.kill()
    job.succeed()
    assert "Lost task" in "".join(log.read_text() for log in tmp_path.glob("*.log"))
    assert_same(tmp_path / "out", undisturbed)


def test_an_executor_is_killed_in_training(submit, moodmap, cluster, corpus, tmp_path):
    corpus(3).write_parquet(source := tmp_path / "posts.parquet")
    (recipe := tmp_path / "recipe.toml").write_text("[classifiers]\nlogistic = [1]")
    arguments = (
        "train",
        source,
        "--label-column",
        "transport",
        "--recipe",
        recipe,
        "--folds",
        2,
        "--out",
    )
    job = submit(*arguments, tmp_path / "there", on=cluster)
    job.wait_for(lambda: any(each.children() for each in executors()))
    time.sleep(30)
    executors()[0].kill()
    job.succeed()
    moodmap(*arguments, tmp_path / "here")
    here, there = (
        json.loads((tmp_path / each / "metrics.json").read_text()) for each in ("here", "there")
    )
    assert here["confusion_matrix"] == there["confusion_matrix"]


@pytest.mark.parametrize("stage", ["read", "annotate", "analyse", "report"])
def test_the_driver_is_killed(submit, moodmap, source, undisturbed, assert_same, tmp_path, stage):
    out = tmp_path / "out"
    (tmp_path / "earlier.csv").write_text("text\nBack in Canada\n")
    moodmap("run", tmp_path / "earlier.csv", "--out", out)
    earlier = shutil.copytree(out, tmp_path / "earlier")
    job = submit("run", source, "--out", out)
    signs = {
        "read": lambda: any(out.glob("_unfinished-*")),
        "annotate": is_writing(out, "tweets"),
        "analyse": is_writing(out, "entity_counts"),
        "report": lambda: any(out.glob("_unfinished-*/top_entities.csv")),
    }
    job.wait_for(signs[stage])
    job.kill()
    assert_same(out, earlier, ("tweets", "entity_counts"))
    printed = submit("run", source, "--out", out).succeed()
    assert ("Annotating" in printed) == (stage in ("read", "annotate"))
    assert_same(out, undisturbed)
    assert not list(out.glob("_*"))


def test_the_driver_is_killed_in_a_long_spark_nlp_stage(
    submit, moodmap, posts, assert_same, tmp_path
):
    # One core's part is 2,000 texts, so these make two.
    posts.head(2100).with_columns(text=pl.format("Rome {}", "id")).write_csv(tmp_path / "few.csv")
    arguments = ("run", tmp_path / "few.csv", "--ner", "spark-nlp", "--out")
    one_core = (
        "--master",
        "local[1]",
        "--driver-memory",
        "3g",
        "--conf",
        "spark.sql.shuffle.partitions=2",
    )
    job = submit(*arguments, tmp_path / "out", on=one_core)
    job.wait_for(lambda: any(tmp_path.glob("out/_unfinished-*/progress/found/*/_finished")))
    job.kill()
    assert "1 of 2 parts are tagged already" in submit(*arguments, tmp_path / "out").succeed()
    moodmap(*arguments, tmp_path / "undisturbed")
    assert_same(tmp_path / "out", tmp_path / "undisturbed", ("tweets", "entity_counts"))


def test_mongod_is_killed_in_a_read_and_in_a_write(
    submit, mongo_server, database, posts, undisturbed, assert_same, tmp_path
):
    address, twitter = database
    twitter.tweets.insert_many(posts.to_dicts())
    twitter.client.admin.command("fsync")
    arguments = (
        "run",
        f"{address}.tweets",
        "--to-mongo",
        f"{address}.results",
        "--out",
        tmp_path / "out",
    )
    job = submit(*arguments, TMPDIR=str(tmp_path))

    def is_read():
        cursors = twitter.client.admin.aggregate([{"$currentOp": {"idleCursors": True}}])
        commands = (each.get("cursor", {}).get("originatingCommand", {}) for each in cursors)
        return any(command.get("aggregate") == "tweets" for command in commands)

    def lost_tasks():
        return "".join(log.read_text() for log in tmp_path.glob("*.log")).count("Lost task")

    for sign in (is_read, lambda: twitter.results.estimated_document_count() > 20_000):
        job.wait_for(sign)
        before = lost_tasks()
        mongo_server.kill()
        time.sleep(2)
        mongo_server.start()
        job.wait_for(lambda before=before: lost_tasks() > before)
    job.succeed()
    assert_same(tmp_path / "out", undisturbed)
    tweets = pl.read_parquet(undisturbed / "tweets/*.parquet").select("id", "emotion").sort("id")
    assert (
        pl.DataFrame(list(twitter.results.find({}, {"_id": 0, "id": 1, "emotion": 1})))
        .sort("id")
        .equals(tweets)
    )


def test_the_disk_is_full(submit, source, undisturbed, assert_same, tmp_path):
    disk, earlier = tmp_path / "disk", tmp_path / "earlier.csv"
    disk.mkdir()
    earlier.write_text("text\nBack in Canada\n")
    # A small disk of our own, in a private mount namespace. "$@" is the job.
    script = f"""
        mount -t tmpfs -o size=3m tmpfs {disk} && moodmap run {earlier} --out {disk}/out || exit 1
        cp -r {disk}/out {tmp_path}/before
        "$@" && exit 1
        cp -r {disk}/out {tmp_path}/after
        mount -t tmpfs -o remount,size=200m tmpfs {disk} && "$@" && cp -r {disk}/out {tmp_path}/final
    """
    private = ("unshare", "--map-root-user", "--mount", "sh", "-c", script, "sh")
    printed = submit("run", source, "--out", disk / "out", before=private).succeed()
    assert "No space left on device" in printed
    assert "Traceback" not in printed
    assert_same(tmp_path / "before", tmp_path / "after", ("tweets", "entity_counts"))
    assert_same(tmp_path / "final", undisturbed)


def test_one_day_is_triggered_twice_at_once(submit, moodmap, source, assert_same, tmp_path):
    jobs = [submit("run", source, "--date", DAY, "--out", tmp_path / "out") for _ in range(2)]
    printed = "".join(job.succeed() for job in jobs)
    assert (printed.count("Waiting for it"), printed.count("Annotating:")) == (1, 1)
    moodmap("run", source, "--date", DAY, "--out", tmp_path / "once")
    assert_same(*(tmp_path / name / f"date={DAY}" for name in ("out", "once")))


def test_a_month_of_days_equals_one_run(moodmap, corpus, assert_same, tmp_path):
    posts = corpus(10).with_columns(pl.col("created_at").str.to_datetime(time_zone="UTC"))
    posts.write_parquet(tmp_path / "posts.parquet")
    for day in range(1, 31):
        moodmap(
            "run",
            tmp_path / "posts.parquet",
            "--date",
            f"2026-03-{day:02}",
            "--out",
            tmp_path / "days",
        )
    moodmap("report", tmp_path / "days")
    moodmap("run", tmp_path / "posts.parquet", "--out", tmp_path / "whole")
    assert_same(
        tmp_path / "days/report",
        tmp_path / "whole",
        ("entity_counts", "timeline", "spikes", "words"),
    )
    assert json.loads((tmp_path / "days/report/run.json").read_text())["notes"] == []
