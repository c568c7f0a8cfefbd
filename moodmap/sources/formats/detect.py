"""Tell the formats of files from their first bytes, and read those of one layout together."""

import codecs
import re
from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import replace
from typing import Protocol

from pyspark.sql import SparkSession

from moodmap.errors import InputError
from moodmap.options import ReadOptions
from moodmap.sources.formats.delimited import CsvLayout, PlainLayout
from moodmap.sources.formats.excel import SheetLayout
from moodmap.sources.formats.json_files import JsonLayout
from moodmap.sources.formats.long_posts import with_long_posts
from moodmap.sources.formats.sniffing import File, FileSample
from moodmap.sources.listing import NOTE_TWEETS, members_of
from moodmap.sources.schema.projection import SourceRows

_MARKUP = re.compile(r"\s*<(?:!doctype|html|\?xml)", re.IGNORECASE)


class Layout(Hashable, Protocol):
    """How one file is laid out."""

    def read(self, spark: SparkSession, files: Sequence[File]) -> SourceRows: ...


def is_parquet(files: Sequence[File]) -> bool:
    return all(
        file.suffix == ".parquet" or FileSample.of(file, None).content.startswith(b"PAR1")
        for file in files
    )


def read_files(
    spark: SparkSession, files: Sequence[File], options: ReadOptions
) -> SourceRows | None:
    """Give None if every file is empty."""
    try:
        codecs.lookup(options.encoding or "utf-8")
    except LookupError as error:
        raise InputError(f"There is no encoding {options.encoding!r}. Check --encoding.") from error
    by_layout: dict[Layout, list[File]] = defaultdict(list)
    passed_over: list[str] = []
    notes = []
    for sample in _samples(files, options.encoding):
        if NOTE_TWEETS.search(str(sample.file)):
            notes.append(sample)
            continue
        for layout in _layouts(sample, options, passed_over):
            by_layout[layout].append(sample.file)
    plain = [alike[0] for layout, alike in by_layout.items() if isinstance(layout, PlainLayout)]
    if 0 < len(plain) < len(by_layout):
        raise InputError(
            f"{plain[0]} is plain text among files of other formats, and may be no posts at all. "
            f"{'Unzip them, and choose' if plain[0].member else 'Choose'} the files with a quoted "
            "glob, such as 'folder/*.csv'."
        )
    if not by_layout:
        return None
    rows = SourceRows.union([layout.read(spark, alike) for layout, alike in by_layout.items()])
    return replace(rows, frame=with_long_posts(rows.frame, notes), passed_over=passed_over)


def check_whole(files: Sequence[File]) -> None:
    for sample in _samples(files, None):
        sample.file.check_whole()


def _samples(files: Sequence[File], encoding: str | None) -> Iterator[FileSample]:
    for file in files:
        sample = FileSample.of(file, encoding)
        is_zip = sample.content.startswith(b"PK\x03\x04") and not file.member
        members = members_of(file) if is_zip and file.suffix != ".xlsx" else []
        yield from (FileSample.of(member, encoding) for member in members) if members else [sample]


def _layouts(sample: FileSample, options: ReadOptions, passed_over: list[str]) -> Sequence[Layout]:
    if sample.content.startswith(b"PAR1"):
        remedy = "Unzip it." if sample.file.member else "Choose one kind with a quoted glob."
        raise InputError(f"{sample.file} is Parquet among other files. {remedy}")
    if SheetLayout.recognises(sample):
        return SheetLayout.of(sample, options, passed_over)
    _check_is_text(sample)
    if not sample.text.strip():
        return []
    if options.plain_text:
        return [PlainLayout.of(sample, options)]
    if JsonLayout.recognises(sample) and not CsvLayout.starts_with_header(sample, options):
        return JsonLayout.of(sample, options)
    if PlainLayout.recognises(sample, options):
        return [PlainLayout.of(sample, options)]
    return [CsvLayout.of(sample, options, passed_over)]


def _check_is_text(sample: FileSample) -> None:
    if sample.file.suffix == ".bson":
        raise InputError(
            f"{sample.file} is a MongoDB dump. Load it with mongorestore, and give the address."
        )
    if sample.content[257:262] == b"ustar":
        raise InputError(f"{sample.file} is a tar archive. Unpack it, and give the folder.")
    controls = len(re.findall("[\0-\x08\x0e-\x1a]", sample.text[:2000]))
    if controls > len(sample.text[:2000]) / 25 or _MARKUP.match(sample.text):
        raise InputError(
            f"{sample.file} is not Parquet, JSON, CSV, a workbook or plain text. Choose the files "
            "with a quoted glob, or name their encoding with --encoding."
        )
