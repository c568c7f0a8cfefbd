"""Label tweets with a model, in one Arrow pass."""

from functools import partial

from pyspark.sql import DataFrame, SparkSession
from pyspark.sql.types import FloatType, StringType

from moodmap.ml.model_folders import ModelSource, load_model
from moodmap.spark.arrow import Pass, ship
from moodmap.spark.columns import require_text
from moodmap_udfs.annotate import annotate
from moodmap_udfs.model import Model
from moodmap_udfs.runtime.batches import Parcel

COLUMNS = {
    "emotion": StringType(),
    "quadrant": StringType(),
    "confidence": FloatType(),
    "basis": StringType(),
}


def classify(tweets: DataFrame, model: ModelSource = None) -> DataFrame:
    """Add `emotion`, `quadrant`, `confidence` and `basis` to tweets with a `text`.

    They are null for a tweet in a language that the model does not know.
    """
    require_text(tweets)
    return emotion_pass(tweets, load_model(model)).result()


def emotion_pass(tweets: DataFrame, model: Model, *, by_side: bool = False) -> Pass:
    compute = partial(annotate, model=shipped(tweets.sparkSession, model), by_side=by_side)
    return Pass.adding(tweets, compute, **COLUMNS)


def shipped(spark: SparkSession, model: Model) -> Parcel[Model]:
    return ship(spark, model.scoring_files, Model.from_files)
