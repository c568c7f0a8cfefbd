"""What `--ner-model` names, as a Spark NLP pipeline that reads the column `text`."""

import json
import os
import subprocess
import sys
import tempfile
from contextlib import redirect_stdout, suppress
from dataclasses import dataclass
from pathlib import Path

from py4j.protocol import Py4JError
from pyspark.errors import PySparkException
from pyspark.ml import PipelineModel
from pyspark.sql import SparkSession

from moodmap.console import console
from moodmap.entities.tagger_folders import TEACHER
from moodmap.errors import ModelError
from moodmap.resources import cache_folder, require
from moodmap.spark.jars import SPARK_NLP, SPARK_NLP_FOR_ONNX, require_jars
from moodmap.spark.session import is_local
from moodmap.storage.fingerprints import digest
from moodmap.storage.paths import Location, copy_path, has_scheme, locate

DEFAULT_MODEL = "dslim/bert-base-NER"
_CONVERSION = 1  # raise it when a conversion's result changes, so that caches are rebuilt
_TRUSTED_CLASSES = (
    "com.johnsnowlabs.",
    "org.apache.spark.ml.",
    "pyspark.ml.pipeline.PipelineModel",
)


@dataclass(frozen=True)
class Pipeline:
    name: str
    id: str
    saved: Location | None  # None for one of Spark NLP's own, which it downloads

    @staticmethod
    def named(spark: SparkSession, name: str) -> "Pipeline":
        location = locate(name)
        if (location / "metadata").exists():
            return Pipeline(name, _id_of(location), location)
        if (location / TEACHER).is_folder():
            location = location / TEACHER
        if location.exists():
            id = _id_of(location)
            return Pipeline(name, id, _converted(spark, location, id))
        id = digest(name)
        return Pipeline(name, id, _converted(spark, location, id) if "/" in name else None)

    def load(self, spark: SparkSession, shared: Location | None) -> PipelineModel:
        # Spark NLP's default is six threads a task, on top of Spark's one task a core.
        spark.conf.set("spark.jsl.settings.onnx.intraOpNumThreads", "1")
        if self.saved is None:
            return _download_pretrained(spark, self.name)
        is_alone = is_local(spark.sparkContext.master)
        if is_alone or shared is None or not self.saved.uri.startswith("file:"):
            return _load_saved(spark, self.saved)
        # Executors read a pipeline's metadata, and cannot see the driver's disk.
        (shared / "pipeline").delete()
        copy_path(self.saved, shared / "pipeline")
        return _load_saved(spark, shared / "pipeline")


def _id_of(folder: Location) -> str:
    def versions(entry: Location) -> object:
        return (
            [versions(entry / name) for name in entry.names()]
            if entry.is_folder()
            else entry.version()
        )

    return digest(versions(folder))


def _load_saved(spark: SparkSession, folder: Location) -> PipelineModel:
    stages = [folder / "stages" / name for name in (folder / "stages").names()]
    for saved in (folder, *stages):
        # PySpark would import and call whatever class a folder names.
        kind = json.loads((saved / "metadata" / "part-00000").read())["class"]
        if not kind.startswith(_TRUSTED_CLASSES):
            raise ModelError(f"{folder} has a stage {kind}. Give a pipeline of Spark NLP's stages.")
    is_onnx = any(name.endswith("_onnx") for stage in stages for name in stage.names())
    is_tensorflow = any("tensorflow" in name for stage in stages for name in stage.names())
    require_jars(spark, SPARK_NLP_FOR_ONNX if is_onnx and not is_tensorflow else SPARK_NLP)
    import sparknlp  # noqa: F401  (it tells PySpark the Python class of each stage)

    return PipelineModel.load(folder.uri)


def _download_pretrained(spark: SparkSession, name: str) -> PipelineModel:
    require_jars(spark, SPARK_NLP)
    from sparknlp.pretrained import PretrainedPipeline

    try:
        with redirect_stdout(console.file):
            return PretrainedPipeline(name).model
    except (Py4JError, PySparkException, AttributeError, TypeError) as error:
        raise ModelError(
            f"{name} is no folder, and Spark NLP could not download a pipeline of that name. "
            "Check the name and the network, or give a Hugging Face model as owner/name."
        ) from error


def _converted(spark: SparkSession, model: Location, id: str) -> Location:
    """Convert a Hugging Face model once, and keep the saved pipeline."""
    name = model.path
    saved = cache_folder("ner") / f"{Path(name).name}-{digest(_CONVERSION, id)}"
    if not saved.exists():
        require("torch", f"Converting {name} for Spark NLP")
        with tempfile.TemporaryDirectory(dir=saved.parent) as scratch:
            if has_scheme(name):
                copy_path(model, locate(name := f"{scratch}/model"))
            _convert(spark, name, scratch)
            with suppress(OSError):  # another run may have finished first
                Path(scratch, "pipeline").rename(saved)
    return locate(saved)


def _convert(spark: SparkSession, name: str, scratch: str) -> None:
    """Leave the saved pipeline in `scratch/pipeline`."""
    settings = spark.sparkContext.getConf().getAll()
    child = subprocess.run(
        [sys.executable, "-m", "moodmap.entities.spark_nlp.conversion", name, scratch],
        input=json.dumps({key: value for key, value in settings if key.startswith("spark.jars")}),
        # Without spark-submit's variables it starts a local Spark, and does not join this one.
        env={key: value for key, value in os.environ.items() if not key.startswith("PYSPARK_")},
        capture_output=True,
        text=True,
        check=False,
    )
    if child.returncode:
        last_line = child.stderr.strip().rpartition("\n")[2]
        raise ModelError(f"Cannot convert the model for Spark NLP. {last_line}")
