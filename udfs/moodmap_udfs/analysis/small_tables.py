"""The small tables of the analysis: what a batch adds to each, and how those rows are merged."""

from collections.abc import Sequence

import polars as pl
import pyarrow as pa
import pyarrow.compute as pc

from moodmap_udfs.analysis.counted import Uses, authors_of
from moodmap_udfs.analysis.entity_counts import WORDINGS
from moodmap_udfs.runtime.summaries import Summary

LONGEST_TEXT = 400
NAME_SEPARATOR = " , "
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


def sampled_posts(fraction: float, most: int) -> Summary:
    """Give the `most` texts of lowest hash, with `names` and `emotion`. `fraction` spares work."""

    def of_batch(batch: pa.RecordBatch) -> pl.DataFrame:
        few = batch.filter(batch["wording"].to_numpy() <= fraction * WORDINGS)
        names = pl.Series(few["spellings"]).list.head(_NAMES_A_TEXT).list.join(NAME_SEPARATOR)
        rows = pl.DataFrame(few.select(["wording", "emotion", "text"]))
        return rows.with_columns(pl.col("text").str.head(LONGEST_TEXT), names=names.fill_null(""))

    def merge(rows: pl.DataFrame) -> pl.DataFrame:
        is_early = pl.col("wording") <= pl.col("wording").unique().bottom_k(most).max()
        in_order = rows.drop_nulls().filter(is_early).sort(rows.columns)
        return in_order.unique("wording", keep="first", maintain_order=True)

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
