"""The Spark session of a command: started by us in local mode, or by spark-submit."""

import os
import re
import signal
import sys
import tempfile
import traceback
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import cache
from pathlib import Path

from pyspark import SparkConf, SparkContext
from pyspark.errors import PySparkRuntimeError
from pyspark.sql import SparkSession

from moodmap.errors import SetupError
from moodmap.resources import DATA
from moodmap.spark import internals
from moodmap.spark.java import find_java

_PARTITIONS = "spark.sql.shuffle.partitions"
_WORKER_ENVIRONMENT = {
    # Spark already runs one task a core.
    **dict.fromkeys(("POLARS_MAX_THREADS", "OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"), "1"),
    "TOKENIZERS_PARALLELISM": "false",
    # Keep freed memory for the next batch: faulting it back in takes a fifth of a worker's time.
    **dict.fromkeys(("MALLOC_TRIM_THRESHOLD_", "MALLOC_MMAP_THRESHOLD_"), str(2**29)),
    "GLIBC_TUNABLES": "glibc.malloc.hugetlb=1",
    "ARROW_DEFAULT_MEMORY_POOL": "system",
    "_RJEM_MALLOC_CONF": "dirty_decay_ms:60000,muzzy_decay_ms:0",
}
_DEFAULTS = {
    "spark.app.name": "moodmap",
    "spark.sql.session.timeZone": "UTC",
    "spark.sql.parquet.outputTimestampType": "TIMESTAMP_MICROS",
    # Our tasks spend more time a byte than a scan does; smaller ones end closer together.
    "spark.sql.files.maxPartitionBytes": "64m",
    # The JVM never compiles a longer method, so Spark had better split it.
    "spark.sql.codegen.hugeMethodLimit": "8000",
    "spark.ui.showConsoleProgress": "false",
    "spark.buffer.size": str(2**20),  # of the pipe to Python
    **{f"spark.executorEnv.{name}": value for name, value in _WORKER_ENVIRONMENT.items()},
}
_LOCAL_DEFAULTS = {
    "spark.master": "local[*,3]",  # a task whose worker or database fails is tried again
    "spark.driver.memory": "4g",
    # Batch work wants throughput, not short pauses.
    "spark.driver.extraJavaOptions": "-XX:+UseParallelGC",
    "spark.ui.enabled": "false",
    "spark.log.level": "WARN",  # otherwise each message is built, and only then dropped
    # Past this many paths Spark lists them with a task each, which one machine gains nothing by.
    "spark.sql.sources.parallelPartitionDiscovery.threshold": "1000000",
    _PARTITIONS: "64",  # Spark's 200 would be mostly overhead on one machine
}
# Some 100,000 tweets never repay compiling code for them, or planning a query anew as it runs.
_FOR_FEW_TWEETS = {
    "spark.driver.extraJavaOptions": "-XX:+UseSerialGC -XX:TieredStopAtLevel=1 "
    "-XX:+UnlockDiagnosticVMOptions -XX:-BytecodeVerificationRemote",
    "spark.sql.codegen.wholeStage": "false",
    "spark.sql.codegen.factoryMode": "NO_CODEGEN",
    "spark.sql.adaptive.enabled": "false",
    _PARTITIONS: "1",
}
_ON_ONE_MACHINE = {
    "spark.driver.host": "127.0.0.1",
    "spark.driver.bindAddress": "127.0.0.1",
    "spark.python.daemon.module": "moodmap.daemon",
}


@cache
def spark_log() -> Path:
    """The file that takes the JVM's output."""
    descriptor, name = tempfile.mkstemp(prefix="moodmap-spark-", suffix=".log")
    os.close(descriptor)
    return Path(name)


def start_session(overrides: Mapping[str, str], *, is_small: bool = False) -> SparkSession:
    if active := SparkSession.getActiveSession():
        return active
    for_size = _FOR_FEW_TWEETS if is_small else {}
    if "PYSPARK_GATEWAY_PORT" in os.environ:
        conf = _join_submitted_jvm(for_size, overrides)
    else:
        conf = _launch_jvm({**for_size, **overrides})
    on_interrupt = signal.getsignal(signal.SIGINT)
    SparkContext.getOrCreate(conf)
    if signal.getsignal(signal.SIGINT) is not on_interrupt:
        # PySpark's own calls the JVM from inside the call that it interrupts, and fails noisily.
        signal.signal(signal.SIGINT, on_interrupt)
    return SparkSession.builder.config(conf=conf).getOrCreate()


def is_local(master: str | None) -> bool:
    return str(master).startswith("local")


def useful_cores(spark: SparkSession) -> int:
    """A session that shuffles into one partition has too little work to share out."""
    return 1 if spark.conf.get(_PARTITIONS) == "1" else spark.sparkContext.defaultParallelism


def prepare_workers(spark: SparkSession) -> None:
    """Give a caller's own session the Python workers that ours have, where it has not chosen."""
    # Spark would take the first `python3` on the path.
    is_ours = is_local(spark.sparkContext.master) and "PYSPARK_PYTHON" not in os.environ
    internals.set_up_workers(spark, _WORKER_ENVIRONMENT, sys.executable if is_ours else None)


@contextmanager
def changed_settings(spark: SparkSession, settings: Mapping[str, str]) -> Iterator[None]:
    earlier = {key: spark.conf.get(key, None) for key in settings}
    try:
        for key, value in settings.items():
            spark.conf.set(key, value)
        yield
    finally:
        for key, before in earlier.items():
            spark.conf.unset(key) if before is None else spark.conf.set(key, before)


def describe_failure(error: Exception) -> str:
    """Put Spark's stack trace in the log, and return its root cause in a line."""
    with spark_log().open("a") as log:
        traceback.print_exception(error, file=log)
    causes = re.findall(r"^(?:Caused by: |: )?[\w.]+(?:Exception|Error): (.+)", str(error), re.M)
    cause = causes[-1] if causes else str(error).strip().partition("\n")[0]
    if file := re.search(r"while reading file (\S+?)\.? Details", str(error)):
        cause += f", in {file[1]}. Check that it is whole."
    if "No space left on device" in str(error):
        cause = "No space left on device. Free some where --out or spark.local.dir is."
    return f"Spark failed: {cause[:600]}\nEarlier results are untouched. The log is {spark_log()}."


def _launch_jvm(overrides: Mapping[str, str]) -> SparkConf:
    os.environ["JAVA_HOME"] = str(find_java())
    os.environ.setdefault("PYSPARK_PYTHON", sys.executable)
    settings = {**_DEFAULTS, **_LOCAL_DEFAULTS, **overrides}
    if is_local(settings["spark.master"]):
        settings = _ON_ONE_MACHINE | settings
    conf = SparkConf().setAll(list(settings.items()))
    with spark_log().open("ab") as log:
        try:
            internals.launch_jvm(conf, log)
        except PySparkRuntimeError as error:
            raise SetupError(f"Spark did not start. The cause is in {spark_log()}.") from error
    return conf


def _join_submitted_jvm(for_size: Mapping[str, str], overrides: Mapping[str, str]) -> SparkConf:
    internals.join_submitted_jvm(spark_log(), DATA / "log4j2.properties")
    conf = SparkConf()
    if conf.contains(_PARTITIONS):
        for_size = {}  # many partitions need the planning that it would switch off
    own = {_PARTITIONS: _LOCAL_DEFAULTS[_PARTITIONS]} if is_local(conf.get("spark.master")) else {}
    for key, value in {**_DEFAULTS, **own, **for_size}.items():
        conf.setIfMissing(key, value)
    return conf.setAll(list(overrides.items()))
