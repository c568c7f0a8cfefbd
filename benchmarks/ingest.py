"""Time `moodmap ingest` on each format, and beside Spark's plain readers with inferred schemas.

    python benchmarks/ingest.py TWEETS.parquet EXPORTS [FORMAT ...]

EXPORTS is a folder of real exports. Their records are the templates of the generated ones, so that
these are as long and as nested as real ones. MongoDB's `mongod` must be on the PATH.
"""

import json
import shutil
import tempfile
from collections.abc import Callable
from functools import partial
from itertools import product
from pathlib import Path

import cyclopts
import polars as pl
from pyspark.sql import DataFrameReader, SparkSession
from pyspark.sql import functions as F

from corpus import generate
from formats import WRITERS, mongod, write_mongodb
from moodmap.spark.session import start_session
from timing import moodmap, seconds, show

_WARM_UP = 50_000
_PLAIN_READERS = {".parquet": "parquet", ".csv": "csv", "": "csv", ".txt": "text"}


def benchmark(
    tweets: Path, exports: Path, *formats: str, sizes: tuple[int, ...] = (1000, 1_000_000)
) -> None:
    spark = start_session({})
    with tempfile.TemporaryDirectory() as name, mongod() as server:
        scratch = Path(name)
        generate(tweets, scratch / "corpus", max(sizes) + _WARM_UP)
        corpus = pl.read_parquet(scratch / "corpus")
        for kind, size in product(formats or (*WRITERS, "MongoDB"), (_WARM_UP, *sizes)):
            posts = corpus.tail(size) if size == _WARM_UP else corpus.head(size)
            (scratch / "in").mkdir()
            source = (
                write_mongodb(posts, exports, server)
                if kind == "MongoDB"
                else str(WRITERS[kind](posts, exports, scratch / "in"))
            )
            ours = seconds(partial(moodmap, "ingest", source, "--out", scratch / "out"))
            peer = _peer(spark, kind, source, scratch / "peer")
            theirs = seconds(peer) if peer else None
            if size != _WARM_UP:
                kept = json.loads((scratch / "out/run.json").read_text())["rows"]["kept"]
                show(f"ingest {kind}", kept, ours, "Spark's reader", theirs)
            shutil.rmtree(scratch / "in")


def _peer(spark: SparkSession, kind: str, source: str, out: Path) -> Callable[[], None] | None:
    """Select the same columns, but check no ids and count no faults."""
    reader: DataFrameReader
    if kind == "MongoDB":
        server, _, name = source.rpartition("/")
        database, collection = name.split(".")
        settings = {"connection.uri": server, "database": database, "collection": collection}
        reader = spark.read.format("mongodb").options(**settings)
    elif kind == "API v1.1":
        reader = spark.read.format("json").option("path", source)
    elif plain := _PLAIN_READERS.get(Path(source).suffix):
        rows = spark.read.format(plain).options(header=True, multiLine=plain == "csv", escape='"')
        return lambda: rows.load(source).write.mode("overwrite").parquet(str(out))
    else:
        return None

    def read() -> None:
        original = ("retweeted_status.extended_tweet.full_text", "retweeted_status.text")
        reader.load().select(
            F.col("id_str").alias("id"),
            F.coalesce(*original, "extended_tweet.full_text", "text").alias("text"),
            F.to_timestamp(F.substring("created_at", 5, 26), "MMM dd HH:mm:ss Z yyyy").alias("at"),
            "lang",
            "user.screen_name",
            F.col("retweeted_status").isNotNull().alias("is_retweet"),
        ).write.mode("overwrite").parquet(str(out))

    return read


if __name__ == "__main__":
    cyclopts.run(benchmark)
