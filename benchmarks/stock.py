"""The pipelines that a Spark user would write without moodmap."""

import re

import emoji
from pyspark.ml import Pipeline, PipelineModel, Transformer
from pyspark.ml.classification import NaiveBayes
from pyspark.ml.feature import HashingTF, NGram, SQLTransformer
from pyspark.sql import DataFrame
from pyspark.sql import functions as F

_TOKEN = r"https?://\S+|[@#]?\w+|[^\w\s]"


def jvm_tokeniser() -> Transformer:
    words = f"regexp_extract_all(lower(text), r'{_TOKEN}', 0)"
    return SQLTransformer(statement=f"select *, {words} as words from __THIS__")


def with_row_udf_tokens(tweets: DataFrame) -> DataFrame:
    pattern = re.compile(r"https?://\S+|[@#]?\w+|[!?.]")

    def tokens(text: str) -> list[str]:
        return pattern.findall(text.lower()) + [found["emoji"] for found in emoji.emoji_list(text)]

    return tweets.withColumn("words", F.udf(tokens, "array<string>")("text"))


def hashed_ngrams(output: str = "features") -> list[Transformer]:
    return [
        NGram(n=2, inputCol="words", outputCol="pairs"),
        SQLTransformer(statement="select *, concat(words, pairs) as terms from __THIS__"),
        HashingTF(inputCol="terms", outputCol=output),
    ]


def classifier(tweets: DataFrame) -> PipelineModel:
    """Its speed does not depend on what it has learnt."""
    sample = tweets.limit(20_000).selectExpr("text", "length(text) % 4 as label")
    return Pipeline(stages=[jvm_tokeniser(), *hashed_ngrams(), NaiveBayes()]).fit(sample)


def write(result: DataFrame, corpus: DataFrame, out: str) -> None:
    kept = [name for name in result.columns if name in (*corpus.columns, "prediction")]
    result.select(*kept).write.mode("overwrite").parquet(out)
