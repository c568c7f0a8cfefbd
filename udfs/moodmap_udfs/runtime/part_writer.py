"""Write a task's rows as one Parquet file."""

import itertools
import uuid
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from moodmap_udfs.runtime.batches import Batches

# Parquet would try a dictionary on each of these, and give up only after a page.
VARIED = ("id", "text", "created_at", "confidence", "wording", "key", "name")
_FILTERED_BY = ("created_at", "lang")  # no reader could skip rows by the range of another column
_FAST_LEVEL = -3  # files as small as Snappy's, written and read in half the time


def write_part(batches: Batches, file: Path, by: Sequence[str]) -> Batches:
    """Give rows of `file`, some `values` of the columns `by`, and their number of `rows`."""
    batches = filter(len, batches)
    if (first := next(batches, None)) is None:
        return
    with _writer(file, first.schema) as writer:
        for batch in itertools.chain([first], batches):
            writer.write_batch(batch)
            tally = (
                pa.table(batch).group_by(list(by), use_threads=False).aggregate([([], "count_all")])
            )
            values = [list(row.values()) for row in tally.select(by).to_pylist()] if by else [[]]
            yield pa.record_batch(
                {
                    "file": [file.name] * len(values),
                    "values": pa.array(values, pa.list_(pa.string())),
                    "rows": tally["count_all"].to_numpy(),
                }
            )


@contextmanager
def write_whole(file: Path) -> Iterator[Callable[[pa.RecordBatch], None]]:
    """Give a function that takes batches. If it gets any, the file appears whole at the end."""
    draft = file.with_name(f".{uuid.uuid4().hex}")
    with ExitStack() as stack:
        writers: list[pq.ParquetWriter] = []

        def write(batch: pa.RecordBatch) -> None:
            if not writers:
                file.parent.mkdir(parents=True, exist_ok=True)
                writers.append(stack.enter_context(_writer(draft, batch.schema)))
            writers[0].write_batch(batch)

        yield write
    if writers:
        draft.replace(file)


def _writer(file: Path, schema: pa.Schema) -> pq.ParquetWriter:
    repeated = [name for name in schema.names if name not in VARIED]
    return pq.ParquetWriter(
        file,
        schema,
        use_dictionary=[*repeated, "entities.list.element.type"],
        compression="zstd",
        compression_level=_FAST_LEVEL,
        write_statistics=[name for name in schema.names if name in _FILTERED_BY],
        store_schema=False,
    )
