"""The tweets of each spike: which subjects they have, and some of their texts."""

from collections.abc import Sequence

import numpy as np
import polars as pl
import pyarrow as pa

from moodmap_udfs.analysis.followed import Members, add_up, best_copies, tally, texts_at
from moodmap_udfs.runtime.batches import Batches
from moodmap_udfs.runtime.summaries import Summary


def pick_spikes(batches: Batches, *, spikes: Sequence[tuple[int, int, int, int]]) -> Batches:
    """Give each marked tweet once for each `spike` that it is in, and drop the others.

    A spike is a subject, an emotion, and its first and last period.
    """
    for batch in batches:
        members = Members.of(batch)
        periods = batch["period"].to_numpy()[members.tweets]
        tweets = [
            members.tweets[
                (members.subjects == subject)
                & (members.emotions == emotion)
                & (periods >= first)
                & (periods <= last)
            ]
            for subject, emotion, first, last in spikes
        ]
        numbers = np.repeat(np.arange(len(spikes), dtype=np.int32), list(map(len, tweets)))
        yield batch.take(np.concatenate(tweets)).append_column("spike", pa.array(numbers))


def tweets_by_spike() -> Summary:
    def of_batch(batch: pa.RecordBatch) -> pl.DataFrame:
        return tally(Members.of(batch).table(spike=batch["spike"].to_numpy()))

    return Summary(of_batch, add_up)


def texts_of_spikes(most: int) -> Summary:
    """Keep the `most` texts of lowest hash of each spike, whose number is their `subject`."""
    wording = pl.col("wording")
    is_early = wording <= wording.unique().bottom_k(most).max().over("subject")

    def of_batch(batch: pa.RecordBatch) -> pl.DataFrame:
        columns = pl.DataFrame(batch.select(["spike", "wording", "theme", "followed"]))
        few = columns.rename({"spike": "subject"}).with_row_index().filter(is_early)
        texts = texts_at(batch, few["index"].to_numpy())
        return best_copies(texts.hstack(few.drop("index", "wording")).with_columns(emotion=0))

    return Summary(of_batch, lambda rows: best_copies(rows.filter(is_early)))
