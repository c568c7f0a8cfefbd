"""A folder with a partition for each day, and reports over any range of them."""

from collections import Counter, defaultdict
from dataclasses import dataclass, replace
from datetime import date, timedelta

from pyspark.sql import SparkSession

from moodmap.commands.report_steps import WriteReport, show_results
from moodmap.commands.runner import Run, Step, run_steps
from moodmap.commands.tweet_folders import RunRequest, run_on_input
from moodmap.errors import InputError, OutputError
from moodmap.options import DayOptions, ReadOptions, ReportOptions
from moodmap.sources.filters import Filters
from moodmap.storage.fingerprints import fingerprint
from moodmap.storage.inventory import is_complete
from moodmap.storage.layouts import MERGED, TWEETS
from moodmap.storage.manifest import FORMAT_VERSION, RowCounts, RunManifest, read_manifest
from moodmap.storage.paths import Location
from moodmap.storage.small_csv import to_csv
from moodmap.storage.stored_tweets import read_stored_tweets
from moodmap.storage.transaction import recover, results_in
from moodmap.time_options import day_of, zone_of

_PREFIX, _REPORT = "date=", "report"
# Up to version 0.2, a manifest did not count its undated rows. Most have these reasons.
_USUALLY_UNDATED = ("malformed", "wrong_encoding", "no_time", "unreadable_time")

Runs = dict[date, RunManifest]


def has_days(folder: Location) -> bool:
    names = results_in(folder)
    return any(name.startswith(_PREFIX) for name in names) and TWEETS.marker not in names


def run_day(spark: SparkSession, path: str, out: Location, request: RunRequest) -> None:
    day = day_of(str(request.day), "--date")
    if request.reading.since or request.reading.until:
        raise InputError("--date sets --since and --until itself. Leave them out.")
    if results_in(out) and not has_days(out):
        raise OutputError(
            f"{out} holds files, and no days from moodmap. Give --out a new or empty folder."
        )
    reading = replace(request.reading, since=str(day), until=str(day + timedelta(days=1)))
    run_on_input(spark, path, _partition(out, day), replace(request, reading=reading, day=str(day)))


def report_on_days(
    spark: SparkSession,
    folder: Location,
    out: Location | None,
    days: DayOptions,
    options: ReportOptions,
    aliases: str | None = None,
) -> None:
    out = out or folder / _REPORT

    def plan(run: Run) -> list[Step]:
        runs, notes = _chosen(folder, days)
        tweets = read_stored_tweets(spark, {_partition(folder, day): runs[day] for day in runs})
        zone = zone_of(days.timezone or runs[max(runs)].settings.timezone)
        report = WriteReport(options, {"timezone": zone.key}, tweets, aliases)
        return [MergeDays(runs, notes), report, CheckDays(folder, runs)]

    show_results(out, MERGED, run_steps(spark, out, MERGED, plan))


@dataclass(frozen=True)
class MergeDays:
    """Add up the days' manifests, and list the days."""

    runs: Runs
    notes: list[str]
    name, outputs = "days", ("days.csv",)

    def fingerprint(self, run: Run) -> str:
        return fingerprint([each.stamps["tweets"] for each in self.runs.values()], self.notes)

    def execute(self, run: Run) -> None:
        run.manifest = _merge(self.runs, self.notes)
        rows = [(day, each.rows.kept, each.emotion_model.id) for day, each in self.runs.items()]
        (run.staging / "days.csv").write(to_csv(("day", "tweets", "model"), rows))


@dataclass(frozen=True)
class CheckDays:
    """The days are read without their locks, so one may have been replaced meanwhile."""

    folder: Location
    runs: Runs
    name, outputs = "check", ()

    def fingerprint(self, run: Run) -> None:
        return None

    def execute(self, run: Run) -> None:
        for day, read in self.runs.items():
            if (
                read_manifest(_partition(self.folder, day)).stamps["tweets"]
                != read.stamps["tweets"]
            ):
                raise InputError(f"{day} was run again while this report was made. Run it again.")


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
        recover(_partition(folder, day), TWEETS)
        if not is_complete(_partition(folder, day), TWEETS):
            continue
        run = read_manifest(_partition(folder, day))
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


def _difference(run: RunManifest, other: RunManifest) -> str | None:
    def ways(run: RunManifest) -> dict[str, object]:
        return {
            "emotion model": run.emotion_model.id,
            "entity model": run.entity_model.id,
            "aliases": run.entity_model.aliases,
            "time zone": run.settings.timezone,
            "filters": _other_filters(run),
        }

    return next((name for name, way in ways(run).items() if way != ways(other)[name]), None)


def _other_filters(run: RunManifest) -> str:
    """Give the filters but for the day itself."""
    chosen = run.settings.model_dump(include={"lang", "no_retweets", "sample"})
    return str(Filters.of(ReadOptions(**chosen)))


def _merge(runs: Runs, notes: list[str]) -> RunManifest:
    latest, each = runs[max(runs)], runs.values()
    since, until = str(min(runs)), str(max(runs) + timedelta(days=1))
    kept, dropped = sum(run.rows.kept for run in each), _count_dropped(runs)
    return RunManifest(
        format_version=FORMAT_VERSION,
        settings=latest.settings.model_copy(update={"since": since, "until": until}),
        models=latest.models,
        rows=RowCounts(read=kept + sum(dropped.values()), kept=kept, dropped=dropped),
        sharing_an_id=sum(run.sharing_an_id for run in each),
        filters=f"--since {since} --until {until} {_other_filters(latest)}".strip(),
        emotions={name: sum(run.emotions[name] for run in each) for name in latest.emotions},
        feelings={name: sum(run.feelings[name] for run in each) for name in latest.feelings},
        other_language=sum(run.other_language for run in each),
        languages=dict(sum((Counter(run.languages) for run in each), Counter())),
        wording_version=min(run.wording_version for run in each),
        notes=notes,
    )


def _count_dropped(runs: Runs) -> dict[str, int]:
    """Each day's run finds all the undated rows of its input, which count once."""
    dated: Counter[str] = Counter()
    undated: dict[str, Counter[str]] = defaultdict(Counter)
    for run in runs.values():
        dropped = Counter(run.rows.dropped)
        usual = {reason: dropped[reason] for reason in _USUALLY_UNDATED}
        of_no_day = Counter(usual if run.undated is None else run.undated)
        dated += dropped - of_no_day
        undated[run.settings.input] |= of_no_day
    return dict(sorted(sum(undated.values(), dated).items()))
