"""A DataFrame that may be no more than some Parquet files on a disk."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from urllib.parse import unquote, urlsplit

import pyarrow.parquet as pq
from pyspark.sql import DataFrame

from moodmap.spark.scan import Scan
from moodmap_udfs.runtime.part_reader import Part


@dataclass(frozen=True)
class ScannedTable:
    """With `parts`, workers read the files themselves, and the JVM reads nothing."""

    frame: DataFrame
    parts: Sequence[Part] = ()
    stored_as: Mapping[str, str] = field(default_factory=dict)  # where a column has another name

    def scan(self, *columns: str) -> Scan:
        chosen = self.frame.select(*columns or "*")
        if not self.parts:
            return Scan.of(chosen)
        names = {name: self.stored_as.get(name, name) for name in chosen.columns}
        return Scan.of_parts(chosen.sparkSession, self.parts, chosen.schema, names)


def files_of(frame: DataFrame) -> list[Part]:
    """List the Parquet files that a frame reads whole, unless they are not on a disk."""
    places = [urlsplit(uri) for uri in sorted(frame.inputFiles())]
    if any(place.scheme != "file" for place in places):
        return []
    paths = [unquote(place.path) for place in places]
    return [Part(path, pq.read_metadata(path).num_rows) for path in paths]
