"""Count the tweets that the default model withholds for their language, when none is stated.

python benchmarks/languages.py DATA
"""

from pathlib import Path

import cyclopts
import polars as pl

from moodmap import classify
from moodmap.spark.internals import collect_polars
from moodmap.spark.session import start_session


def benchmark(data: Path) -> None:
    spark = start_session({})
    umsab = spark.read.parquet(f"{data}/languages/umsab.parquet").withColumnRenamed("lang", "truth")
    semeval = spark.read.parquet(f"{data}/polarity/semeval2017.parquet").selectExpr(
        "*", "'en' as truth"
    )
    tests = umsab.where("truth != 'en'").unionByName(semeval).where("split = 'test'")
    found = collect_polars(classify(tests).select("truth", "language", "emotion"))
    shares = found.group_by("truth").agg(
        tweets=pl.len(),
        withheld=pl.col("emotion").is_null().mean(),
        named=pl.col("language").eq_missing(pl.col("truth")).mean(),
    )
    for language, tweets, withheld, named in shares.sort("truth").iter_rows():
        print(
            f"{language}: {tweets:6,} tweets, {withheld:6.2%} withheld, {named:6.2%} named rightly"
        )


if __name__ == "__main__":
    cyclopts.run(benchmark)
