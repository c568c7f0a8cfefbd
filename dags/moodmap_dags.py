"""moodmap's daily run and weekly retraining. docs/airflow.md lists the settings."""

import os
from datetime import date, datetime, timedelta
from typing import Any
from zoneinfo import ZoneInfo

from airflow.providers.apache.spark.operators.spark_submit import SparkSubmitOperator
from airflow.sdk import DAG, Connection, CronDataIntervalTimetable, Param

CONNECTION = "moodmap_spark"
ZONE = os.environ.get("MOODMAP_TIMEZONE", "UTC")  # a schedule is needed before any Variable is read

INPUT, OUT = "{{ var.value.moodmap_input }}", "{{ var.value.moodmap_out }}"
DAYS, IN_USE, CANDIDATE = f"{OUT}/days", f"{OUT}/models/in-use", f"{OUT}/models/candidate"


def day_of(run: Any, params: dict[str, Any]) -> date:
    """The day asked for, or that of the run's interval, or else yesterday."""
    if params.get("day"):
        return date.fromisoformat(params["day"])
    if run.data_interval_start and run.data_interval_start != run.data_interval_end:
        return run.data_interval_start.astimezone(ZoneInfo(ZONE)).date()
    return run.run_after.astimezone(ZoneInfo(ZONE)).date() - timedelta(days=1)


def training_range(run: Any, days: str) -> list[date]:
    until = (run.data_interval_end or run.run_after).astimezone(ZoneInfo(ZONE)).date()
    return [until - timedelta(days=int(days)), until]


def job(name: str, *arguments: str) -> SparkSubmitOperator:
    return SparkSubmitOperator(
        task_id=name,
        conn_id=CONNECTION,
        name=f"moodmap {name}",
        application=f"{{{{ var.value.moodmap_jobs }}}}/{name}.py",
        application_args=list(arguments),
        properties_file="{{ var.value.get('moodmap_spark_properties', '') }}",
        # A job goes on from its own finished stages, so a retry need not find the old driver.
        durable=False,
        # Without its connection, the operator would go to YARN without a word.
        pre_execute=lambda _: Connection.get(CONNECTION),
    )


SHARED: dict[str, Any] = {
    "start_date": datetime(2006, 3, 21, tzinfo=ZoneInfo(ZONE)),  # a backfill may ask for any day
    "catchup": False,
    "max_active_runs": 1,
    "default_args": {"retries": 3, "retry_delay": timedelta(minutes=5)},
    "user_defined_macros": {"day_of": day_of, "training_range": training_range},
    "tags": ["moodmap"],
}

# A plain cron string would give intervals of no width.
with DAG(
    "moodmap_daily",
    description="A day's tweets to entity counts, and the rolling report",
    schedule=CronDataIntervalTimetable("0 0 * * *", timezone=ZONE),
    params={
        "day": Param(None, type=["null", "string"], format="date", description="If not yesterday"),
        "replace": Param(False, type="boolean", description="Let the day lose tweets"),
    },
    **SHARED,
):
    job(
        "run",
        INPUT,
        *("--date", "{{ day_of(dag_run, params) }}", "--timezone", ZONE),
        *("--model-if-any", IN_USE, "--out", DAYS, "--replace={{ params.replace }}"),
    ) >> job(
        "report",
        DAYS,
        *("--last", "{{ var.value.get('moodmap_report_days', 30) }}", "--latest-model"),
        *("--out", f"{OUT}/report"),
    )

with DAG(
    "moodmap_weekly",
    description="Train on recent tweets, and put the model in use if it is no worse",
    schedule=CronDataIntervalTimetable("0 0 * * 1", timezone=ZONE),
    **SHARED,
):
    ends = "training_range(dag_run, var.value.get('moodmap_training_days', 90))"
    job(
        "train",
        INPUT,
        *("--since", f"{{{{ {ends}[0] }}}}", "--until", f"{{{{ {ends}[1] }}}}", "--timezone", ZONE),
        *("--recipe", "{{ var.value.get('moodmap_recipe', 'default') }}", "--out", CANDIDATE),
    ) >> job(
        "promote",
        CANDIDATE,
        "{{ var.value.moodmap_labelled }}",
        *("--label-column", "{{ var.value.get('moodmap_label_column', 'label') }}", "--to", IN_USE),
    )
