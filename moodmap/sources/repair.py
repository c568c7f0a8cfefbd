"""Send the rows that may be damaged through Python, and leave the others alone."""

import operator
from collections import Counter
from collections.abc import Collection
from functools import reduce

from pyspark.sql import DataFrame
from pyspark.sql import functions as F
from pyspark.sql.types import StringType

from moodmap.sources.schema.projection import credits_another, unless_missing
from moodmap.spark.arrow import with_computed
from moodmap.spark.columns import count_by
from moodmap.spark.internals import persist
from moodmap_udfs.ingest import MAX_TEXT_BYTES
from moodmap_udfs.ingest.repairs import DAMAGE, REPAIRED, REPAIRS, repair_batch

_LONGEST = 4 * MAX_TEXT_BYTES  # a longer text is too long even once it is unescaped


def repair_texts(rows: DataFrame, kinds: Collection[str]) -> DataFrame:
    """Each row's DAMAGE names those of the `kinds` that its own file has."""
    if not kinds:
        return rows
    text = F.col("text")
    # Counting characters is nearly free, and spares most texts the pattern.
    is_ascii = F.octet_length(text) == F.length(text)
    tests = (
        F.col(DAMAGE).contains(kind)
        & (~is_ascii if kind == "mojibake" else F.lit(True))
        & text.rlike(REPAIRS[kind].suspect)
        for kind in sorted(kinds)
    )
    is_suspect = ((F.octet_length(text) <= _LONGEST) & reduce(operator.or_, tests)).eqNullSafe(True)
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
