"""The stages as Spark ML transformers and an estimator, for use in a `Pipeline`."""

from dataclasses import asdict

from pyspark.ml import Estimator, Model, Transformer
from pyspark.ml.param import Params
from pyspark.ml.util import DefaultParamsReadable, DefaultParamsWritable
from pyspark.sql import DataFrame

from moodmap.annotation import find_entities
from moodmap.ml.classification import classify
from moodmap.ml.model_folders import save_model
from moodmap.ml.training import train
from moodmap.neural.translation import translate
from moodmap.options import TranslationOptions
from moodmap.spark.internals import declare_param


class _Stage(Params, DefaultParamsReadable, DefaultParamsWritable):
    text_column = declare_param("text_column", "the column of texts")

    def __init__(self, **settings: object) -> None:
        super().__init__()
        self._set(**settings)

    def _settings(self) -> dict:
        return {param.name: self.getOrDefault(param) for param in self.params}


class EmotionClassifier(_Stage, Model):
    """Adds `emotion`, `quadrant`, `confidence`, `basis`, `feeling` and `language` to tweets."""

    model = declare_param("model", "a model folder or a bundled model's name; None for the default")

    def __init__(self, model: str | None = None, *, text_column: str = "text") -> None:
        super().__init__(model=model, text_column=text_column)

    def _transform(self, dataset: DataFrame) -> DataFrame:
        return classify(dataset, **self._settings())


class EntityFinder(_Stage, Transformer):
    """Adds `entities` to tweets."""

    ner = declare_param("ner", "the engine: senna, accurate, spark-nlp, jieba or tags")
    ner_model = declare_param("ner_model", "as for --ner-model")
    aliases = declare_param("aliases", "a CSV or dict of names and their other spellings")
    ignore = declare_param("ignore", "a file or list of names to leave out")

    def __init__(
        self,
        *,
        ner: str = "senna",
        ner_model: str | None = None,
        aliases: str | dict | None = None,
        ignore: str | list[str] | None = None,
        text_column: str = "text",
    ) -> None:
        super().__init__(
            ner=ner, ner_model=ner_model, aliases=aliases, ignore=ignore, text_column=text_column
        )

    def _transform(self, dataset: DataFrame) -> DataFrame:
        return find_entities(dataset, **self._settings())


class Translator(_Stage, Transformer):
    """Adds `translation` to tweets."""

    translator = declare_param("translator", "a Hugging Face model's name or folder")
    from_language = declare_param("from_language", "the language of a tweet that states none")
    to_language = declare_param("to_language", "the language to write")

    def __init__(self, *, text_column: str = "text", **options: str) -> None:
        super().__init__(**asdict(TranslationOptions(**options)), text_column=text_column)

    def _transform(self, dataset: DataFrame) -> DataFrame:
        return translate(dataset, **self._settings())


class EmotionTrainer(_Stage, Estimator):
    """Trains a model into the folder `out`, and returns an `EmotionClassifier` of it."""

    out = declare_param("out", "the model folder to write")
    recipe = declare_param("recipe", "a recipe's name or path")
    hashtags = declare_param("hashtags", "a CSV of hashtag,quadrant")
    label_column = declare_param(
        "label_column", "a column to take labels from, instead of hashtags"
    )

    def __init__(
        self,
        out: str = "model",
        *,
        recipe: str = "default",
        hashtags: str | None = None,
        label_column: str | None = None,
        text_column: str = "text",
    ) -> None:
        super().__init__(
            out=out,
            recipe=recipe,
            hashtags=hashtags,
            label_column=label_column,
            text_column=text_column,
        )

    def _fit(self, dataset: DataFrame) -> EmotionClassifier:
        settings = self._settings()
        out = settings.pop("out")
        save_model(train(dataset, **settings), out)
        return EmotionClassifier(out, text_column=settings["text_column"])
