"""The DAGs, run by Airflow in its own environment, through spark-submit and against MongoDB."""

import json
import os
import subprocess
from datetime import UTC, datetime, timedelta
from pathlib import Path

import polars as pl
import pytest

ROOT = Path(__file__).parents[2]
AIRFLOW = ROOT / ".venv-airflow/bin"
RUN = """
import json, sys
from datetime import datetime, timedelta
from airflow.dag_processing.dagbag import DagBag

name, retries, asked = sys.argv[1], int(sys.argv[2]), json.loads(sys.argv[3])
dag = DagBag().dags[name]
for task in dag.tasks:
    assert task.retries
    task.retries, task.retry_delay = retries, timedelta(0)
times = {key: value and datetime.fromisoformat(value) for key, value in asked["times"].items()}
run = dag.test(run_conf=asked["conf"], **times)
tasks = {each.task_id: [str(each.state), each.try_number] for each in run.get_task_instances()}
print("RESULT", json.dumps([str(run.state), tasks]))
"""


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    assert AIRFLOW.exists(), "Airflow is not installed; scripts/test installs it"
    folder = tmp_path_factory.mktemp("airflow")
    environment = os.environ | {
        "AIRFLOW_HOME": str(folder),
        "AIRFLOW__CORE__DAGS_FOLDER": str(ROOT / "dags"),
        "AIRFLOW__CORE__LOAD_EXAMPLES": "false",
    }
    subprocess.run(
        [AIRFLOW / "airflow", "db", "migrate"], env=environment, check=True, capture_output=True
    )
    return environment


@pytest.fixture
def airflow(home, database, mongod, posts, tmp_path):
    address, twitter = database
    start = datetime(2024, 3, 4, tzinfo=UTC)
    twitter.tweets.insert_many(
        {
            "id": n,
            "text": text.replace(" at ", " in Lisbon at "),
            "created_at": start + timedelta(minutes=10 * n),
        }
        for n, text in enumerate(posts["text"])
    )
    (tmp_path / "password").write_text(mongod[3])
    settings = (
        (ROOT / "conf/local.conf")
        .read_text()
        .replace("ParallelGC", "ParallelGC -XX:TieredStopAtLevel=1")
    )
    (tmp_path / "spark.conf").write_text(f"{settings}\nspark.sql.shuffle.partitions 2")
    environment = home | {
        "PATH": f"{ROOT / '.venv/bin'}{os.pathsep}{os.environ['PATH']}",
        "MOODMAP_MONGODB_USER": mongod[2],
        "MOODMAP_MONGODB_PASSWORD_FILE": str(tmp_path / "password"),
        "AIRFLOW_CONN_MOODMAP_SPARK": json.dumps({"conn_type": "spark", "host": "local[2]"}),
        "AIRFLOW_VAR_MOODMAP_INPUT": f"{address}.tweets",
        "AIRFLOW_VAR_MOODMAP_OUT": str(tmp_path / "out"),
        "AIRFLOW_VAR_MOODMAP_JOBS": str(ROOT / "jobs"),
        "AIRFLOW_VAR_MOODMAP_SPARK_PROPERTIES": str(tmp_path / "spark.conf"),
    }

    def run(name, retries=0, conf=None, changed=None, **times):
        command = [
            AIRFLOW / "python",
            "-c",
            RUN,
            name,
            str(retries),
            json.dumps({"times": times, "conf": conf}),
        ]
        given = {key: value for key, value in (environment | (changed or {})).items() if value}
        done = subprocess.run(command, env=given, capture_output=True, text=True, check=False)
        run.log = done.stdout + done.stderr
        print(run.log[-6000:])
        assert "w0rd" not in run.log
        [result] = [line for line in done.stdout.splitlines() if line.startswith("RESULT ")]
        return json.loads(result.removeprefix("RESULT "))

    return run


def test_a_scheduled_day_and_then_an_empty_one_by_hand(airflow, tmp_path):
    state, _ = airflow("moodmap_daily", logical_date="2024-03-06T00:00:00+00:00")
    assert state == "success"
    counts = pl.read_parquet(tmp_path / "out/days/date=2024-03-05/entity_counts/*.parquet")
    assert counts.filter(name="Lisbon")["tweets"].sum() > 100

    state, _ = airflow("moodmap_daily", logical_date=None, conf={"day": "2024-03-09"})
    assert state == "success"
    days = pl.read_csv(tmp_path / "out/report/days.csv").select("day", "tweets")
    assert days.rows() == [("2024-03-05", 144), ("2024-03-09", 0)]
    assert "Lisbon" in (tmp_path / "out/report/report.html").read_text()


def test_a_failing_task_is_retried_and_marks_nothing_complete(airflow, database, tmp_path):
    database[1].tweets.update_many({}, {"$rename": {"text": "words"}})
    state, tasks = airflow(
        "moodmap_daily", retries=1, logical_date=None, run_after="2024-03-07T09:00:00+00:00"
    )
    assert (state, tasks) == ("failed", {"run": ["failed", 2], "report": ["upstream_failed", 0]})
    assert "Spark-Submit cmd" in airflow.log
    assert "--date 2024-03-06" in airflow.log
    assert "--text-column" in airflow.log
    assert not list(tmp_path.rglob("run.json"))


def test_a_missing_connection_does_not_mean_yarn(airflow):
    missing = {"AIRFLOW_CONN_MOODMAP_SPARK": None}
    state, tasks = airflow("moodmap_daily", changed=missing, logical_date=None)
    assert (state, tasks) == ("failed", {"run": ["failed", 1], "report": ["upstream_failed", 0]})
    assert "The conn_id `moodmap_spark` isn't defined" in airflow.log
    assert "Spark-Submit cmd" not in airflow.log


@pytest.mark.long
def test_the_weekly_model_is_promoted(airflow, posts, tmp_path):
    (tmp_path / "recipe.toml").write_text("[classifiers]\nnaive_bayes = [1]")
    posts.select(text="still " + pl.col("plain"), label="feeling").write_csv(
        tmp_path / "labelled.csv"
    )
    changed = {
        "AIRFLOW_VAR_MOODMAP_RECIPE": str(tmp_path / "recipe.toml"),
        "AIRFLOW_VAR_MOODMAP_LABELLED": str(tmp_path / "labelled.csv"),
    }
    state, _ = airflow("moodmap_weekly", changed=changed, logical_date="2024-03-11T00:00:00+00:00")
    assert state == "success"
    candidate, in_use = (
        (tmp_path / "out/models" / name / "model.json").read_text()
        for name in ("candidate", "in-use")
    )
    assert candidate == in_use
