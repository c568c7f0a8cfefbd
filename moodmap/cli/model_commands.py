"""The commands on models. Heavy modules load inside them, so that `--help` is quick."""

from typing import Annotated

from cyclopts import Parameter

from moodmap.cli.flags import (
    Input,
    Labelling,
    ModelPath,
    Out,
    Overrides,
    ReadFlags,
    RecipeName,
    Spark,
    Unlabelled,
    app,
)
from moodmap.cli.late_imports import open_model, open_session
from moodmap.options import (
    LabelOptions,
    ReadOptions,
    RecipeOptions,
    SparkOptions,
    TaggerOptions,
)
from moodmap.resources import require
from moodmap.storage.paths import has_scheme, locate

_MODELS = "moodmap.commands.models"  # it loads while Spark starts
_TRAINING_PASSES = 10  # about what its hundreds of quick passes cost, in plain ones


@app.command(sort_key=7)
def train(
    input: Input,
    /,
    *,
    out: Out,
    recipe: RecipeName = "default",
    unlabelled: Unlabelled = None,
    labelling: Labelling = LabelOptions(),
    overrides: Overrides = RecipeOptions(),
    reading: ReadFlags = ReadOptions(),
    spark: Spark = SparkOptions(),
) -> None:
    """Train an emotion model, on hashtags or on a column of labels.

    Example: moodmap train tweets.parquet --out model
    """
    session = open_session(spark, _MODELS, light_on=input, passes=_TRAINING_PASSES)
    from moodmap.commands.models import LabelledInput, train_model
    from moodmap.ml.recipe import read_recipe

    source = LabelledInput(session, input, reading, labelling)
    train_model(source, read_recipe(recipe, overrides), unlabelled, locate(out))


@app.command(sort_key=8)
def evaluate(
    input: Input,
    /,
    *,
    out: Out,
    model: ModelPath = None,
    labelling: Labelling = LabelOptions(),
    reading: ReadFlags = ReadOptions(),
    spark: Spark = SparkOptions(),
) -> None:
    """Measure a model on labelled tweets.

    Example: moodmap evaluate airline.csv --label-column airline_sentiment --out scores
    """
    session = open_session(spark, _MODELS, light_on=input)
    from moodmap.commands.models import LabelledInput, evaluate_model

    source = LabelledInput(session, input, reading, labelling)
    evaluate_model(source, open_model(model).model, locate(out))


@app.command(sort_key=8)
def promote(
    candidate: Annotated[str, Parameter(help="A new model's folder.")],
    input: Annotated[str, Parameter(help="Labelled tweets that neither model has learnt from.")],
    /,
    *,
    to: Annotated[str, Parameter(help="The folder of the model in use, if there is one yet.")],
    labelling: Labelling = LabelOptions(),
    reading: ReadFlags = ReadOptions(),
    spark: Spark = SparkOptions(),
) -> None:
    """Put a new model in use, if its macro-F1 is no worse than that of the one in use.

    Example: moodmap promote model labelled.csv --label-column label --to in-use
    """
    session = open_session(spark, _MODELS, light_on=input)
    from moodmap.commands.models import LabelledInput, promote_model

    promote_model(
        LabelledInput(session, input, reading, labelling), open_model(candidate).model, to
    )


@app.command(sort_key=9)
def compare(
    input: Input,
    /,
    *,
    out: Out,
    recipe: RecipeName = "hserm",
    unlabelled: Unlabelled = None,
    labelling: Labelling = LabelOptions(),
    overrides: Overrides = RecipeOptions(),
    reading: ReadFlags = ReadOptions(),
    spark: Spark = SparkOptions(),
) -> None:
    """Cross-validate each classifier of a recipe on each of its feature sets.

    Example: moodmap compare tweets.parquet --out comparison
    """
    session = open_session(spark, _MODELS)
    from moodmap.commands.models import LabelledInput, compare_models
    from moodmap.ml.recipe import read_recipe

    source = LabelledInput(session, input, reading, labelling)
    compare_models(source, read_recipe(recipe, overrides), unlabelled, locate(out))


@app.command(sort_key=10)
def train_ner(
    conll: Annotated[list[str], Parameter(help="Files with a token and its tag on each line.")],
    /,
    *,
    out: Out,
    tweets: Annotated[
        str | None, Parameter(help="Untagged tweets, as for INPUT. More make a better tagger.")
    ] = None,
    work: Annotated[
        str | None, Parameter(help="A folder to keep the teacher and its tags in, for later runs.")
    ] = None,
    training: Annotated[TaggerOptions, Parameter(name="*", group="Training")] = TaggerOptions(),
    reading: ReadFlags = ReadOptions(),
    spark: Spark = SparkOptions(),
) -> None:
    """Train an entity tagger, for --ner-model.

    Example: moodmap train-ner tagged.conll --tweets tweets.parquet --out tagger
    """
    require("torch", "Training a tagger")
    import polars as pl

    from moodmap.commands.train_ner import sample_texts, train_tagger

    def untagged() -> pl.Series:
        if tweets is None:
            return pl.Series(dtype=pl.String)
        return sample_texts(open_session(spark), tweets, reading, training.seed)

    if any(map(has_scheme, (*conll, out))):
        open_session(spark)  # such paths are read through it
    train_tagger(conll, untagged, training, work, locate(out))
