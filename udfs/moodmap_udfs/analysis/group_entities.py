"""Count the entities in each of a few groups."""

from collections.abc import Sequence

import numpy as np
import polars as pl
import pyarrow as pa

from moodmap_udfs.analysis.counted import Uses, group_numbers
from moodmap_udfs.analysis.entity_counts import all_texts, condensed, sampled_fractions
from moodmap_udfs.hashing import hash_pairs


def list_uses(batch: pa.RecordBatch, *, groups: Sequence[str]) -> pl.DataFrame:
    """Give a row for each use of an entity in one of the `groups`, whose place is its `segment`."""
    numbers = group_numbers(batch, groups).fill_null(-1).to_numpy()
    uses = Uses.of(batch)
    uses = uses.only(numbers[uses.tweets] >= 0)
    columns = {
        "key": hash_pairs(numbers[uses.tweets].astype(np.uint64), uses.keys),
        "segment": numbers[uses.tweets],
        "written_key": uses.values(batch, "keys"),
        "wording": batch["wording"].to_numpy()[uses.tweets],
    }
    return pl.DataFrame(columns).with_columns(tweets=pl.lit(1, pl.UInt32), author=0, weight=0)


def count_uses(uses: pl.DataFrame) -> pl.DataFrame:
    uses = condensed(uses)
    counts = uses.group_by("key").agg(
        pl.first("segment", "written_key"),
        pl.col("tweets").cast(pl.Int64).sum(),
        texts=pl.col("wording").drop_nulls().n_unique(),
    )
    counts = counts.join(sampled_fractions(uses), on="key", how="left")
    return counts.select("segment", "tweets", key="written_key", texts=all_texts())
