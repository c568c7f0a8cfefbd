"""JSON: an object a line, or an array of them, or any run of them."""

import codecs
import json
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from itertools import islice
from typing import Literal

from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as F
from pyspark.sql.types import StructType

from moodmap.errors import InputError
from moodmap.options import ReadOptions
from moodmap.sources.formats.sniffing import SAMPLE_BYTES, File, FileSample
from moodmap.sources.formats.whole_files import parse_files, read_pieces
from moodmap.sources.schema.discovered import DiscoveredSchema
from moodmap.sources.schema.fields import Fields
from moodmap.sources.schema.mapping import choose_fields
from moodmap.sources.schema.projection import (
    REJECT_REASON,
    ROW,
    SOURCE,
    SourceRows,
    select_fields,
    string_schema,
)
from moodmap_udfs.ingest import MAX_DOCUMENT, MAX_LINE
from moodmap_udfs.ingest.json_records import (
    documents_of,
    json_documents,
    json_table,
    pandas_rows,
    rows_in,
)
from moodmap_udfs.ingest.records import BadRecord, raw_lines

_START = re.compile(
    r"""\s*+(?:window\.YTD\.|\[\s*+(?:[{"]|]\s*+\Z)|(?:.*+\n){0,3}?\s*+\{\s*+["'}])"""
)


_SAMPLE_ROWS = 1000

Framing = Literal["lines", "packed lines", "objects", "table"]


@dataclass(frozen=True)
class JsonLayout:
    fields: Fields
    framing: Framing  # only plain lines can Spark share out between tasks
    encoding: str

    @staticmethod
    def recognises(sample: FileSample) -> bool:
        return bool(_START.match(sample.text))

    @staticmethod
    def of(sample: FileSample, options: ReadOptions) -> list["JsonLayout"]:
        framing, documents = _first_documents(sample)
        if not documents:
            return []
        fields = choose_fields(DiscoveredSchema.of_documents(documents), options, str(sample.file))
        return [JsonLayout(fields, framing, sample.encoding)]

    def read(self, spark: SparkSession, files: Sequence[File]) -> SourceRows:
        if self.framing == "lines":
            documents = _documents_in(read_pieces(spark, files, None))
        elif self.framing == "packed lines":
            documents = _documents_in(
                parse_files(spark, files, raw_lines, ["value"], separator="\n")
            )
        else:
            records = json_table if self.framing == "table" else json_documents
            parse = partial(records, encoding=self.encoding)
            documents = parse_files(spark, files, parse, ["value"], separator="{")
        return select_fields(
            self._parsed(documents), self.fields, encoding=self.encoding, is_json=True
        )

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


def _first_documents(sample: FileSample) -> tuple[Framing, list[dict]]:
    written: list[str] = []
    size, fault = 0, None
    for record in documents_of(sample.read_on(2 * MAX_LINE)):
        if not isinstance(record, BadRecord):
            written.append(record[0])
        elif (fault := fault or record).reason == "too_long":
            return "table", _rows_of_large_object(sample)
        size += len(record[-1])
        if size >= SAMPLE_BYTES and written:
            break
    if fault and not written:
        raise InputError(
            f"{sample.file} looks like JSON but has no whole object: it starts {fault.row[:60]!r}. "
            'Write each post as {"text": "…"}, or add --plain-text.'
        )
    documents = [json.loads(each, strict=False) for each in written]
    if len(documents) == 1 and (rows := pandas_rows(documents[0])):
        return "table", list(islice(rows, _SAMPLE_ROWS))
    is_utf8 = codecs.lookup(sample.encoding).name.startswith("utf-8")
    if not (written and is_utf8 and _are_lines(sample.text, written)):
        return "objects", documents
    return "packed lines" if sample.file.is_packed else "lines", documents


def _rows_of_large_object(sample: FileSample) -> list[dict]:
    """One object may hold all of a file's posts, as in a large `outbox.json`."""
    text, rows = "".join(sample.read_on(MAX_DOCUMENT)).lstrip("\ufeff"), []
    with suppress(ValueError, RecursionError):
        if len(text) <= MAX_DOCUMENT and isinstance(whole := json.loads(text, strict=False), dict):
            rows = list(islice(rows_in(whole), _SAMPLE_ROWS))
    if not rows:
        raise InputError(
            f"{sample.file} has an object of over {MAX_LINE:,} characters, which is not one list "
            f"or table of under {MAX_DOCUMENT:,}. Write the posts one a line, or as a plain array."
        )
    return rows


def _are_lines(text: str, written: list[str]) -> bool:
    lines = {line.strip() for line in text.split("\n")}
    is_one_long_line = len(lines) == 1 and text.startswith("{") and "\n" not in written[0]
    within = [each for each in written if each in text]
    return lines.issuperset(within) and (bool(within) or is_one_long_line)


def _documents_in(lines: DataFrame) -> DataFrame:
    line = F.col("value")
    # Comparing the start is nearly free, and spares most lines the pattern.
    is_filled = line.startswith("{") | line.rlike(r"[^\s\ufeff]")
    is_long = F.octet_length(line) > MAX_LINE
    # Files joined into one keep their byte-order marks.
    bare = F.when(line.startswith("\ufeff"), line.substr(2, MAX_LINE)).otherwise(line)
    return lines.where(is_filled).select(
        F.when(~is_long, bare).alias("value"),
        F.when(is_long, "too_long").alias(REJECT_REASON),
        F.when(is_long, line).alias(ROW),
        SOURCE,
    )
