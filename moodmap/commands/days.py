"""A folder with a partition for each day, and reports over any range of them."""

from collections import Counter
from dataclasses import replace
from datetime import date, timedelta
from typing import Any

from pyspark.sql import SparkSession

from moodmap.commands.job import Job
from moodmap.commands.tweets import Work, from_input, show
from moodmap.errors import InputError, OutputError
from moodmap.options import DayOptions, ReportOptions
from moodmap.spark.progress import Stopwatch
from moodmap.storage.paths import Location
from moodmap.storage.small_csv import to_csv
from moodmap.storage.transaction import (
    MERGED,
    TWEETS,
    claimed,
    is_complete,
    read_run,
    results_in,
    settle,
)
from moodmap.time_options import day_of, zone_of

_PREFIX, _REPORT = "date=", "report"
# No day can claim such a row, so each day's run finds it again.
_DAYLESS = ("malformed", "wrong_encoding", "too_long", "no_time", "unreadable_time")

Runs = dict[date, dict[str, Any]]


def has_days(folder: Location) -> bool:
    names = results_in(folder)
    return any(name.startswith(_PREFIX) for name in names) and TWEETS.marker not in names


def run_day(spark: SparkSession, path: str, out: Location, work: Work) -> None:
    day = day_of(str(work.day), "--date")
    if work.reading.since or work.reading.until:
        raise InputError("--date sets --since and --until itself. Leave them out.")
    if results_in(out) and not has_days(out):
        raise OutputError(
            f"{out} holds files, and no days from moodmap. Give --out a new or empty folder."
        )
    reading = replace(work.reading, since=str(day), until=str(day + timedelta(days=1)))
    from_input(spark, path, _partition(out, day), replace(work, reading=reading, day=str(day)))


def report_on_days(
    spark: SparkSession,
    folder: Location,
    out: Location | None,
    days: DayOptions,
    options: ReportOptions,
) -> None:
    out = out or folder / _REPORT
    with claimed(out, MERGED) as claim, claim.staging() as staging:
        runs, notes = _chosen(folder, days)
        job = Job(spark, claim, staging, Stopwatch(spark.sparkContext))
        job.run |= _merged(runs) | {"notes": notes}
        if days.timezone:
            job.run["settings"]["timezone"] = zone_of(days.timezone).key
        paths = [(_partition(folder, day) / "tweets").pattern for day in runs]
        stamps = [run["stamps"]["tweets"] for run in runs.values()]
        job.report(spark.read.parquet(*paths, mergeSchema=True), (stamps, notes), options)
        rows = [
            (day, run["rows"]["kept"], run["models"]["emotion"]["id"]) for day, run in runs.items()
        ]
        (staging / "days.csv").write(to_csv(("day", "tweets", "model"), rows))
        for day, run in runs.items():
            if read_run(_partition(folder, day))["stamps"]["tweets"] != run["stamps"]["tweets"]:
                raise InputError(f"{day} was run again while this report was made. Run it again.")
        job.finish()
    show(job, out)


def _partition(folder: Location, day: date) -> Location:
    return folder / f"{_PREFIX}{day}"


def _chosen(folder: Location, options: DayOptions) -> tuple[Runs, list[str]]:
    """Give the runs in the range, and what the reader must know about them."""
    since = day_of(options.since, "--since") if options.since else date.min
    until = day_of(options.until, "--until") if options.until else date.max
    names = [name for name in results_in(folder) if name.startswith(_PREFIX)]
    stored = sorted(
        (day_of(name.removeprefix(_PREFIX), str(folder / name)) for name in names), reverse=True
    )
    runs: Runs = {}
    notes = []
    for day in (day for day in stored if since <= day < until):
        if runs and options.last and (max(runs) - day).days >= options.last:
            break
        settle(_partition(folder, day), TWEETS)
        if not is_complete(_partition(folder, day), TWEETS):
            continue
        run = read_run(_partition(folder, day))
        if runs and (changed := _difference(run, runs[max(runs)])):
            if not options.latest_model:
                raise InputError(
                    f"{day} and {max(runs)} differ in their {changed}, which would show as a false "
                    "spike. Run the older days again, narrow the range, or add --latest-model."
                )
            notes.append(f"Days up to {day} are left out, since that one differs in its {changed}.")
            break
        runs[day] = run
    if not runs:
        raise InputError(f"{folder} has no finished day in that range. Check --since and --until.")
    first = since if options.since and not (notes or options.last) else min(runs)
    last = until - timedelta(days=1) if options.until else max(runs)
    if lacking := (last - first).days + 1 - len(runs):
        days = (first + timedelta(days=n) for n in range(len(runs) + 1))
        example = next(day for day in days if day not in runs)
        notes.append(f"Days that have not been run: {lacking:,}, the first of them {example}.")
    return dict(sorted(runs.items())), notes


def _difference(run: dict[str, Any], other: dict[str, Any]) -> str | None:
    def ways(run: dict[str, Any]) -> dict[str, object]:
        models, settings = run["models"], run["settings"]
        return {
            "emotion model": models["emotion"]["id"],
            "entity model": models["entities"]["id"],
            "aliases": models["entities"]["aliases"],
            "time zone": settings["timezone"],
            "filters": [settings[name] for name in ("lang", "no_retweets", "sample")],
        }

    return next((name for name, way in ways(run).items() if way != ways(other)[name]), None)


def _merged(runs: Runs) -> dict[str, Any]:
    latest, each = runs[max(runs)], runs.values()
    dropped: Counter[str] = Counter()
    for run in each:
        for reason, rows in run["rows"]["dropped"].items():
            dropped[reason] = (
                max(dropped[reason], rows) if reason in _DAYLESS else dropped[reason] + rows
            )
    kept = sum(run["rows"]["kept"] for run in each)
    ends = {"since": str(min(runs)), "until": str(max(runs) + timedelta(days=1))}
    others = latest["filters"].split(maxsplit=4)[4:]  # after the day's own --since and --until
    return {
        "settings": latest["settings"] | ends,
        "models": latest["models"],
        "rows": {
            "read": kept + dropped.total(),
            "kept": kept,
            "dropped": dict(sorted(dropped.items())),
        },
        "filters": " ".join([*(f"--{name} {day}" for name, day in ends.items()), *others]),
        "emotions": {
            name: sum(run["emotions"][name] for run in each) for name in latest["emotions"]
        },
        **{name: sum(run[name] for run in each) for name in ("other_language", "sharing_an_id")},
    }
