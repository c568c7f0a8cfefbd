"""Group the rows of a DataFrame by key, as whole tables and not row by row."""

from collections.abc import Callable
from functools import partial
from typing import Any

import polars as pl
import pyarrow as pa
from pyspark.sql import DataFrame
from pyspark.sql.types import DataType, StructType

from moodmap.spark.arrow import (
    fields_of,
)
from moodmap.spark.internals import to_arrow_schema
from moodmap.spark.session import prepare_workers
from moodmap_udfs.runtime.buckets import gather, scatter

# A worker holds a whole bucket at once, so there are many even on few cores.
_LEAST_BUCKETS, _MOST_BUCKETS = 256, 4096


def reduce_by_key(
    frame: DataFrame,
    combine: Callable[[pa.RecordBatch], pl.DataFrame],
    merge: Callable[[pl.DataFrame], pl.DataFrame],
    condense: Callable[[pl.DataFrame], pl.DataFrame] | None = None,
    /,
    **columns: DataType,
) -> DataFrame:
    """`combine` makes each batch a table with a `key`; `merge` gets all rows of some keys.

    `condense` may shrink the tables of many batches before they are shuffled.
    """
    prepare_workers(frame.sparkSession)
    cores = frame.sparkSession.sparkContext.defaultParallelism
    buckets = min(max(_LEAST_BUCKETS, 2 * cores), _MOST_BUCKETS)
    schema = StructType(fields_of(columns))
    scattering: Any = partial(scatter, combine=combine, condense=condense, buckets=buckets)
    gathering: Any = partial(gather, merge=merge, schema=to_arrow_schema(schema))
    packed = frame.mapInArrow(scattering, "bucket int, rows binary")
    return packed.repartition("bucket").sortWithinPartitions("bucket").mapInArrow(gathering, schema)
