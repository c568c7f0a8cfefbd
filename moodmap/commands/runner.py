"""Run a command's steps on an output folder: lock it, skip or resume what is done, and commit."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from importlib.metadata import version
from typing import Protocol

from pyspark.sql import DataFrame, SparkSession

from moodmap.console import console
from moodmap.spark.progress import Stopwatch
from moodmap.storage.fingerprints import digest_files
from moodmap.storage.inventory import entry_of, is_complete, written_files
from moodmap.storage.layouts import FolderKind
from moodmap.storage.manifest import RunManifest, Stamp, read_manifest
from moodmap.storage.paths import Location
from moodmap.storage.stored_tweets import parts_of, read_parts
from moodmap.storage.swap import PROGRESS
from moodmap.storage.transaction import transaction


@dataclass
class Run:
    """What the steps of one command share."""

    spark: SparkSession
    out: Location
    stopwatch: Stopwatch
    earlier: RunManifest | None  # of the results that `out` holds now
    earlier_files: list[str]
    manifest: RunManifest = field(default_factory=RunManifest.new)
    kept: set[str] = field(default_factory=set)  # the entries of `out` that stay as they are
    reads_input: bool = False  # new tweets from an input outdate what failed runs have left
    staging: Location = field(init=False)  # where steps write

    def read_table(self, name: str) -> DataFrame:
        """Read a table that an earlier step wrote, or left as it was."""
        if name in self.kept:
            return read_parts(self.spark, parts_of(self.out, name))
        return self.spark.read.parquet((self.staging / name).pattern)


class Step(Protocol):
    @property
    def name(self) -> str:
        """Its key among the manifest's `stamps`."""

    @property
    def outputs(self) -> Sequence[str]:
        """The entries of the folder that it may write."""

    def fingerprint(self, run: Run) -> str | None:
        """Digest all that decides its results. With None, the step is never skipped."""

    def execute(self, run: Run) -> None:
        """Write the outputs into `run.staging`, and record what was done in `run.manifest`."""


def run_steps(
    spark: SparkSession, out: Location, kind: FolderKind, plan: Callable[[Run], Sequence[Step]]
) -> RunManifest:
    """`plan` lists the steps once the folder is locked, so what it finds there stays true."""
    with transaction(out, kind) as held:
        earlier = read_manifest(out, kind) if is_complete(out, kind) else None
        run = Run(spark, out, Stopwatch(spark.sparkContext), earlier, written_files(out, kind))
        steps = plan(run)
        with held.staging(steps[0].fingerprint(run) or "new", run.kept) as run.staging:
            for step in steps:
                _take(step, run)
            if any((run.staging / name).exists() for step in steps for name in step.outputs):
                run.manifest.moodmap = version("moodmap")
                _write_manifest(run, run.staging / kind.marker)
        if run.reads_input and not run.kept:
            held.discard_unfinished()
    return run.manifest


def _take(step: Step, run: Run) -> None:
    made_from, note = step.fingerprint(run), run.staging / PROGRESS / f"{step.name}.json"
    if made_from and note.exists():
        noted = RunManifest.model_validate_json(note.read())
        if noted.stamps[step.name] == _stamp_staged(step, run, made_from):
            console.print(f"Going on from the stage `{step.name}` of an unfinished run.")
            run.manifest = noted
            return
    for place in (note, *(run.staging / name for name in step.outputs)):
        place.delete()  # whatever a failed run left
    if made_from and run.earlier and _is_current(step, run, run.earlier, made_from):
        console.print(f"Skipping the stage `{step.name}`: its input and settings are as before.")
        run.manifest = run.earlier.model_copy(deep=True)
        run.kept.update(step.outputs)
        return
    step.execute(run)
    if made_from:
        run.manifest.stamps |= {step.name: _stamp_staged(step, run, made_from)}
        # A note that is there is whole.
        _write_manifest(run, run.staging / ".note")
        (run.staging / ".note").move(note)


def _is_current(step: Step, run: Run, earlier: RunManifest, made_from: str) -> bool:
    stamp = earlier.stamps.get(step.name)
    if stamp is None or stamp.made_from != made_from:
        return False
    files = (file for file in run.earlier_files if entry_of(file) in step.outputs)
    return stamp.files == digest_files(run.out, files)


def _stamp_staged(step: Step, run: Run, made_from: str) -> Stamp:
    files = digest_files(run.staging, run.staging.files_in(step.outputs))
    return Stamp(made_from=made_from, files=files)


def _write_manifest(run: Run, file: Location) -> None:
    run.manifest.seconds |= run.stopwatch.seconds
    file.write(run.manifest.to_bytes())
