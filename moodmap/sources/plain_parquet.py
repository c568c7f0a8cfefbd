"""The short way through the reader, for Parquet on a disk whose columns are a tweet's own.

Workers read the files themselves, and pass on the rows that the reader would leave as they are.
They set the others aside, and those then go the usual way.
"""

from collections import Counter
from dataclasses import dataclass, replace
from operator import methodcaller
from pathlib import Path
from typing import Any
from urllib.parse import quote

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from pyspark import Accumulator, TaskContext
from pyspark.accumulators import AddingAccumulatorParam
from pyspark.sql import DataFrame
from pyspark.sql import functions as F
from pyspark.sql.types import AtomicType, IntegerType, StructField, StructType

from moodmap.sources.duplicates import MOST_TO_BROADCAST, REPEATS
from moodmap.sources.filters import Filters
from moodmap.sources.reader import Input, ingest_nothing, ingest_rows
from moodmap.sources.row_counts import Ingested
from moodmap.sources.schema.fields import CANONICAL, Fields
from moodmap.sources.schema.projection import SOURCE, select_fields
from moodmap.spark.columns import quoted
from moodmap.spark.internals import to_arrow_schema
from moodmap.spark.scan import Scan, Step
from moodmap.spark.shuffle import reduce_by_key
from moodmap.storage.paths import Location, has_scheme
from moodmap_udfs.ingest.plain_rows import ODD_ID, Screen, id_keys
from moodmap_udfs.ingest.repeated_ids import find_repeats, list_repeats
from moodmap_udfs.runtime.batches import Batches, with_valid_strings
from moodmap_udfs.runtime.part_reader import FILE, Part
from moodmap_udfs.runtime.part_writer import write_whole
from moodmap_udfs.runtime.summaries import Summary

_COLUMN_OF_PART = {part: part for part in CANONICAL} | {"time": "created_at"}


@dataclass(frozen=True)
class PlainRows:
    source: Input
    like: DataFrame  # has the columns of `scan`
    scan: Scan
    names: dict[str, str]  # each column's in the files
    parts: list[Part]
    aside: Location
    repairs: Accumulator

    def ingest_rest(self, plain: int) -> Ingested:
        """Once `scan` has given its `plain` rows, read the others. The counts are of all rows."""
        path, read, options = self.source.path, self.source.rows, self.source.options
        rows = sum(part.rows for part in self.parts)
        if plain == rows:
            rest = ingest_nothing(path, read, options)
        else:
            frame = select_fields(self._read_aside(), read.fields[0]).frame
            rest = ingest_rows(path, replace(read, frame=frame), options, is_parquet=True)
        repaired = Counter(rest.repaired) + self.repairs.value
        return replace(rest, read=rows, repaired=dict(sorted(repaired.items())))

    def _read_aside(self) -> DataFrame:
        """Give the rows back their own columns, and the names of their files."""
        spark = self.source.spark
        files = [(number, f"file:{quote(part.path)}") for number, part in enumerate(self.parts)]
        sources = spark.createDataFrame(files, f"{FILE} int, {SOURCE} string")
        as_stored = {stored: quoted(name).alias(stored) for name, stored in self.names.items()}
        rows = spark.read.option("datetimeRebaseMode", "CORRECTED").parquet(self.aside.pattern)
        return rows.join(F.broadcast(sources), FILE, "inner").select(*as_stored.values(), SOURCE)


def find_plain_rows(source: Input, aside: Location) -> PlainRows | None:
    """Give None if the input cannot go this way. `aside` is a folder for the other rows."""
    paths = [file.location.path for file in source.listing.files]
    is_on_disk = not any(map(has_scheme, [aside.path, *paths]))
    if Filters.of(source.options) or not (source.is_parquet and is_on_disk):
        return None
    spark, [fields] = source.spark, source.rows.fields
    if not (names := _stored_names(fields)):
        return None
    like = source.rows.frame.select(*map(quoted, dict.fromkeys([*CANONICAL, *names])))
    if not (parts := _list_parts(paths, names, like.schema)):
        return None

    def scan(*columns: StructField) -> Scan:
        stored = {column.name: (names | {FILE: FILE}).get(column.name, "") for column in columns}
        rows = Scan.of_parts(spark, parts, StructType(list(columns)), stored)
        return rows.then(with_valid_strings, rows.schema)

    repeated = _repeated_ids(scan(like.schema["id"]))
    if len(repeated) > MOST_TO_BROADCAST or ODD_ID in repeated:
        return None
    context = spark.sparkContext
    screen = Screen(to_arrow_schema(like.schema), fields.damage, context.broadcast(repeated))
    repairs: Any = context.accumulator(Counter(), AddingAccumulatorParam(Counter()))
    every_row = scan(*like.schema, StructField(FILE, IntegerType()))
    plain = every_row.then(_screening(screen, Path(aside.path).resolve(), repairs), like.schema)
    return PlainRows(source, like, plain, names, parts, aside, repairs)


def _screening(screen: Screen, aside: Path, repairs: Accumulator) -> Step:
    def plain_rows(batches: Batches) -> Batches:
        task: Any = TaskContext.get()
        counts: Counter[str] = Counter()
        # A second attempt at the task writes the same rows under the same name.
        with write_whole(aside / f"part-{task.partitionId():05}.parquet") as write:
            yield from screen.plain_rows(batches, write, counts)
        repairs.add(counts)

    return plain_rows


def _stored_names(fields: Fields) -> dict[str, str] | None:
    """Give each of a tweet's columns its name in the files, if each is just one of theirs."""
    chosen = [(_COLUMN_OF_PART.get(part), choice) for part, choice in fields.parts]
    chosen += [(name, field) for name, field in fields.kept if name.lower() not in CANONICAL]
    names = {name: at[0] for name, at in chosen if name and isinstance(at, tuple) and len(at) == 1}
    is_flat = len(names) == len(chosen) and not (fields.page or fields.replies)
    return names if is_flat and "id" in names else None


def _list_parts(paths: list[str], names: dict[str, str], schema: StructType) -> list[Part] | None:
    """Give None unless Arrow would read these columns of every file as Spark does."""
    if not all(isinstance(column.dataType, AtomicType) for column in schema):
        return None
    parts, wanted = [], to_arrow_schema(schema)
    for path in paths:
        footer = pq.read_metadata(path)
        found = {column.name: column.type for column in footer.schema.to_arrow_schema()}
        if not all(_fits(found.get(names[name], pa.null()), wanted.field(name)) for name in names):
            return None
        parts.append(Part(str(Path(path).absolute()), footer.num_rows))
    return parts


def _fits(stored: pa.DataType, wanted: pa.Field) -> bool:
    stored = stored.value_type if pa.types.is_dictionary(stored) else stored
    if stored in (pa.string(), pa.large_string(), pa.string_view()):
        return wanted.type == pa.string()
    if pa.types.is_signed_integer(stored):
        return wanted.name == "id" or stored == wanted.type
    if pa.types.is_timestamp(stored):
        return wanted.name == "created_at"
    return stored == wanted.type == pa.bool_()


def _repeated_ids(ids: Scan) -> np.ndarray:
    """Give the hashes of the repeated ids: all of them, or else one too many to broadcast."""
    repeats = reduce_by_key(ids, id_keys, find_repeats, **REPEATS)
    first = methodcaller("head", MOST_TO_BROADCAST + 1)
    [found] = repeats.summarise(Summary(list_repeats, first))
    return found["key"].to_numpy().view(np.uint64)
