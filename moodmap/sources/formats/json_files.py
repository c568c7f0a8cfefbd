"""JSON: an object a line, or an array of them, or any run of them."""

import codecs
import json
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as F
from pyspark.sql.types import StructType

from moodmap.errors import InputError
from moodmap.options import ReadOptions
from moodmap.sources.formats.sniffing import SAMPLE_BYTES, File, FileSample
from moodmap.sources.formats.whole_files import parse_streams, read_pieces
from moodmap.sources.schema.discovered import DiscoveredSchema
from moodmap.sources.schema.mapping import Fields, choose_fields
from moodmap.sources.schema.projection import (
    REJECT_REASON,
    ROW,
    SOURCE,
    select_fields,
    string_schema,
)
from moodmap_udfs.ingest import MAX_LINE
from moodmap_udfs.ingest.json_records import documents_of, json_documents
from moodmap_udfs.ingest.records import BadRecord

_START = re.compile(
    r"""\s*+(?:window\.YTD\.|\[\s*+(?:[{"]|]\s*+\Z)|(?:.*+\n){0,3}?\s*+\{\s*+["'}])"""
)


@dataclass(frozen=True)
class JsonLayout:
    fields: Fields
    has_lines: bool  # of UTF-8, an object each: Spark can then split the file between tasks
    encoding: str | None

    @staticmethod
    def recognises(sample: FileSample) -> bool:
        return bool(_START.match(sample.text))

    @staticmethod
    def of(sample: FileSample, options: ReadOptions) -> list["JsonLayout"]:
        if not (written := _first_documents(sample)):
            return []
        found = DiscoveredSchema.of_documents(json.loads(each, strict=False) for each in written)
        fields = choose_fields(found, options, str(sample.file))
        is_utf8 = codecs.lookup(sample.encoding or "utf-8").name.startswith("utf-8")
        has_lines = is_utf8 and _are_lines(sample.text, written)
        return [JsonLayout(fields, has_lines, None if has_lines else sample.encoding)]

    def read(self, spark: SparkSession, files: Sequence[File]) -> DataFrame:
        if self.has_lines:
            documents = _lines(spark, files)
        else:
            parse = partial(json_documents, encoding=self.encoding)
            documents = parse_streams(spark, files, parse, ["value"], separator="{")
        return select_fields(self._parsed(documents), self.fields, is_json=True)

    def _parsed(self, documents: DataFrame) -> DataFrame:
        schema = StructType().add("record", string_schema(self.fields.read())).add(ROW, "string")
        settings = {"columnNameOfCorruptRecord": ROW, "allowUnquotedControlChars": "true"}
        # Unless it is wrapped, Spark drops whatever follows a line's first object without a word.
        wrapped = F.concat(F.lit('{"record":'), "value", F.lit("}"))
        # As a generator, it is computed once however many of its fields are used.
        parsed = F.inline_outer(F.array(F.from_json(wrapped, schema, settings)))
        rows = documents.select("*", parsed.alias("record", "corrupt"))
        return rows.select(
            "record.*",
            F.coalesce(REJECT_REASON, F.when(F.col("corrupt").isNotNull(), "malformed")).alias(
                REJECT_REASON
            ),
            F.coalesce(ROW, "value").alias(ROW),
            SOURCE,
        )


def _first_documents(sample: FileSample) -> list[str]:
    written: list[str] = []
    size, fault = 0, None
    for record in documents_of(sample.texts()):
        if not isinstance(record, BadRecord):
            written.append(record[0])
        elif (fault := fault or record).reason == "too_long":
            raise InputError(
                f"{sample.file} has an object of over {MAX_LINE:,} characters. "
                "Write the posts one a line, or as a plain array."
            )
        size += len(record[-1])
        if size >= SAMPLE_BYTES and written:
            break
    if fault and not written:
        raise InputError(
            f"{sample.file} looks like JSON but has no whole object: it starts {fault.row[:60]!r}. "
            'Write each post as {"text": "…"}, or add --plain-text.'
        )
    return written


def _are_lines(text: str, written: list[str]) -> bool:
    lines = {line.strip() for line in text.split("\n")}
    is_one_long_line = len(lines) == 1 and text.startswith("{") and "\n" not in written[0]
    within = [each for each in written if each in text]
    return lines.issuperset(within) and (bool(within) or is_one_long_line)


def _lines(spark: SparkSession, files: Sequence[File]) -> DataFrame:
    line = F.col("value")
    # Comparing the start is nearly free, and spares most lines the pattern.
    is_filled = line.startswith("{") | line.rlike(r"[^\s\ufeff]")
    lines = read_pieces(spark, files, None).where(is_filled)
    is_long = F.octet_length(line) > MAX_LINE
    # Files joined into one keep their byte-order marks.
    bare = F.when(line.startswith("\ufeff"), line.substr(2, MAX_LINE)).otherwise(line)
    return lines.select(
        F.when(~is_long, bare).alias("value"),
        F.when(is_long, "too_long").alias(REJECT_REASON),
        F.when(is_long, line).alias(ROW),
        SOURCE,
    )
