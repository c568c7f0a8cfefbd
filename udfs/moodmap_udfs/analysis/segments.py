"""Count the entities in each of a few segments of a corpus, such as its spikes or its groups."""

from collections.abc import Callable, Sequence

import numpy as np
import polars as pl
import pyarrow as pa
import pyarrow.compute as pc

from moodmap_udfs.analysis.counted import Clock, emotion_numbers, first_uses, groups_of
from moodmap_udfs.analysis.entity_counts import all_texts, condensed, sampled_fractions
from moodmap_udfs.hashing import hash_pairs, hash_words

Segmenter = Callable[[pa.RecordBatch], np.ndarray]  # gives each tweet's segment, or -1


def by_group(batch: pa.RecordBatch, *, groups: Sequence[str]) -> np.ndarray:
    return pc.index_in(groups_of(batch), pa.array(groups, pa.string())).fill_null(-1).to_numpy()


def by_spike(
    batch: pa.RecordBatch, *, clock: Clock, emotions: Sequence[str], spikes: np.ndarray
) -> np.ndarray:
    """`spikes` has a segment for each period and emotion."""
    periods = clock.periods_of(batch)
    return np.where(periods >= 0, spikes[periods, emotion_numbers(batch, emotions)], -1)


def list_uses(batch: pa.RecordBatch, *, segment_of: Segmenter) -> pl.DataFrame:
    """Give a row for each entity of each tweet in a segment, and one with no key for the tweet."""
    segments = segment_of(batch)
    within, segments = batch.filter(segments >= 0), segments[segments >= 0].astype(np.int32)
    keys = within["keys"].flatten()
    hashes = hash_words(keys)
    places, tweets = first_uses(within, within["keys"], hashes)
    tweets = np.append(tweets, np.arange(len(within)))
    hashes = np.append(hashes[places], np.zeros(len(within), np.uint64))
    uses = {
        "key": hash_pairs(segments[tweets].astype(np.uint64), hashes),
        "segment": segments[tweets],
        "written_key": pa.concat_arrays([keys.take(places), pa.nulls(len(within), keys.type)]),
        "wording": within["wording"].to_numpy()[tweets],
    }
    return pl.DataFrame(uses).with_columns(tweets=pl.lit(1, pl.UInt32), author=0, weight=0)


def count_uses(uses: pl.DataFrame) -> pl.DataFrame:
    uses = condensed(uses)
    counts = uses.group_by("key").agg(
        pl.first("segment", "written_key"),
        pl.col("tweets").cast(pl.Int64).sum(),
        texts=pl.col("wording").drop_nulls().n_unique(),
    )
    counts = counts.join(sampled_fractions(uses), on="key", how="left")
    return counts.select("segment", "tweets", key="written_key", texts=all_texts())
