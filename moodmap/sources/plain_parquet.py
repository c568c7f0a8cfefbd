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
from moodmap.spark.scan import Scan
from moodmap.spark.shuffle import reduce_by_key
from moodmap.storage.paths import Location, has_scheme
from moodmap_udfs.ingest.plain_rows import ODD_ID, Screen, id_keys
from moodmap_udfs.ingest.repeated_ids import find_repeats, list_repeats
from moodmap_udfs.runtime.batches import Batches, with_valid_strings
from moodmap_udfs.runtime.part_reader import FILE, Part
from moodmap_udfs.runtime.part_writer import write_whole
from moodmap_udfs.runtime.summaries import Summary

_COLUMN_OF_PART = {name: name for name in CANONICAL if name != "created_at"} | {
    "time": "created_at"
}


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
        source, rows = self.source, sum(part.rows for part in self.parts)
        if plain == rows:
            rest = ingest_nothing(source.path, source.rows, source.options)
        else:
            paths = source.spark.createDataFrame(
                [(number, f"file:{quote(part.path)}") for number, part in enumerate(self.parts)],
                f"{FILE} int, {SOURCE} string",
            )
            as_stored = {stored: quoted(name).alias(stored) for name, stored in self.names.items()}
            records = (
                source.spark.read.option("datetimeRebaseMode", "CORRECTED")
                .parquet(self.aside.pattern)
                .join(F.broadcast(paths), FILE, how="inner")
                .select(*as_stored.values(), SOURCE)
            )
            frame = select_fields(records, source.rows.fields[0]).frame
            rest = ingest_rows(
                source.path, replace(source.rows, frame=frame), source.options, is_parquet=True
            )
        repaired = Counter(rest.repaired) + self.repairs.value
        return replace(rest, read=rows, repaired=dict(sorted(repaired.items())))


def find_plain_rows(source: Input, aside: Location) -> PlainRows | None:
    """Give None if the input cannot go this way. `aside` is a folder for the other rows."""
    paths = [file.location.path for file in source.listing.files]
    if (
        Filters.of(source.options)
        or not source.is_parquet
        or any(map(has_scheme, [aside.path, *paths]))
    ):
        return None
    fields = source.rows.fields[0]
    if not (names := _stored_names(fields)):
        return None
    like = source.rows.frame.select(*map(quoted, dict.fromkeys([*CANONICAL, *names])))
    footers = {str(Path(path).resolve()): pq.read_metadata(path) for path in paths}
    if not all(_fits(footer.schema.to_arrow_schema(), names, like) for footer in footers.values()):
        return None
    parts = [Part(path, footer.num_rows) for path, footer in footers.items()]
    spark, stored = source.spark, dict.fromkeys(CANONICAL, "") | names | {FILE: FILE}

    def scan(*columns: StructField) -> Scan:
        chosen = {column.name: stored[column.name] for column in columns}
        rows = Scan.of_parts(spark, parts, StructType(list(columns)), chosen)
        return rows.then(with_valid_strings, rows.schema)

    repeated = _repeated_ids(scan(like.schema["id"]))
    if len(repeated) > MOST_TO_BROADCAST or ODD_ID in repeated:
        return None
    screen = Screen(
        to_arrow_schema(like.schema), fields.damage, spark.sparkContext.broadcast(repeated)
    )
    repairs: Any = spark.sparkContext.accumulator(Counter(), AddingAccumulatorParam(Counter()))
    folder = Path(aside.path).resolve()

    def plain_rows(batches: Batches) -> Batches:
        task: Any = TaskContext.get()
        counts: Counter[str] = Counter()
        # A second attempt at the task writes the same rows under the same name.
        with write_whole(folder / f"part-{task.partitionId():05}.parquet") as write:
            yield from screen.plain_rows(batches, write, counts)
        repairs.add(counts)

    rows = scan(*like.schema, StructField(FILE, IntegerType())).then(plain_rows, like.schema)
    return PlainRows(source, like, rows, names, parts, aside, repairs)


def _stored_names(fields: Fields) -> dict[str, str] | None:
    """Give each of a tweet's columns its name in the files, if each is just one of theirs."""
    chosen = [(_COLUMN_OF_PART.get(part), choice) for part, choice in fields.parts]
    chosen += [(name, field) for name, field in fields.kept if name.lower() not in CANONICAL]
    names = {name: at[0] for name, at in chosen if name and isinstance(at, tuple) and len(at) == 1}
    is_flat = len(names) == len(chosen) and not (fields.page or fields.replies)
    return names if is_flat and "id" in names else None


def _fits(schema: pa.Schema, names: dict[str, str], like: DataFrame) -> bool:
    """Whether Arrow would read a file's columns as Spark does."""
    kinds = pa.types

    def fits(name: str, stored: pa.DataType, wanted: pa.DataType) -> bool:
        stored = stored.value_type if kinds.is_dictionary(stored) else stored
        if kinds.is_string(stored) or kinds.is_large_string(stored) or kinds.is_string_view(stored):
            return wanted == pa.string()
        if kinds.is_signed_integer(stored):
            return name == "id" or stored == wanted
        if kinds.is_timestamp(stored):
            return name == "created_at"
        return stored == wanted == pa.bool_()

    return set(names.values()) <= set(schema.names) and all(
        fits(name, schema.field(stored).type, _arrow_type(like, name))
        for name, stored in names.items()
    )


def _arrow_type(frame: DataFrame, name: str) -> pa.DataType | None:
    column = frame.schema[name]
    return (
        to_arrow_schema(StructType([column]))[0].type
        if isinstance(column.dataType, AtomicType)
        else None
    )


def _repeated_ids(ids: Scan) -> np.ndarray:
    """Give the hashes of the repeated ids: all of them, or else one too many to broadcast."""
    repeats = reduce_by_key(ids, id_keys, find_repeats, **REPEATS)
    first = methodcaller("head", MOST_TO_BROADCAST + 1)
    [found] = repeats.summarise(Summary(list_repeats, first))
    return found["key"].to_numpy().view(np.uint64)
