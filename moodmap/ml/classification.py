"""Label tweets with a model, in one Arrow pass."""

from pyspark.sql import DataFrame

from moodmap.ml.model_folders import ModelSource, load_model
from moodmap.spark.one_pass import EMOTION_COLUMNS, one_pass, transform_text

MODEL_ID = "moodmap_model"  # in the metadata of `emotion`, for `find_entities`


def classify(
    tweets: DataFrame, model: ModelSource = None, *, text_column: str = "text"
) -> DataFrame:
    """Add `emotion`, `quadrant`, `confidence` and `basis` to tweets.

    They are null for a null text, and for a tweet in a language that the model does not know.
    `feeling` and `language` are added too, unless the tweets have their own columns so named.
    """

    def add_emotions(texts: DataFrame) -> DataFrame:
        loaded = load_model(model)
        classified = one_pass(texts, loaded).result()
        return classified.withMetadata("emotion", {MODEL_ID: loaded.id})

    return transform_text(tweets, text_column, add_emotions, EMOTION_COLUMNS)
