"""Jars from Maven, resolved when a stage first needs them and added to the running session."""

import hashlib
import json
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock
from py4j.protocol import Py4JJavaError
from pyspark.sql import SparkSession

from moodmap.errors import SetupError
from moodmap.resources import cache_folder
from moodmap.spark.internals import add_jars, has_class, resolve_maven
from moodmap.spark.session import is_local


@dataclass(frozen=True)
class Jars:
    telltale: str  # a class that is there only if the jars are
    packages: tuple[str, ...]
    excluded: tuple[str, ...] = ()


MONGODB = Jars(
    "com.mongodb.spark.sql.connector.MongoTableProvider",
    ("org.mongodb.spark:mongo-spark-connector_2.12:10.5.0",),
)
SPARK_NLP = Jars("org.intel.openvino.Core", ("com.johnsnowlabs.nlp:spark-nlp_2.12:5.5.3",))
# An ONNX model needs no other engine and no cloud or document library. Spark NLP's classes do
# name TensorFlow's, which its API jar supplies without the native code.
SPARK_NLP_FOR_ONNX = Jars(
    "com.johnsnowlabs.nlp.DocumentAssembler",
    (*SPARK_NLP.packages, "org.tensorflow:tensorflow-core-api:0.4.2"),
    (
        "com.johnsnowlabs.nlp:tensorflow-cpu_2.12",
        "com.johnsnowlabs.nlp:jsl-llamacpp-cpu_2.12",
        "com.johnsnowlabs.nlp:jsl-openvino-cpu_2.12",
        "com.github.universal-automata:liblevenshtein",
        "com.google.cloud:google-cloud-storage",
        "org.apache.poi:poi-ooxml",
        "org.apache.poi:poi-scratchpad",
        "org.rocksdb:rocksdbjni",
    ),
)


def require_jars(spark: SparkSession, jars: Jars) -> None:
    if not has_class(jars.telltale):
        is_cluster = not is_local(spark.sparkContext.master)
        with FileLock(cache_folder("jars") / ".lock"):  # two first runs would share Ivy's files
            paths = _resolved(spark, jars)
        add_jars(spark, paths, to_executors=is_cluster)


def _resolved(spark: SparkSession, jars: Jars) -> list[str]:
    """Resolve once; later runs need no network."""
    listing = cache_folder("jars") / f"{hashlib.sha256(repr(jars).encode()).hexdigest()[:16]}.json"
    if listing.exists():
        paths = json.loads(listing.read_text())
        if all(Path(path).exists() for path in paths):
            return paths
    try:
        paths = resolve_maven(spark, jars.packages, jars.excluded)
    except Py4JJavaError as error:
        raise SetupError(
            f"Could not fetch {jars.packages[0]} from Maven: {error.java_exception.getMessage()}. "
            "Check the network, or name a mirror with --conf spark.jars.repositories=URL."
        ) from error
    listing.write_text(json.dumps(paths))
    return paths
