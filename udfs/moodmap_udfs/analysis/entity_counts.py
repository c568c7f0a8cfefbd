"""Count entities: list each batch's uses of them, then add up all the uses of each key."""

from collections.abc import Sequence

import numpy as np
import polars as pl
import pyarrow as pa
import pyarrow.compute as pc

from moodmap_udfs.analysis.counted import Uses, authors_of, emotion_numbers, entities_in, groups_of
from moodmap_udfs.analysis.measures import Baseline, with_measures, with_net_scores
from moodmap_udfs.emotions import TOWARDS, opposed_polarities
from moodmap_udfs.entities.spans import MENTION, SPAN_TYPES
from moodmap_udfs.hashing import hash_words

# An entity with more distinct texts is measured on a sample of this many: those of lowest hash.
MOST_TEXTS = 20_000
WORDINGS = 2**63  # a wording is a hash below this
# A text that lists a dozen accounts, or names, says little about each. These many count in full.
_WHOLE_MENTIONS, _WHOLE_NAMES = 3, 6
_NO_SIDE = 2  # beside -1, 0 and 1
_IS_MENTION = pl.col("type") == MENTION
_SPACED_TYPES = [SPAN_TYPES.index("PER"), SPAN_TYPES.index("LOC")]


def list_occurrences(batch: pa.RecordBatch, *, emotions: Sequence[str]) -> pl.DataFrame:
    """Give a row for each entity of each tweet. `key` is the hash of the entity's key."""
    uses = Uses.of(batch)
    types = uses.numbers(batch, "types", SPAN_TYPES).astype(np.uint8)
    whole = np.where(types == MENTION, _WHOLE_MENTIONS, _WHOLE_NAMES)
    weights = np.minimum(whole / entities_in(batch)[uses.tweets], 1)
    numbers = uses.emotion_numbers(batch, emotions)
    towards = uses.numbers(batch, "sides", TOWARDS)
    names = pc.coalesce(batch["names"].flatten(), batch["spellings"].flatten())
    return _occurrences(batch, uses, numbers, weights).with_columns(
        text=pl.Series(names.take(uses.places)),
        written_key=pl.Series(uses.values(batch, "keys")),
        type=types,
        side=np.where(towards < 0, _sides_of(emotions)[numbers], towards - 1).astype(np.int8),
    )


def list_groups(batch: pa.RecordBatch, *, emotions: Sequence[str]) -> pl.DataFrame:
    """Take each group for an entity that all its tweets name."""
    groups, tweets = pl.Series(groups_of(batch)), np.arange(len(batch))
    uses, numbers = Uses(tweets, tweets, hash_words(groups)), emotion_numbers(batch, emotions)
    return _occurrences(batch, uses, numbers, np.ones(len(batch))).with_columns(
        text=groups,
        written_key=groups,
        type=pl.lit(SPAN_TYPES.index("MISC"), pl.UInt8),
        side=_sides_of(emotions)[numbers],
    )


def _occurrences(
    batch: pa.RecordBatch, uses: Uses, emotions: np.ndarray, weights: np.ndarray
) -> pl.DataFrame:
    columns = {
        "key": uses.keys,
        "emotion": emotions,
        "wording": batch["wording"].to_numpy()[uses.tweets],
        "author": authors_of(batch).gather(uses.tweets),
        "weight": weights.astype(np.float32),
        "tweets": np.ones(len(weights), np.uint32),
    }
    return pl.DataFrame(columns)


def _sides_of(emotions: Sequence[str]) -> np.ndarray:
    """A label such as `against` is the side of a use that has no `towards`."""
    return np.array(opposed_polarities(emotions) or [_NO_SIDE] * len(emotions), np.int8)


def condensed(occurrences: pl.DataFrame) -> pl.DataFrame:
    """Bound the rows of a common key: past its sample, `wording` and `author` become null."""
    # Counting by a few bits of the hash first spares counting millions of rare keys.
    cells = (occurrences["key"].to_numpy() >> np.uint64(48)).view(np.int64)
    sizes = occurrences["key"].filter((np.bincount(cells) > MOST_TEXTS)[cells]).value_counts()
    common = sizes.filter(pl.col("count") > MOST_TEXTS)["key"]
    if common.is_empty():
        return occurrences
    is_common = occurrences["key"].is_in(common.implode())
    wording = pl.col("wording")
    is_sampled = wording <= wording.drop_nulls().unique().bottom_k(MOST_TEXTS).max()
    parts = [
        rows.with_columns(pl.when(is_sampled).then(pl.col("wording", "author")))
        .group_by(pl.exclude("author", "weight", "tweets"))
        .agg(pl.min("author", "weight"), pl.sum("tweets"))
        .select(occurrences.columns)
        for rows in occurrences.filter(is_common).partition_by("key")
    ]
    return pl.concat([occurrences.filter(~is_common), *parts])


def count_voices(occurrences: pl.DataFrame, *by: str) -> pl.DataFrame:
    """Count the distinct `texts` and the `voices` of each `key`, `emotion` and any more columns.

    A text is credited to one of its authors, and an author has one voice on a key, which is shared
    between their texts. So neither many copies of a text nor many texts of an account add any.
    """
    texts = (
        occurrences.drop_nulls("wording")
        .group_by("key", "emotion", *by, "wording")
        .agg(pl.min("author", "weight", "side"))
    )
    has_authors = texts["author"].is_not_null().any()
    speaker = pl.col("key") ^ pl.coalesce("author", "wording").cast(pl.UInt64)
    weight = pl.col("weight").cast(pl.Float64) / (pl.len().over(speaker) if has_authors else 1)
    return (
        texts.with_columns(voices=weight)
        .with_columns(**_by_side("voices"))
        .group_by("key", "emotion", *by)
        .agg(pl.len().cast(pl.Int64).alias("texts"), pl.sum("voices", *_by_side("voices")).round(4))
    )


def count_keys(
    occurrences: pl.DataFrame, *, baseline: Baseline, merged: pl.DataFrame
) -> pl.DataFrame:
    """Count, name and measure some keys, all of whose uses must be here.

    `merged` lists for some `written_key`s the other names that were `merged` with theirs.
    """
    occurrences = condensed(occurrences).cast({"tweets": pl.Int64})
    occurrences = occurrences.with_columns(**_by_side("tweets"))
    # Most keys of a large corpus are seen once, and have nothing to add up or choose between.
    is_lone = occurrences["key"].is_unique()
    lone = occurrences.filter(is_lone).with_columns(
        texts=pl.lit(1, pl.Int64), voices=pl.col("weight").cast(pl.Float64).round(4)
    )
    shared, voices = occurrences.filter(~is_lone), ["voices", *_by_side("voices")]
    totals = (
        shared.group_by("key", "emotion")
        .agg(pl.sum("tweets", *_by_side("tweets")), pl.min("side"))
        .join(count_voices(shared), on=["key", "emotion"], how="left")
        .join(commonest_names(shared), on="key")
        .join(sampled_fractions(shared), on="key", how="left")
        .with_columns(pl.col(voices).fill_null(0), texts=all_texts())
        .drop("fraction")
    )
    both = pl.concat([lone.with_columns(**_by_side("voices")).select(totals.columns), totals])
    counts = with_net_scores(both.with_columns(has_side=pl.col("side") != _NO_SIDE))
    counts = with_measures(counts, baseline)
    return counts.join(merged, on="written_key", how="left").with_columns(
        emotion=pl.lit(pl.Series(baseline.emotions)).gather("emotion"),
        type=pl.lit(pl.Series(SPAN_TYPES)).gather("type"),
        key="written_key",
        name="text",
    )


def _by_side(column: str) -> dict[str, pl.Expr]:
    sides = {"for": 1, "against": -1}
    return {
        f"{column}_{name}": pl.col(column) * (pl.col("side") == side)
        for name, side in sides.items()
    }


def sampled_fractions(occurrences: pl.DataFrame) -> pl.DataFrame:
    """Give the `fraction` of its texts that each sampled key's sample is."""
    sampled = occurrences.filter(pl.col("wording").is_null())["key"]
    rows = occurrences.filter(pl.col("key").is_in(sampled.implode()))
    return rows.group_by("key").agg(fraction=pl.max("wording") / float(WORDINGS))


def all_texts() -> pl.Expr:
    estimate = pl.col("texts").fill_null(0) / pl.col("fraction").fill_null(1)
    return estimate.round().cast(pl.Int64).clip(1, pl.col("tweets"))


def commonest_names(occurrences: pl.DataFrame) -> pl.DataFrame:
    spellings = occurrences.group_by("key", "text", "type").agg(
        pl.sum("tweets"), pl.first("written_key")
    )
    # Between equals, `Canada` is better than `CANADA` or `canada`.
    text = pl.col("text")
    is_plain = (text == text.str.to_uppercase()) | (text == text.str.to_lowercase())
    # People and places lose their spaces only to hashtags.
    is_spaced = text.str.contains(" ", literal=True) & pl.col("type").is_in(_SPACED_TYPES)
    votes = spellings.with_columns(pl.col("tweets") * pl.when(is_spaced).then(20).otherwise(1))
    names = _commonest(votes, ["written_key", "text"], is_plain)
    return names.join(_commonest(spellings, ["type"]), on="key")


def _commonest(spellings: pl.DataFrame, columns: list[str], *ties: pl.Expr) -> pl.DataFrame:
    """A mention is chosen only for a key that is never written as a name."""
    is_lone = spellings["key"].is_unique()
    rivals = spellings.filter(~is_lone).group_by("key", *columns, is_mention=_IS_MENTION)
    best_first = rivals.agg(pl.sum("tweets")).sort("is_mention", -pl.col("tweets"), *ties, *columns)
    chosen = best_first.unique("key", keep="first").select("key", *columns)
    return pl.concat([spellings.filter(is_lone).select("key", *columns), chosen])
