"""Every call into a private part of Spark, so that a new version is checked in one place."""

import json
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any

from pyspark import SparkConf, SparkContext
from pyspark.java_gateway import launch_gateway
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql.types import DataType, StructType

from moodmap.errors import SetupError

if TYPE_CHECKING:  # these load while the JVM starts
    import polars as pl
    import pyarrow as pa
    from pyspark.ml.param import Param
    from pyspark.ml.tuning import CrossValidator

_SUBMIT_LOADERS = ("MutableURLClassLoader", "ChildFirstURLClassLoader")


# The JVM and the workers


def launch_jvm(conf: SparkConf, log: IO[bytes]) -> None:
    SparkContext._ensure_initialized(gateway=launch_gateway(conf, {"stdout": log, "stderr": log}))


def join_submitted_jvm(log: Path, log_settings: Path) -> None:
    """Send the output of spark-submit's JVM to `log`, unless the user has set up logging."""
    SparkContext._ensure_initialized()
    java, apache = _jvm().java, _jvm().org.apache
    if java.lang.System.getProperty("log4j.configurationFile"):
        return
    java.lang.System.setProperty("moodmap.log", str(log))
    apache.logging.log4j.core.config.Configurator.reconfigure(java.net.URI(log_settings.as_uri()))
    stream = java.io.PrintStream(java.io.FileOutputStream(str(log), True))
    java.lang.System.setOut(stream)
    java.lang.System.setErr(stream)
    # Spark's Maven resolver keeps the stream that it started with.
    getattr(apache.spark.deploy.SparkSubmitUtils, "printStream_$eq")(stream)


def run_daemon() -> None:
    from pyspark.daemon import manager

    manager()


def set_up_workers(spark: SparkSession, defaults: Mapping[str, str], python: str | None) -> None:
    """Give a running session's Python workers some variables and, if named, another Python."""
    context = spark.sparkContext
    for name, value in defaults.items():
        context.environment.setdefault(name, value)
    context.pythonExec = python or context.pythonExec


# DataFrames


def freeze_plan(frame: DataFrame) -> DataFrame:
    """Plan a frame's scan now and only once. No row is read."""
    spark, rows = frame.sparkSession, frame._jdf.queryExecution().toRdd()
    return DataFrame(
        spark._jsparkSession.internalCreateDataFrame(rows, frame._jdf.schema(), False), spark
    )


def persist(frame: DataFrame) -> DataFrame:
    """Compute a frame once, for as long as it is in use, and cut its plan short.

    `cache` would serve a later read of the same path after the file had changed, and
    `localCheckpoint` alone could not rebuild what an executor took with it when it died.
    """
    checkpoint = frame.localCheckpoint(eager=False)
    rows = checkpoint._jdf.queryExecution().analyzed().rdd()
    getattr(rows, "checkpointData_$eq")(_jvm().scala.Option.empty())
    return checkpoint


def persist_for_fits(frame: DataFrame) -> DataFrame:
    """As `persist`, but where no executor can be lost, forget how the rows were made.

    Each step of a fit is a job, and would otherwise send all the plans behind them to its tasks.
    """
    is_one_process = frame.sparkSession.sparkContext._jsc.sc().isLocal()
    return frame.localCheckpoint() if is_one_process else persist(frame)


def collect_polars(frame: DataFrame) -> "pl.DataFrame":
    """Bring a bounded table to the driver."""
    import polars as pl
    import pyarrow as pa

    batches = frame._collect_as_arrow()
    empty = to_arrow_schema(frame.schema).empty_table()
    return pl.DataFrame(pa.Table.from_batches(batches) if batches else empty)


def from_arrow_type(kind: "pa.DataType") -> DataType:
    from pyspark.sql.pandas import types

    return types.from_arrow_type(kind)


def to_arrow_schema(schema: StructType) -> "pa.Schema":
    from pyspark.sql.pandas import types

    return types.to_arrow_schema(schema)


# Hadoop's file systems


def hadoop_path(path: str) -> tuple[Any, Any]:
    """Return Hadoop's object for a path, and the file system that it is on."""
    if SparkContext._active_spark_context is None:
        raise SetupError(f"{path} is read through Spark. Start a session, or give a local path.")
    found = _jvm().org.apache.hadoop.fs.Path(path)
    system = found.getFileSystem(_hadoop_configuration())
    # On a disk, Hadoop would put a `.crc` beside each file, which polars takes for data.
    return found, system.getRawFileSystem() if path.startswith("file:") else system


def hadoop_copy(source: str, target: str) -> None:
    (origin, from_system), (goal, to_system) = hadoop_path(source), hadoop_path(target)
    copy = _jvm().org.apache.hadoop.fs.FileUtil.copy
    copy(from_system, origin, to_system, goal, False, _hadoop_configuration())


# Jars


def has_class(name: str) -> bool:
    return bool(_class_loader().getResource(name.replace(".", "/") + ".class"))


def add_jars(spark: SparkSession, paths: Iterable[str], *, to_executors: bool) -> None:
    # spark-submit's loader is the parent of those of the session and of a local executor.
    loader = _class_loader()
    while loader.getClass().getSimpleName() not in _SUBMIT_LOADERS:
        loader = loader.getParent()
    for path in paths:
        _jvm().org.apache.spark.util.DependencyUtils.addJarToClasspath(path, loader)
        if to_executors:
            spark.sparkContext._jsc.addJar(path)


def resolve_maven(
    spark: SparkSession, packages: Sequence[str], excluded: Sequence[str]
) -> list[str]:
    """Fetch packages as `--packages` would, and give the paths of their jars."""
    setting = spark.sparkContext.getConf().get
    resolved = _jvm().org.apache.spark.util.DependencyUtils.resolveMavenDependencies(
        True,
        ",".join(excluded),
        ",".join(packages),
        setting("spark.jars.repositories"),
        setting("spark.jars.ivy"),
        _jvm().scala.Option.apply(setting("spark.jars.ivySettings")),
    )
    return resolved.mkString("\n").split("\n")


# Spark ML


def declare_param(name: str, description: str) -> "Param":
    from pyspark.ml.param import Param, Params

    return Param(Params._dummy(), name, description)


def validator_over(
    folds: Sequence[tuple[DataFrame, DataFrame]], **settings: Any
) -> "CrossValidator":
    """Cross-validate on these pairs of training and held-out rows.

    With `foldCol`, PySpark passes every row through Python, twice a fold, to check its number.
    """
    from pyspark.ml.tuning import CrossValidator

    class FoldValidator(CrossValidator):
        def _kFold(self, dataset: DataFrame) -> list[tuple[DataFrame, DataFrame]]:
            return list(folds)

    return FoldValidator(numFolds=len(folds), **settings)


def tree_nodes(forest: Any) -> list[list[dict]]:
    """PySpark shows a tree only as text, without its leaves' counts. These are what it saves."""
    saved = getattr(_jvm().org.apache.spark.ml.tree, "DecisionTreeModelReadWrite$NodeData$")
    jackson = _jvm().com.fasterxml.jackson
    writer, notes = jackson.databind.ObjectMapper(), jackson.annotation
    writer.setVisibility(notes.PropertyAccessor.GETTER, notes.JsonAutoDetect.Visibility.NONE)
    writer.setVisibility(notes.PropertyAccessor.FIELD, notes.JsonAutoDetect.Visibility.ANY)
    as_list = _jvm().scala.collection.JavaConverters.seqAsJavaList
    build = getattr(saved, "MODULE$").build
    built = (build(tree.rootNode(), 0) for tree in forest._java_obj.trees())
    return [json.loads(writer.writeValueAsString(as_list(nodes._1()))) for nodes in built]


def spark_stop_words(language: str) -> list[str]:
    # Not through `pyspark.ml`, whose import would add half a second to every report.
    return list(_jvm().org.apache.spark.ml.feature.StopWordsRemover.loadDefaultStopWords(language))


def _jvm() -> Any:
    if SparkContext._jvm is None:
        raise SetupError("This needs a running SparkSession. Start one first.")
    return SparkContext._jvm


def _class_loader() -> Any:
    return _jvm().java.lang.Thread.currentThread().getContextClassLoader()


def _hadoop_configuration() -> Any:
    context: Any = SparkContext._active_spark_context
    return context._jsc.hadoopConfiguration()
