"""Count the entities in each of a few segments of a corpus, such as its spikes or its groups."""

from collections.abc import Callable, Sequence

import numpy as np
import polars as pl
import pyarrow as pa
import pyarrow.compute as pc

from moodmap_udfs.analysis.counted import Clock, Uses, emotion_numbers, groups_of
from moodmap_udfs.analysis.entity_counts import all_texts, condensed, sampled_fractions
from moodmap_udfs.hashing import hash_pairs

# It gives the segment, or -1, of some tweets of a batch under some emotions' numbers.
Segmenter = Callable[[pa.RecordBatch, np.ndarray, np.ndarray], np.ndarray]


def by_group(
    batch: pa.RecordBatch, tweets: np.ndarray, _: np.ndarray, *, groups: Sequence[str]
) -> np.ndarray:
    numbers = pc.index_in(groups_of(batch), pa.array(groups, pa.string()))
    return numbers.fill_null(-1).to_numpy()[tweets]


def by_spike(
    batch: pa.RecordBatch,
    tweets: np.ndarray,
    emotions: np.ndarray,
    *,
    clock: Clock,
    spikes: np.ndarray,
) -> np.ndarray:
    """`spikes` has a segment for each period and emotion."""
    periods = clock.periods_of(batch)[tweets]
    return np.where(periods >= 0, spikes[periods, emotions], -1)


def list_uses(
    batch: pa.RecordBatch, *, segment_of: Segmenter, emotions: Sequence[str]
) -> pl.DataFrame:
    """Give a row for each use of an entity in a segment, and one with no key for each tweet."""
    uses = Uses.of(batch)
    tweets = np.append(uses.tweets, np.arange(len(batch)))
    numbers = np.append(uses.emotion_numbers(batch, emotions), emotion_numbers(batch, emotions))
    segments = segment_of(batch, tweets, numbers).astype(np.int32)
    within = np.flatnonzero(segments >= 0)
    named = uses.only(within[within < len(uses.tweets)])
    keys, unnamed = named.values(batch, "keys"), len(within) - len(named.tweets)
    columns = {
        "key": hash_pairs(segments[within].astype(np.uint64), np.pad(named.keys, (0, unnamed))),
        "segment": segments[within],
        "written_key": pa.concat_arrays([keys, pa.nulls(unnamed, keys.type)]),
        "wording": batch["wording"].to_numpy()[tweets[within]],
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
