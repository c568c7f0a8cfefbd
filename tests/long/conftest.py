import json
import os
import runpy
import subprocess
import time
from pathlib import Path

import polars as pl
import psutil
import pytest
from polars.testing import assert_frame_equal

from moodmap.resources import DATA

ROOT = Path(__file__).parents[2]
QUICK = "-XX:+UseParallelGC -XX:TieredStopAtLevel=1"
LOCAL = ("--properties-file", ROOT / "conf/local.conf", "--driver-java-options", QUICK)
TABLES = ("tweets", "entity_counts", "timeline", "spikes", "words", "examples")
TABLES += ("themes", "tweet_themes", "entity_themes")


class Submitted:
    """A job under spark-submit, with its output in a file."""

    def __init__(self, command, log, environment):
        self._log = log
        with log.open("w") as file:
            self.process = psutil.Popen(
                list(map(str, command)),
                stdout=file,
                stderr=subprocess.STDOUT,
                env=environment,
                cwd=log.parent,
            )

    @property
    def printed(self):
        return self._log.read_text()

    def wait_for(self, condition):
        while not (found := condition()):
            assert self.process.poll() is None, f"The job ended before its fault.\n{self.printed}"
            time.sleep(0.02)
        return found

    def succeed(self):
        assert self.process.wait(900) == 0, self.printed[-5000:]
        return self.printed

    def kill(self):
        family = [self.process, *self.process.children(recursive=True)]
        for process in family:
            process.kill()
        self.process.wait()


@pytest.fixture(scope="session")
def cluster(tmp_path_factory, free_port):
    """The options that send a job to two workers, which have only the packed environment."""
    archive = tmp_path_factory.mktemp("packed") / "environment.tar.gz"
    subprocess.run([ROOT / "scripts/pack", archive], check=True)
    with runpy.run_path(ROOT / "scripts/cluster.py")["cluster"](2, free_port()) as master:
        yield (
            *("--master", master, "--properties-file", ROOT / "conf/standalone.conf"),
            *("--conf", f"spark.archives={archive}#environment"),
            *("--conf", "spark.sql.shuffle.partitions=4"),
            # These jobs are too short to repay the optimising compiler.
            *("--conf", f"spark.executor.extraJavaOptions={QUICK}", "--driver-java-options", QUICK),
        )
    archive.unlink()


@pytest.fixture(scope="session")
def submit(tmp_path_factory):
    started = []

    def start(
        job,
        *arguments,
        on=(*LOCAL, "--conf", "spark.sql.shuffle.partitions=4"),
        before=(),
        **variables,
    ):
        application = job if isinstance(job, Path) else ROOT / f"jobs/{job}.py"
        environment = os.environ | {"SPARK_LOCAL_IP": "127.0.0.1"} | variables
        log = tmp_path_factory.mktemp("submit") / "printed"
        started.append(
            Submitted([*before, "spark-submit", *on, application, *arguments], log, environment)
        )
        return started[-1]

    yield start
    for job in started:
        if job.process.poll() is None:
            job.kill()


@pytest.fixture(scope="session")
def corpus():
    """The demo's posts many times over, with distinct texts, authors and some repeated rows."""

    def make(copies):
        posts = pl.read_csv(DATA / "demo-model-written.csv")
        posts = pl.concat([posts] * copies).drop("id").with_row_index("id").cast({"id": pl.Int64})
        number = pl.col("id")
        posts = posts.with_columns(
            text=pl.format("{} {}", "text", number % 977), author=number % 5000
        )
        return pl.concat([posts, posts.head(100)])

    return make


@pytest.fixture(scope="session")
def assert_same():
    def check(one, other, tables=TABLES):
        for table in tables:
            first, second = (pl.read_parquet(each / table / "*.parquet") for each in (one, other))
            # Sums of floats depend on the batch in their last digits.
            order = [
                name
                for name in ("id", "key", "start", "emotion", "word", "text", "theme")
                if name in first.columns
            ]
            assert_frame_equal(first.sort(order), second.sort(order), abs_tol=2e-4)
        rows = [json.loads((each / "run.json").read_text())["rows"] for each in (one, other)]
        assert rows[0] == rows[1]

    return check
