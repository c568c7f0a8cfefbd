"""Find the files of an input, and tell their formats from their first bytes."""

import codecs
import re
from collections import defaultdict
from collections.abc import Hashable, Sequence
from typing import Protocol
from urllib.parse import unquote

from pyspark.errors import AnalysisException
from pyspark.sql import DataFrame, SparkSession

from moodmap.errors import InputError
from moodmap.options import ReadOptions
from moodmap.sources.formats.delimited import CsvLayout, PlainLayout
from moodmap.sources.formats.excel import SheetLayout
from moodmap.sources.formats.json_files import JsonLayout
from moodmap.sources.formats.sniffing import File, FileSample
from moodmap.storage.inventory import is_complete
from moodmap.storage.layouts import TWEETS
from moodmap.storage.manifest import read_manifest
from moodmap.storage.paths import locate
from moodmap.storage.stored_tweets import parts_of, read_stored_tweets
from moodmap.storage.transaction import recover

_ARCHIVED_TWEETS = re.compile(r"/tweets?(?:-part\d+)?\.js$")
_MARKUP = re.compile(r"\s*<(?:!doctype|html|\?xml)", re.IGNORECASE)


class Layout(Hashable, Protocol):
    """How one file is laid out. Files of equal layout are read together."""

    def read(self, spark: SparkSession, files: Sequence[File]) -> DataFrame: ...


def pattern_of(source: str) -> str:
    """A name such as `tweets[1].csv` is a glob only if no file has it."""
    location = locate(source)
    return location.pattern if location.exists() else location.uri


def list_files(spark: SparkSession, source: str) -> list[File]:
    """List a file, folder or glob by Spark's rules, which skip names that start with _ or a dot."""
    if (folder := locate(source)).is_folder():
        recover(folder, TWEETS)
        if is_complete(folder, TWEETS):
            read_stored_tweets(spark, {folder: read_manifest(folder)})  # fails if any is lost
            return list(map(File, parts_of(folder)))
    reader = spark.read.format("binaryFile").option("recursiveFileLookup", True)
    try:
        listed = reader.load(pattern_of(source)).inputFiles()
    except AnalysisException as error:
        raise InputError(f"{source} does not exist. Give a file, folder or glob.") from error
    names = sorted(map(unquote, listed))
    # The rest of a Twitter archive is likes, messages, media and its viewer.
    if archived := set(filter(_ARCHIVED_TWEETS.search, names)):
        is_whole = any(name.endswith("/manifest.js") for name in names)
        names = [
            name for name in names if name in archived or not (is_whole or name.endswith(".js"))
        ]
    # Excel keeps such a file beside a workbook that is open.
    files = [File(locate(name.removeprefix("file://"))) for name in names if "/~$" not in name]
    if not files:
        raise InputError(f"{source} has no files, or only ones that start with _ or a dot.")
    return files


def is_parquet(files: Sequence[File]) -> bool:
    return all(
        file.suffix == ".parquet" or FileSample.of(file, None).content.startswith(b"PAR1")
        for file in files
    )


def read_files(spark: SparkSession, files: Sequence[File], options: ReadOptions) -> list[DataFrame]:
    try:
        codecs.lookup(options.encoding or "utf-8")
    except LookupError as error:
        raise InputError(f"There is no encoding {options.encoding!r}. Check --encoding.") from error
    by_layout: dict[Layout, list[File]] = defaultdict(list)
    for file in files:
        for layout in _layouts(FileSample.of(file, options.encoding), options):
            by_layout[layout].append(file)
    plain = [alike[0] for layout, alike in by_layout.items() if isinstance(layout, PlainLayout)]
    if 0 < len(plain) < len(by_layout):
        raise InputError(
            f"{plain[0]} is plain text among files of other formats, and may be no posts at all. "
            "Choose the files with a quoted glob, such as 'folder/*.csv'."
        )
    return [layout.read(spark, alike) for layout, alike in by_layout.items()]


def _layouts(sample: FileSample, options: ReadOptions) -> Sequence[Layout]:
    if sample.content.startswith(b"PAR1"):
        raise InputError(
            f"{sample.file} is Parquet among other files. Choose one kind with a quoted glob."
        )
    if SheetLayout.recognises(sample):
        return SheetLayout.of(sample, options)
    _check_is_text(sample)
    if not sample.text.strip():
        return []
    if not options.plain_text and JsonLayout.recognises(sample):
        return JsonLayout.of(sample, options)
    is_plain = options.plain_text or PlainLayout.recognises(sample, options)
    return [(PlainLayout if is_plain else CsvLayout).of(sample, options)]


def _check_is_text(sample: FileSample) -> None:
    if sample.file.suffix == ".bson":
        raise InputError(
            f"{sample.file} is a MongoDB dump. Load it with mongorestore, and give the address."
        )
    controls = len(re.findall("[\0-\x08\x0e-\x1a]", sample.text[:2000]))
    if controls > len(sample.text[:2000]) / 25 or _MARKUP.match(sample.text):
        raise InputError(
            f"{sample.file} is not Parquet, JSON, CSV, a workbook or plain text. Choose the files "
            "with a quoted glob, or name their encoding with --encoding."
        )
