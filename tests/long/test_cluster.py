"""Every job by spark-submit on a standalone cluster, beside local mode."""

import json
import shutil
import socket
import subprocess
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import polars as pl
import psutil
import pyarrow.fs
import pytest
from polars.testing import assert_frame_equal

from moodmap.resources import DATA

KEY, SECRET = "tester", "secret-of-the-test"
S3_JARS = "org.apache.hadoop:hadoop-aws:3.3.4"
PROBE = """
import json, os, subprocess, sys
from moodmap.spark.session import start_session

def look(_):
    import moodmap_udfs, polars
    bare = subprocess.run([sys._base_executable, "-c", "import moodmap_udfs"], env={"PATH": os.environ["PATH"]})
    return [moodmap_udfs.__file__, bare.returncode, polars.thread_pool_size()]

print("FOUND", json.dumps(start_session({}).sparkContext.range(4, numSlices=4).map(look).collect()))
"""


@pytest.fixture
def source(corpus, tmp_path):
    corpus(3).write_csv(tmp_path / "posts.csv")
    return tmp_path / "posts.csv"


@pytest.fixture
def training(posts, tmp_path):
    posts.select("text", "feeling").write_parquet(tmp_path / "labelled.parquet")
    (tmp_path / "recipe.toml").write_text("[classifiers]\nnaive_bayes = [1]")
    return tmp_path / "labelled.parquet", "--recipe", tmp_path / "recipe.toml"


@pytest.fixture
def store(tmp_path, free_port):
    """An S3 server. Yields a client, and the options that point Spark at it."""
    ports = {name: free_port() for name in ("master", "volume", "filer", "s3")}
    identity = {
        "name": KEY,
        "credentials": [{"accessKey": KEY, "secretKey": SECRET}],
        "actions": ["Admin", "Read", "Write", "List"],
    }
    (tmp_path / "s3.json").write_text(json.dumps({"identities": [identity]}))
    (tmp_path / "weed").mkdir()
    options = [f"-{name}.port={port}" for name, port in ports.items()]
    options += [f"-{name}.port.grpc={free_port()}" for name in ports]
    options += [
        "-ip=127.0.0.1",
        "-ip.bind=127.0.0.1",
        f"-dir={tmp_path / 'weed'}",
        "-master.volumeSizeLimitMB=256",
    ]
    options += [
        "-s3",
        f"-s3.config={tmp_path / 's3.json'}",
        "-s3.port.iceberg=0",
        "-master.telemetry=false",
        "-volume.max=30",
    ]
    server = subprocess.Popen(["weed", "server", *options], stderr=subprocess.DEVNULL, cwd=tmp_path)
    try:
        while True:
            assert server.poll() is None
            with suppress(OSError), socket.create_connection(("127.0.0.1", ports["s3"])):
                break
            time.sleep(0.2)
        endpoint = f"http://127.0.0.1:{ports['s3']}"
        client = pyarrow.fs.S3FileSystem(
            access_key=KEY,
            secret_key=SECRET,
            endpoint_override=endpoint,
            region="us-east-1",
            allow_bucket_creation=True,
        )
        client.create_dir("bucket")
        settings = {
            "endpoint": endpoint,
            "endpoint.region": "us-east-1",
            "path.style.access": "true",
            "aws.credentials.provider": "org.apache.hadoop.fs.s3a.SimpleAWSCredentialsProvider",
        }
        confs = (
            ("--conf", f"spark.hadoop.fs.s3a.{key}={value}") for key, value in settings.items()
        )
        yield client, ("--packages", S3_JARS, *(part for conf in confs for part in conf))
    finally:
        server.kill()
        server.wait()


def test_executors_have_only_the_packed_environment(submit, cluster, tmp_path):
    (tmp_path / "probe.py").write_text(PROBE)
    printed = submit(tmp_path / "probe.py", on=cluster).succeed()
    for path, bare_import, threads in json.loads(printed.partition("FOUND")[2].splitlines()[0]):
        assert "moodmap-cluster-" in path
        assert (bare_import, threads) == (1, 1)


def test_the_stages_one_at_a_time(submit, moodmap, cluster, source, tmp_path, assert_same):
    submit("ingest", source, "--out", tmp_path / "read", on=cluster).succeed()
    submit("classify", tmp_path / "read", "--out", tmp_path / "there", on=cluster).succeed()
    for job in ("entities", "report"):
        submit(job, tmp_path / "there", on=cluster).succeed()
    moodmap("run", tmp_path / "read", "--out", tmp_path / "here")
    assert_same(tmp_path / "here", tmp_path / "there")


@pytest.mark.parametrize("slow", [("--ner", "spark-nlp"), ("--model", "accurate")])
def test_a_transformer(submit, moodmap, cluster, tmp_path, assert_same, slow):
    pl.read_csv(DATA / "demo-model-written.csv").head(200).write_csv(tmp_path / "few.csv")
    arguments = ("run", tmp_path / "few.csv", *slow, "--out")
    moodmap(*arguments, tmp_path / "here")
    submit(*arguments, tmp_path / "there", on=cluster).succeed()
    assert_same(tmp_path / "here", tmp_path / "there")


def test_the_jobs_on_models(submit, moodmap, cluster, training, tmp_path):
    labelled, label = training[0], ("--label-column", "feeling")
    for place, run in (
        ("here", moodmap),
        ("there", lambda *job: submit(*job, on=cluster).succeed()),
    ):
        folder = tmp_path / place
        run("train", *training, "--out", folder / "model")
        run("evaluate", labelled, *label, "--model", folder / "model", "--out", folder / "scores")
        run("compare", *training, "--out", folder / "comparison")
        assert "Promoted" in run(
            "promote", folder / "model", labelled, *label, "--to", folder / "in-use"
        )
    for metrics in ("model/metrics.json", "scores/metrics.json"):
        here, there = (
            json.loads((tmp_path / place / metrics).read_text()) for place in ("here", "there")
        )
        assert here["confusion_matrix"] == there["confusion_matrix"]
    assert_frame_equal(
        *(
            pl.read_csv(tmp_path / place / "comparison/comparison.csv")
            for place in ("here", "there")
        )
    )


def test_a_tagger_from_tweets_on_the_cluster(submit, moodmap, cluster, tiny_bert, source, tmp_path):
    sentences = [
        (verb, "in", place, str(n))
        for n in range(30)
        for verb in ("lost", "back")
        for place in ("Rome", "Oslo")
    ]
    conll = "".join(
        f"{verb}\tO\n{to}\tO\n{place}\tB-LOC\nday{n}\tO\n\n" for verb, to, place, n in sentences
    )
    (tmp_path / "gold.conll").write_text(conll)
    teacher = tiny_bert(tmp_path / "bert", ["lost", "back", "in", "rome", "oslo"], "BertModel")
    options = ("--teacher", teacher, "--word-vectors", teacher, "--frozen-layers", 0, "--epochs", 1)
    arguments = (tmp_path / "gold.conll", "--tweets", source, *options, "--out")
    moodmap("train-ner", *arguments, tmp_path / "here")
    submit("train_ner", *arguments, tmp_path / "there", on=cluster).succeed()
    here, there = (
        json.loads((tmp_path / place / "metrics.json").read_text()) for place in ("here", "there")
    )
    assert here["tweets"] == there["tweets"]
    assert here["tweets"]["tagged_by_teacher"] > 1000


def test_inputs_models_and_outputs_on_s3(
    submit, moodmap, cluster, store, training, source, tmp_path, assert_same
):
    client, options = store
    shutil.copytree(DATA / "default-tagger", tmp_path / "up/tagger")
    (tmp_path / "up/ignore.txt").write_text("Paris")
    for file in (source, training[0], training[2]):
        shutil.copy(file, tmp_path / "up")
    shutil.make_archive(tmp_path / "up/posts", "zip", tmp_path / "up", "posts.csv")
    pyarrow.fs.copy_files(str(tmp_path / "up"), "bucket", destination_filesystem=client)

    def there(*job):
        keys = {"AWS_ACCESS_KEY_ID": KEY, "AWS_SECRET_ACCESS_KEY": SECRET}
        return submit(*job, on=(*cluster, *options), **keys).succeed()

    def main_job(root):
        models = (
            "--model",
            f"{root}/model",
            "--ner-model",
            f"{root}/tagger",
            "--ignore",
            f"{root}/ignore.txt",
        )
        return "run", f"{root}/posts.zip", *models, "--out", f"{root}/out"

    bucket = "s3a://bucket"
    there(
        "train",
        f"{bucket}/labelled.parquet",
        "--recipe",
        f"{bucket}/recipe.toml",
        "--out",
        f"{bucket}/model",
    )
    there(*main_job(bucket))
    assert there(*main_job(bucket)).count("Skipping") == 2
    (tmp_path / "down").mkdir()
    pyarrow.fs.copy_files("bucket", str(tmp_path / "down"), source_filesystem=client)
    shutil.copytree(tmp_path / "down/model", tmp_path / "up/model")
    moodmap(*main_job(tmp_path / "up"))
    assert_same(tmp_path / "up/out", tmp_path / "down/out")


def test_mongodb_and_its_password(
    submit, moodmap, cluster, database, corpus, source, tmp_path, assert_same
):
    address, twitter = database
    twitter.tweets.insert_many(corpus(3).to_dicts())
    (tmp_path / "events").mkdir()
    # The event log holds all that Spark's UI shows.
    events = (
        "--conf",
        "spark.eventLog.enabled=true",
        "--conf",
        f"spark.eventLog.dir={tmp_path / 'events'}",
    )
    arguments = (
        f"{address}.tweets",
        "--to-mongo",
        f"{address}.results",
        "--out",
        tmp_path / "there",
    )
    job, commands = submit("run", *arguments, on=(*cluster, *events), TMPDIR=str(tmp_path)), set()
    while job.process.poll() is None:
        commands |= {
            " ".join(each.info["cmdline"] or ()) for each in psutil.process_iter(["cmdline"])
        }
        time.sleep(0.5)
    files = [*tmp_path.glob("events/*"), *tmp_path.glob("*.log"), *tmp_path.glob("there/*.*")]
    files += Path(tempfile.gettempdir()).glob("moodmap-cluster-*/work-*/*/*/std*")
    seen = job.succeed() + "".join(commands) + "".join(file.read_text("latin-1") for file in files)
    assert all(
        sign in seen
        for sign in (
            "SparkListenerSQLExecutionStart",
            "CoarseGrainedExecutorBackend",
            "MongoClient",
        )
    )
    assert "w0rd" not in seen
    moodmap("run", source, "--out", tmp_path / "here")
    assert_same(tmp_path / "here", tmp_path / "there")
    assert twitter.results.count_documents({}) == len(corpus(3)) - 100
