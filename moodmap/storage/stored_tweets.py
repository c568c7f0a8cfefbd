"""Read the tweets of output folders: moodmap's own files of them, and all of those."""

from collections.abc import Mapping

from pyspark.sql import DataFrame, SparkSession

from moodmap.errors import InputError
from moodmap.storage.inventory import entry_of, written_files
from moodmap.storage.layouts import TWEETS
from moodmap.storage.manifest import RunManifest
from moodmap.storage.paths import Location


def parts_of(folder: Location, table: str = "tweets") -> list[Location]:
    files = (file for file in written_files(folder, TWEETS) if entry_of(file) == table)
    return [folder / file for file in files if file.endswith(".parquet")]


def read_parts(spark: SparkSession, parts: list[Location]) -> DataFrame:
    return spark.read.parquet(*(part.pattern for part in parts), mergeSchema=True)


def read_stored_tweets(spark: SparkSession, runs: Mapping[Location, RunManifest]) -> DataFrame:
    """Fail if a folder holds fewer or more tweets than its run wrote."""
    parts = {folder: parts_of(folder) for folder in runs}
    if all(parts.values()):
        tweets = read_parts(spark, [part for some in parts.values() for part in some])
        if tweets.count() == sum(run.rows.kept for run in runs.values()):
            return tweets
    found = {
        folder: read_parts(spark, some).count() if some else 0 for folder, some in parts.items()
    }
    folder = max(runs, key=lambda each: (abs(found[each] - runs[each].rows.kept), not parts[each]))
    raise InputError(
        f"{folder / 'tweets'} holds {found[folder]:,} tweets, but its run wrote "
        f"{runs[folder].rows.kept:,}: a file is missing or changed. Restore it, or run again "
        "from the input."
    )
