"""The text functions, for Spark SQL."""

from pyspark.sql import SparkSession
from pyspark.sql import functions as F

from moodmap_udfs.text import sql_udfs


def register_functions(spark: SparkSession) -> None:
    """Register `tweet_tokens`, `tweet_emoji`, `tweet_emoji_classes` and `tweet_ngrams`.

    Each takes a text and returns an array of strings; `tweet_ngrams` also takes the size.
    """
    for function in (sql_udfs.tokens, sql_udfs.emoji, sql_udfs.emoji_classes, sql_udfs.ngrams):
        vectorised = F.pandas_udf(function, "array<string>")  # type: ignore[call-overload]
        spark.udf.register(f"tweet_{function.__name__}", vectorised)
