"""Send the rows that may be damaged through Python, and leave the others alone."""

from collections import Counter

from pyspark.sql import DataFrame
from pyspark.sql import functions as F
from pyspark.sql.types import StringType

from moodmap.sources.schema.values import credits_another, unless_missing
from moodmap.spark.arrow import with_computed
from moodmap.spark.columns import count_by
from moodmap.spark.internals import persist
from moodmap_udfs.ingest.repairs import DAMAGE, REPAIRED, repair_batch


def repair_texts(rows: DataFrame) -> DataFrame:
    text, is_suspect = F.col("text"), F.col(DAMAGE).isNotNull()
    columns = {"text": StringType(), REPAIRED: StringType()}
    mended = with_computed(rows.where(is_suspect), repair_batch, **columns).withColumns(
        {"text": unless_missing(text), "is_retweet": F.col("is_retweet") | credits_another(text)}
    )
    return rows.where(~is_suspect).unionByName(persist(mended))


def count_repairs(rows: DataFrame) -> dict[str, int]:
    counts: Counter[str] = Counter()
    for kinds, tweets in count_by(rows.where(F.col(REPAIRED).isNotNull()), REPAIRED).items():
        counts.update(dict.fromkeys(kinds.split(","), tweets))
    return dict(sorted(counts.items()))
