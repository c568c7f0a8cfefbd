"""Find the files of an input, and pass over those that hold no posts."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from urllib.parse import unquote

from pyspark.errors import AnalysisException
from pyspark.sql import SparkSession

from moodmap.errors import InputError
from moodmap.sources.formats.sniffing import File
from moodmap.storage.inventory import is_complete
from moodmap.storage.layouts import KINDS, TWEETS
from moodmap.storage.manifest import read_manifest
from moodmap.storage.paths import Location, locate
from moodmap.storage.stored_tweets import parts_of, read_stored_tweets
from moodmap.storage.transaction import recover

NOTE_TWEETS = re.compile(r"/note-tweet(?:-part\d+)?\.js$")
_ARCHIVED_POSTS = re.compile(rf"/(?:tweets?(?:-part\d+)?\.js|outbox\.json)$|{NOTE_TWEETS.pattern}")
# Spark's rule, and the file that Excel keeps beside a workbook that is open.
_HIDDEN = re.compile(r"(?:^|/)(?:[._]|~\$)")


@dataclass(frozen=True)
class Listing:
    files: Sequence[File] = ()
    passed_over: Sequence[str] = ()


def pattern_of(source: str) -> str:
    """A name such as `tweets[1].csv` is a glob only if no file has it."""
    location = locate(source)
    return location.pattern if location.exists() else location.uri


def list_files(spark: SparkSession, source: str) -> Listing:
    """List a file, folder or glob by Spark's rules, which skip names that start with _ or a dot."""
    recover(locate(source), TWEETS)
    reader = spark.read.format("binaryFile").option("recursiveFileLookup", True)
    try:
        listed = reader.load(pattern_of(source)).inputFiles()
    except AnalysisException as error:
        raise InputError(f"{source} does not exist. Give a file, folder or glob.") from error
    paths = sorted(unquote(uri).removeprefix("file://") for uri in listed if "/~$" not in uri)
    ours = _output_folders(paths)
    inside = tuple(f"{folder}/" for folder in ours)
    if others := [File(locate(path)) for path in paths if not path.startswith(inside)]:
        return Listing(_without_extras(others), [f"moodmap's folder {each}" for each in ours])
    if runs := {folder: read_manifest(folder) for folder in ours if is_complete(folder, TWEETS)}:
        read_stored_tweets(spark, runs)  # it fails if any is lost
        return Listing([File(part) for folder in runs for part in parts_of(folder)])
    raise InputError(f"{source} has no files of posts, or only ones that start with _ or a dot.")


def members_of(archive: File) -> list[File]:
    """List the files in a zip file. A workbook is one too, and gives none."""
    members = archive.list_members()
    if {"[Content_Types].xml", "mimetype"}.intersection(members):
        return []
    files = [File(archive.location, name) for name in members if not _HIDDEN.search(name)]
    if not files:
        raise InputError(f"{archive} has no files, or only ones that start with _ or a dot.")
    return _without_extras(files)


def _output_folders(paths: Sequence[str]) -> list[Location]:
    places = (path.rpartition("/") for path in paths)
    marked = (
        (locate(folder), kind)
        for folder, _, name in places
        for kind in KINDS
        if name == kind.marker
    )
    return list(dict.fromkeys(folder for folder, kind in marked if is_complete(folder, kind)))


def _without_extras(files: list[File]) -> list[File]:
    """The rest of an account's archive is likes, messages, media and a viewer."""
    posts = [file for file in files if _ARCHIVED_POSTS.search(str(file))]
    if posts and any(str(file).endswith(("/manifest.js", "/actor.json")) for file in files):
        return posts
    return [file for file in files if file in posts or not (posts and file.suffix == ".js")]
