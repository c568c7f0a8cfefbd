"""Group the rows of a DataFrame by key, as whole tables and not row by row."""

from collections.abc import Callable
from functools import partial

import polars as pl
import pyarrow as pa
from pyspark.sql.types import BinaryType, DataType, IntegerType, StructType

from moodmap.spark.arrow import fields_of
from moodmap.spark.internals import to_arrow_schema
from moodmap.spark.scan import Scan
from moodmap_udfs.runtime.buckets import gather, scatter

# A worker holds a whole bucket at once, so there are many even on few cores.
_LEAST_BUCKETS, _MOST_BUCKETS = 256, 4096
_PACKED = StructType(fields_of({"bucket": IntegerType(), "rows": BinaryType()}))


def reduce_by_key(
    rows: Scan,
    combine: Callable[[pa.RecordBatch], pl.DataFrame],
    merge: Callable[[pl.DataFrame], pl.DataFrame],
    condense: Callable[[pl.DataFrame], pl.DataFrame] | None = None,
    /,
    **columns: DataType,
) -> Scan:
    """`combine` makes each batch a table with a `key`; `merge` gets all rows of some keys.

    `condense` may shrink the tables of many batches before they are shuffled.
    """
    cores = rows.source.sparkSession.sparkContext.defaultParallelism
    buckets = min(max(_LEAST_BUCKETS, 2 * cores), _MOST_BUCKETS)
    schema = StructType(fields_of(columns))
    scattering = partial(scatter, combine=combine, condense=condense, buckets=buckets)
    packed = rows.then(scattering, _PACKED).result()
    by_bucket = Scan(packed.repartition("bucket").sortWithinPartitions("bucket"), _PACKED)
    return by_bucket.then(partial(gather, merge=merge, schema=to_arrow_schema(schema)), schema)
