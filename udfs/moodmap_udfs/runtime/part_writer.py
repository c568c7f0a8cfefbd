"""Write a task's annotated tweets as one Parquet file."""

import itertools
from collections.abc import Iterator
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

# Parquet would try a dictionary on each of these, and give up only after a page.
VARIED = ("id", "text", "created_at", "confidence", "wording", "key", "name")


def write_part(batches: Iterator[pa.RecordBatch], file: Path) -> Iterator[pa.RecordBatch]:
    """Give rows of `file`, `emotion` and its number of `tweets`."""
    if (first := next(batches, None)) is None:
        return
    repeating = [name for name in first.schema.names if name not in VARIED]
    filtered_by = [name for name in first.schema.names if name not in ("text", "entities")]
    with pq.ParquetWriter(
        file,
        first.schema,
        use_dictionary=[*repeating, "entities.list.element.type"],
        write_statistics=filtered_by,
        store_schema=False,
    ) as writer:
        for batch in itertools.chain([first], batches):
            writer.write_batch(batch)
            emotions, tweets = batch["emotion"].value_counts().flatten()
            names = pa.repeat(file.name, len(tweets))
            yield pa.record_batch({"file": names, "emotion": emotions, "tweets": tweets})
