"""The small tables of the analysis: what a batch adds to each, and how those rows are merged."""

from collections.abc import Sequence

import numpy as np
import polars as pl
import pyarrow as pa
import pyarrow.compute as pc

from moodmap_udfs.analysis.counted import Clock, Uses, authors_of, emotion_numbers
from moodmap_udfs.analysis.entity_counts import WORDINGS
from moodmap_udfs.emotions import FEELINGS
from moodmap_udfs.hashing import HashIndex, hash_words
from moodmap_udfs.runtime.batches import Columns
from moodmap_udfs.runtime.summaries import Summary
from moodmap_udfs.text.tokens import offsets_of, unescape

LONGEST_TEXT = 400
FOLLOWED = ("followed", "followed_emotions")
_NAMES_A_TEXT = 10  # in a sample; a text's copies can mention any number of accounts


def sampled_texts(fraction: float) -> Summary:
    """Choose distinct texts by their hashes: the same ones however the tweets are partitioned."""

    def of_batch(batch: pa.RecordBatch) -> pl.DataFrame:
        few = batch.filter(batch["wording"].to_numpy() <= fraction * WORDINGS)
        return pl.DataFrame(few.select(["emotion", "wording"])).with_columns(authors_of(few))

    return Summary(of_batch, lambda rows: rows.group_by("emotion", "wording").agg(pl.min("author")))


def sampled_names(fraction: float) -> Summary:
    """Give the `key`, `text`, `type` and any listed `name` of the entities of some texts."""
    lists = {"key": "keys", "text": "spellings", "type": "types", "name": "names"}

    def of_batch(batch: pa.RecordBatch) -> pl.DataFrame:
        few = batch.filter(batch["wording"].to_numpy() <= fraction * WORDINGS)
        uses = Uses.of(few)
        columns = {column: uses.values(few, name) for column, name in lists.items()}
        return pl.DataFrame(columns | {"wording": few["wording"].take(uses.tweets)})

    def merge(rows: pl.DataFrame) -> pl.DataFrame:
        rows = rows.unique()
        is_crowded = pl.len().over("wording") > _NAMES_A_TEXT
        in_order = rows.filter(is_crowded).sort(*lists)
        firsts = in_order.filter(pl.int_range(pl.len()).over("wording") < _NAMES_A_TEXT)
        return pl.concat([rows.filter(~is_crowded), firsts])

    return Summary(of_batch, merge)


def spans_by_hour() -> Summary:
    """Give the `first` and the `last` second of each `hour`, and its `tweets`."""

    def of_batch(batch: pa.RecordBatch) -> pl.DataFrame:
        seconds = pl.Series(batch["created_at"]).drop_nulls().dt.epoch("s").to_frame("first")
        return merge(
            seconds.with_columns(
                last="first", hour=pl.col("first") // 3600, tweets=pl.lit(1, pl.Int64)
            )
        )

    def merge(rows: pl.DataFrame) -> pl.DataFrame:
        return rows.group_by("hour").agg(pl.min("first"), pl.max("last"), pl.sum("tweets"))

    return Summary(of_batch, merge)


def tweets_by_period(clock: Clock, emotions: Sequence[str]) -> Summary:
    def of_batch(batch: pa.RecordBatch) -> pl.DataFrame:
        return _tally(period=clock.periods_of(batch), emotion=emotion_numbers(batch, emotions))

    return Summary(of_batch, _add_up)


def find_followed(
    batch: pa.RecordBatch, *, keys: Sequence[str], emotions: Sequence[str]
) -> Columns:
    """List those of some `keys` that each tweet names, and their emotions, both by number."""
    uses = Uses.of(batch)
    found = HashIndex.of(hash_words(keys)).find(uses.keys)
    uses = uses.only(found >= 0)
    offsets = offsets_of(np.bincount(uses.tweets, minlength=len(batch)))
    lists = zip(FOLLOWED, (found[found >= 0], uses.emotion_numbers(batch, emotions)), strict=True)
    return {name: pa.ListArray.from_arrays(offsets, values) for name, values in lists}


def uses_by_period(clock: Clock) -> Summary:
    """`key` is a place among the keys that are followed."""

    def of_batch(batch: pa.RecordBatch) -> pl.DataFrame:
        found, emotions, tweets = _followed(batch)
        return _tally(key=found, period=clock.periods_of(batch)[tweets], emotion=emotions)

    return Summary(of_batch, _add_up)


def uses_by_feeling(emotions: Sequence[str]) -> Summary:
    """`key` is a place among the keys that are followed, and `feeling` one among the FEELINGS.

    An entity that does not share its tweet's emotion does not share its feeling either.
    """

    def of_batch(batch: pa.RecordBatch) -> pl.DataFrame:
        found, numbers, tweets = _followed(batch)
        feelings = pc.index_in(batch["feeling"], pa.array(list(FEELINGS))).take(tweets)
        rows = pl.DataFrame({"key": found, "feeling": feelings})
        rows = rows.filter(numbers == emotion_numbers(batch, emotions)[tweets]).drop_nulls()
        return _add_up(rows.with_columns(tweets=pl.lit(1, pl.Int64)))

    return Summary(of_batch, _add_up)


def texts_of(keys: Sequence[str], emotions: Sequence[str], fractions: np.ndarray) -> Summary:
    """Draw a fraction of the distinct texts of each key, in a row of `fractions`, and emotion."""

    def of_batch(batch: pa.RecordBatch) -> pl.DataFrame:
        (found, numbers, tweets), wordings = _followed(batch), batch["wording"].to_numpy()
        is_drawn = wordings[tweets] < fractions[found, numbers] * WORDINGS
        is_drawn &= batch["text"].is_valid().to_numpy(zero_copy_only=False)[tweets]
        rows, which = np.unique(tweets[is_drawn], return_inverse=True)
        few = batch.select(["wording", "confidence", "text", "author", "is_retweet"]).take(rows)
        # Cut first, or a long text would be copied whole for each of its entities.
        texts = pl.DataFrame(few.select(["wording", "confidence"])).with_columns(
            authors_of(few), text=unescape(few["text"]).str.head(LONGEST_TEXT + 1)
        )
        return merge(
            texts[which].with_columns(
                key=pl.Series(keys, dtype=pl.String)[found[is_drawn]],
                emotion=pl.Series(emotions, dtype=pl.String)[numbers[is_drawn]],
            )
        )

    def merge(rows: pl.DataFrame) -> pl.DataFrame:
        is_retweet = pl.col("text").str.starts_with("RT @")  # an original is better
        best_first = rows.sort(is_retweet, "text", "author", "confidence")
        return best_first.unique(["key", "emotion", "wording"], keep="first")

    return Summary(of_batch, merge)


def top_counts(most: int) -> Summary:
    """Keep each emotion's `most` commonest entities, and as many of its most distinctive."""

    def merge(counts: pl.DataFrame) -> pl.DataFrame:
        tweets, is_leaning = pl.col("tweets"), pl.col("low") > 0
        # Finding the least count that can be among them spares a sort of millions of rare names.
        likely = counts.filter((tweets >= tweets.top_k(most).min().over("emotion")) | is_leaning)
        orders = (likely.sort(-tweets, "key"), by_distinctiveness(likely))
        firsts = (each.filter(pl.int_range(pl.len()).over("emotion") < most) for each in orders)
        return pl.concat(firsts).unique(["emotion", "key"])

    return Summary(lambda batch: merge(pl.DataFrame(batch)), merge)


def by_distinctiveness(counts: pl.DataFrame) -> pl.DataFrame:
    """Keep the rows whose interval is above zero, the surest first."""
    leaning = counts.filter(pl.col("low") > 0)
    return leaning.sort(~pl.col("is_distinctive"), -pl.col("low"), "key")


def rows_with(column: str, values: Sequence[str]) -> Summary:
    def of_batch(batch: pa.RecordBatch) -> pl.DataFrame:
        return pl.DataFrame(batch.filter(pc.is_in(batch[column], pa.array(values, pa.string()))))

    return Summary(of_batch, lambda rows: rows)


def commonest_by_segment(most: int) -> Summary:
    def merge(counts: pl.DataFrame) -> pl.DataFrame:
        in_order = counts.sort("segment", -pl.col("tweets"), "key")
        return in_order.filter(pl.int_range(pl.len()).over("segment") < most)

    return Summary(lambda batch: merge(pl.DataFrame(batch)), merge)


def _followed(batch: pa.RecordBatch) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Give the key's place, the emotion's and the tweet, for each use of a key that is followed."""
    keys, emotions = (batch[name].flatten().to_numpy() for name in FOLLOWED)
    return keys, emotions, batch["followed"].value_parent_indices().to_numpy()


def _tally(**columns: np.ndarray) -> pl.DataFrame:
    rows = pl.DataFrame(columns).filter(pl.col("period") >= 0)
    return _add_up(rows.with_columns(tweets=pl.lit(1, pl.Int64)))


def _add_up(rows: pl.DataFrame) -> pl.DataFrame:
    return rows.group_by(pl.exclude("tweets")).agg(pl.sum("tweets"))
