"""Checks that a run will not cost the user tweets that exist nowhere else."""

from dataclasses import fields

from pyspark.sql import DataFrame

from moodmap.commands.runner import Run
from moodmap.errors import OutputError
from moodmap.options import ReadOptions
from moodmap.sources.reader import Input
from moodmap.storage.stored_tweets import parts_of, read_parts

# These say how to parse a file or how to show times, and so take nothing from stored tweets.
_HARMLESS = ("date_order", "encoding", "plain_text", "keep", "timezone", "sample_seed")


def reads_own_tweets(run: Run, source: Input) -> bool:
    """Whether the input is just the tweets of `out`. Any other use of its results is refused."""
    if run.earlier is None:
        return False
    replaced = {(run.out / file).identity() for file in run.earlier_files}
    read = {file.location.identity() for file in source.listing.files}
    if read.isdisjoint(replaced):
        return False
    if read != {part.identity() for part in parts_of(run.out)}:
        raise OutputError(
            f"{source.path} has results of {run.out} in it, which this run would replace. "
            "Choose another --out."
        )
    earlier = run.earlier.settings.model_dump()
    for option in fields(ReadOptions):
        given = getattr(source.options, option.name)
        if option.name not in _HARMLESS and given not in (option.default, earlier.get(option.name)):
            raise OutputError(
                f"{run.out} is both the input and --out, so --{option.name.replace('_', '-')} "
                "would change the only copy of its tweets. Choose another --out."
            )
    return True


def check_keeps_tweets(run: Run, tweets: DataFrame) -> None:
    """Fail unless the new tweets include all that the folder has."""
    if run.earlier is None or not (had := run.earlier.rows.kept):
        return
    # The count also covers the tweets of a part file that has gone missing.
    lost = had - tweets.count()
    if parts := parts_of(run.out):
        stored = read_parts(run.spark, parts).select("id", "text")
        lost = max(lost, stored.exceptAll(tweets.select("id", "text")).count())
    if lost > 0:
        found = f"only {had - lost:,}" if lost < had else "none"
        raise OutputError(
            f"{run.out} has {had:,} tweets, but the input now has {found} of them. Give an input "
            "with all of the day's tweets, such as a folder of the old file and the new, or add "
            "--replace."
        )
