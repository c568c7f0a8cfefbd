"""Keep each tweet once. Only hashes of ids are shuffled, and the few rows that share one."""

from dataclasses import dataclass

from pyspark.sql import DataFrame, Window
from pyspark.sql import functions as F
from pyspark.sql.types import ArrayType, DataType, LongType

from moodmap.sources.schema.projection import IDENTITY, REJECT_REASON
from moodmap.spark.internals import persist
from moodmap.spark.scan import Scan
from moodmap.spark.shuffle import reduce_by_key
from moodmap_udfs.ingest.repeated_ids import as_keys, find_repeats

IS_DUPLICATE = "_is_duplicate"
SHARES_ID = "_shares_id"

MADE_UP = "auto-"
REPEATS: dict[str, DataType] = {"rows": LongType(), "repeats": ArrayType(LongType())}
MOST_TO_BROADCAST = 2_000_000
_CUT_SHORT = r"\s?(?:…|\.\.\.)(?: https?://\S{0,40})?\z"


@dataclass(frozen=True)
class IdSurvey:
    rows: int
    repeated: DataFrame | None  # of `_hash`; None if no id is repeated


def with_ids(rows: DataFrame, *, is_columnar: bool) -> DataFrame:
    """Make up missing ids from the tweet alone, so that they are the same on each run."""
    content = F.xxhash64("text", "created_at", "author")
    made_up = F.concat(F.lit(MADE_UP), F.lower(F.hex(content)))
    if "id" not in rows.columns:
        return rows.withColumns({"id": made_up, "_id_hash": content})
    given = F.when(F.col("id") != "", F.col("id"))
    chosen = F.coalesce(given, made_up)
    # Hashing the id as given spares Parquet from reading texts. The rare rows without one all
    # hash alike, and so are told apart with the repeated ids.
    return rows.withColumns(
        {
            "id": chosen,
            "_id_hash": F.xxhash64(F.coalesce(IDENTITY, given if is_columnar else chosen)),
        }
    )


def survey_ids(rows: DataFrame) -> IdSurvey:
    # Most of a stream can be notices, which are only counted. They would all hash alike.
    own = F.when(F.col(REJECT_REASON).isNull(), F.col("_id_hash"))
    hashes = rows.select(F.coalesce(own, F.monotonically_increasing_id()).alias("hash"))
    found = persist(reduce_by_key(Scan.of(hashes), as_keys, find_repeats, **REPEATS).result())
    total, repeats = found.agg(F.sum("rows"), F.sum(F.size("repeats"))).collect()[0]
    if not repeats:
        return IdSurvey(total or 0, None)
    repeated = found.select(F.explode("repeats").alias("_hash"))
    return IdSurvey(total, F.broadcast(repeated) if repeats <= MOST_TO_BROADCAST else repeated)


def with_own_id(rows: DataFrame, repeated: DataFrame) -> DataFrame:
    return rows.join(repeated, F.col("_id_hash") == F.col("_hash"), how="left_anti")


def judge_repeated(rows: DataFrame, repeated: DataFrame) -> DataFrame:
    """Take the rows whose id is repeated, and mark duplicates and different posts under one id."""
    suspects = rows.join(repeated, F.col("_id_hash") == F.col("_hash"), how="left_semi")
    post, is_made_up = F.coalesce(IDENTITY, "id"), F.col("id").startswith(MADE_UP)
    one_id = Window.partitionBy(post).rowsBetween(
        Window.unboundedPreceding, Window.unboundedFollowing
    )
    # A row that lacks the author or the time does not differ in it.
    author, second = (
        F.coalesce(value, F.max(value).over(one_id))
        for value in (F.col("author"), F.unix_seconds("created_at"))
    )
    suspects = suspects.withColumns({"_author": author, "_second": second})

    text, stem = F.col("text"), F.regexp_replace("text", _CUT_SHORT, "")
    is_cut, tie = stem != text, F.to_json(F.struct("*"))  # it picks the same twin on each run
    # In this order a copy is followed by its twin, and a cut text by the whole one.
    in_order = Window.partitionBy(post, "_author", "_second").orderBy(
        stem, is_cut.desc(), text, "author", "created_at", tie
    )
    following = F.lead("text").over(in_order)
    is_copy = (following == text) | (is_cut & (stem != "") & following.startswith(stem))
    # Where the service says that rows are one post, the latest version stays.
    latest_first = Window.partitionBy(post).orderBy(F.desc("created_at"), F.desc("id"), is_cut, tie)
    is_outdone = F.when(
        F.count(IDENTITY).over(one_id) > 0, F.row_number().over(latest_first) > 1
    ).otherwise(is_copy.eqNullSafe(True) & ~is_made_up)
    judged = suspects.withColumns(
        {IS_DUPLICATE: is_outdone, "_place": F.row_number().over(in_order)}
    )

    survivors = F.count_if(~F.col(IS_DUPLICATE)).over(one_id)
    # Without ids, two equal posts are two posts.
    numbered = F.when(is_made_up & (F.col("_place") > 1), F.concat_ws("-", "id", "_place"))
    return (
        judged.withColumn(SHARES_ID, (survivors > 1) & ~is_made_up & ~F.col(IS_DUPLICATE))
        .withColumn("id", F.coalesce(numbered, "id"))
        .drop("_place", "_author", "_second")
    )
