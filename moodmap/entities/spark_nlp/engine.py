"""Named entities by Spark NLP."""

from collections.abc import Callable
from functools import partial

from pyspark.ml import PipelineModel
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as F
from pyspark.sql.types import ArrayType, StringType

from moodmap.console import console
from moodmap.entities.spark_nlp.pipelines import DEFAULT_MODEL, Pipeline
from moodmap.errors import ModelError
from moodmap.spark.arrow import ArrowMap, select_computed
from moodmap.spark.one_pass import ENTITIES, one_pass
from moodmap.storage.parquet_writer import write_parquet
from moodmap.storage.paths import Location
from moodmap_udfs.entities.aliases import Aliases
from moodmap_udfs.entities.chunks import chunks, read_tags
from moodmap_udfs.model import Model
from moodmap_udfs.runtime.broadcast import BroadcastModel

# About half a minute of BERT: short enough to share out evenly, and to show progress.
_TEXTS_A_TASK = 2000
_MOST_PARTS = 1000
_FINISHED = "_finished"


class SparkNlpEngine:
    """Tags each distinct text once, and keeps its finished parts for a later try."""

    is_slow = True
    measured: dict[str, float] | None = None

    def __init__(self, spark: SparkSession, name: str | None) -> None:
        self._pipeline = Pipeline.named(spark, name or DEFAULT_MODEL)
        self.name, self.id = self._pipeline.name, self._pipeline.id

    def annotate(
        self,
        tweets: DataFrame,
        model: Model | None,
        aliases: BroadcastModel[Aliases],
        progress: Location | None,
        *,
        classifies: bool,
    ) -> ArrowMap:
        pipeline = self._pipeline.load(tweets.sparkSession, progress)
        classified = one_pass(tweets, model).result() if model and classifies else tweets
        tagged = _with_entities(classified, pipeline, aliases, progress)
        judge = model if model and model.says_towards else None
        return one_pass(
            tagged.withColumn("wording", F.lit(0).cast("long")), judge, classifies=False
        )


def _with_entities(
    tweets: DataFrame,
    pipeline: PipelineModel,
    aliases: BroadcastModel[Aliases],
    progress: Location | None,
) -> DataFrame:
    def tag(texts: DataFrame) -> DataFrame:
        cores = tweets.sparkSession.sparkContext.defaultParallelism
        tasks = cores * max(round(texts.count() / (cores * _TEXTS_A_TASK)), 1)
        tagged = _tag(texts.repartition(tasks), pipeline)
        return select_computed(
            tagged, partial(read_tags, aliases=aliases), "text", entities=ENTITIES
        )

    is_readable = F.col("emotion").isNotNull() if "emotion" in tweets.columns else F.lit(True)
    texts = tweets.where(is_readable & F.col("text").isNotNull()).select("text").distinct()
    found = _in_parts(texts, tag, progress) if progress else tag(texts)
    found = found.withColumnRenamed("text", "_tagged_text")
    is_same = is_readable & (F.col("text") == F.col("_tagged_text"))
    return (
        tweets.drop("entities")
        .join(found.hint("merge"), is_same, how="left")
        .withColumn("entities", F.coalesce("entities", F.array().cast(ENTITIES)))
        .drop("_tagged_text")
    )


def _in_parts(
    texts: DataFrame, tag: Callable[[DataFrame], DataFrame], progress: Location
) -> DataFrame:
    """Store each part as it is tagged, and skip those that an earlier try has stored."""
    spark, waiting, found = texts.sparkSession, progress / "texts", progress / "found"
    if not (waiting / _FINISHED).exists():
        cores = spark.sparkContext.defaultParallelism
        count = min(1 + texts.count() // (cores * _TEXTS_A_TASK), _MOST_PARTS)
        cut = texts.withColumn("part", F.pmod(F.xxhash64("text"), F.lit(count)))
        cut.repartition("part").write.partitionBy("part").parquet(waiting.uri, "overwrite")
        (waiting / _FINISHED).write(b"")
    parts = [name for name in waiting.names() if name.startswith("part=")]
    left = [name for name in parts if not (found / name / _FINISHED).exists()]
    if len(left) < len(parts):
        console.print(f"{len(parts) - len(left)} of {len(parts)} parts are tagged already.")
    for name in left:
        write_parquet(tag(spark.read.parquet((waiting / name).pattern)), found / name)
        (found / name / _FINISHED).write(b"")
    return spark.read.parquet(found.pattern).drop("part") if parts else tag(texts)


def _tag(texts: DataFrame, pipeline: PipelineModel) -> DataFrame:
    cut = select_computed(texts, chunks, "text", chunks=ArrayType(StringType()))
    # Texts with no words have no chunk, and so never reach the model, which they would upset.
    rows = cut.select(F.col("text").alias("_whole"), F.posexplode("chunks").alias("chunk", "text"))
    annotated = pipeline.transform(rows)
    tags = F.transform(
        _tag_column(annotated),
        lambda tag: F.struct(
            tag["begin"].alias("begin"), tag["end"].alias("end"), tag["result"].alias("tag")
        ),
    )
    entry = F.struct("chunk", F.filter(tags, lambda tag: tag["tag"] != "O").alias("tags"))
    return annotated.groupBy(F.col("_whole").alias("text")).agg(
        F.collect_list(entry).alias("tagged")
    )


def _tag_column(annotated: DataFrame) -> str:
    names = [f.name for f in annotated.schema if f.metadata.get("annotatorType") == "named_entity"]
    if not names:
        raise ModelError("The pipeline has no stage that tags entities. Check --ner-model.")
    return names[-1]
