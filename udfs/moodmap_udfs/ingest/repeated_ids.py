"""Find repeated ids by their hashes."""

import numpy as np
import polars as pl
import pyarrow as pa


def as_keys(batch: pa.RecordBatch) -> pl.DataFrame:
    return pl.DataFrame({"key": batch["hash"]})


def find_repeats(hashes: pl.DataFrame) -> pl.DataFrame:
    """Give the number of hashes, and those that occur more than once."""
    ordered = np.sort(hashes["key"].to_numpy())
    repeats = np.unique(ordered[1:][ordered[1:] == ordered[:-1]])
    return pl.DataFrame({"rows": [len(ordered)], "repeats": pl.Series(repeats).implode()})


def list_repeats(found: pa.RecordBatch) -> pl.DataFrame:
    return pl.DataFrame({"key": found["repeats"].flatten()})
