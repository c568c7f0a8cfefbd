"""The command line. Heavy modules load inside the commands, so that `--help` is quick."""

import sys
from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated

from cyclopts import App, Parameter

from moodmap.cli.config import setting_sources
from moodmap.console import console
from moodmap.errors import MoodmapError
from moodmap.options import (
    CollectOptions,
    DayOptions,
    LabelOptions,
    NerOptions,
    ReadOptions,
    RecipeOptions,
    ReportOptions,
    SparkOptions,
    TaggerOptions,
    TranslationOptions,
)
from moodmap.resources import DATA, RECIPES, require
from moodmap.storage.paths import has_scheme, locate

if TYPE_CHECKING:
    from pyspark.sql import SparkSession

    from moodmap.commands.job import NamedModel

app = App(
    name="moodmap",
    help="What people feel, and about whom: emotions and named entities in tweets, on Spark.",
    help_format="plaintext",  # Markdown would add half to the time that --help takes
    default_parameter=Parameter(negative=(), show_env_var=False),
)

_TWEETS, _MODELS, _PAGE = "moodmap.commands.days", "moodmap.commands.models", "moodmap.report.page"

Input = Annotated[
    str, Parameter(help="A file, folder, glob, or mongodb://host/database.collection.")
]
Folder = Annotated[str, Parameter(help="The output folder of an earlier stage.")]
Out = Annotated[str, Parameter(help="The folder to write.")]
OutOrSame = Annotated[str | None, Parameter(help="The folder to write, if not FOLDER itself.")]
ModelPath = Annotated[
    str | None, Parameter(help="A model folder, weibo (for Chinese) or emoji (any language).")
]
RecipeName = Annotated[str, Parameter(help=f"A TOML file, or one of {', '.join(RECIPES)}.")]
Unlabelled = Annotated[
    str | None,
    Parameter(help="More tweets, as for INPUT, to learn word vectors and new words from."),
]
Reading = Annotated[ReadOptions, Parameter(name="*", group="Reading")]
Labelling = Annotated[LabelOptions, Parameter(name="*", group="Labels")]
Overrides = Annotated[RecipeOptions, Parameter(name="*", group="Recipe")]
Ner = Annotated[NerOptions, Parameter(name="*", group="Entities")]
Reporting = Annotated[ReportOptions, Parameter(name="*", group="Report")]
Spark = Annotated[SparkOptions, Parameter(name="*", group="Spark")]


@app.command(sort_key=0)
def demo(
    *, out: Out = "moodmap-demo", ner: Ner = NerOptions(), spark: Spark = SparkOptions()
) -> None:
    """Run the main job on a bundled sample of model-written posts.

    Example: moodmap demo
    """
    console.print("The sample's posts are model-written: no real person wrote them.")
    sample, reporting = str(DATA / "demo-model-written.csv"), ReportOptions(group_by="transport")
    run(sample, out=out, ner=ner, reporting=reporting, spark=spark)


@app.command(sort_key=1)
def run(
    input: Input,
    /,
    *,
    out: Out,
    model: ModelPath = None,
    model_if_any: Annotated[
        str | None, Parameter(help="The --to folder of promote. The bundled model until it exists.")
    ] = None,
    date: Annotated[
        str | None, Parameter(help="Do one day, such as 2024-03-05, into OUT/date=2024-03-05.")
    ] = None,
    to_mongo: Annotated[
        str | None,
        Parameter(help="Also upsert the results into mongodb://host/database.collection."),
    ] = None,
    ner: Ner = NerOptions(),
    reporting: Reporting = ReportOptions(),
    reading: Reading = ReadOptions(),
    spark: Spark = SparkOptions(),
) -> None:
    """Classify tweets, find their entities, count them and write a report.

    Example: moodmap run tweets.csv --out out
    """
    session = _session(spark, _TWEETS, _PAGE, light_on=input if ner.ner != "spark-nlp" else None)
    from moodmap.commands.days import run_day
    from moodmap.commands.tweets import Work, from_input

    work = Work(reading, _model(model or _if_any(model_if_any)), ner, reporting, to_mongo, date)
    (run_day if date else from_input)(session, input, locate(out), work)


@app.command(sort_key=2)
def explain(text: str, /, *, model: ModelPath = None) -> None:
    """Show one text's emotion, the words that decided it, and its entities.

    Example: moodmap explain "not happy with @united at all"
    """
    from moodmap.ml import explanation
    from moodmap.report.terminal import show_explanation

    show_explanation(explanation.explain(text, model))


@app.command(sort_key=3)
def ingest(
    input: Input, /, *, out: Out, reading: Reading = ReadOptions(), spark: Spark = SparkOptions()
) -> None:
    """Write canonical tweets, each once.

    Example: moodmap ingest mongodb://localhost/twitter.tweets --out out
    """
    session = _session(spark, _TWEETS, light_on=input)
    from moodmap.commands.tweets import Work, from_input

    from_input(session, input, locate(out), Work(reading))


@app.command(sort_key=4)
def classify(
    input: Input,
    /,
    *,
    out: Out,
    model: ModelPath = None,
    reading: Reading = ReadOptions(),
    spark: Spark = SparkOptions(),
) -> None:
    """Give each tweet an emotion, and find no entities.

    Example: moodmap classify tweets.parquet --out out
    """
    session = _session(spark, _TWEETS, light_on=input)
    from moodmap.commands.tweets import Work, from_input

    from_input(session, input, locate(out), Work(reading, _model(model)))


@app.command(sort_key=5)
def entities(
    folder: Folder,
    /,
    *,
    out: OutOrSame = None,
    ner: Ner = NerOptions(),
    spark: Spark = SparkOptions(),
) -> None:
    """Find the entities of classified tweets.

    Example: moodmap entities out
    """
    session = _session(spark, _TWEETS, light_on=folder if ner.ner != "spark-nlp" else None)
    from moodmap.commands.tweets import find_in_folder

    find_in_folder(session, locate(folder), locate(out or folder), ner)


@app.command(sort_key=6)
def report(
    folder: Folder,
    /,
    *,
    out: OutOrSame = None,
    reporting: Reporting = ReportOptions(),
    days: Annotated[DayOptions, Parameter(name="*", group="Days")] = DayOptions(),
    spark: Spark = SparkOptions(),
) -> None:
    """Report on annotated tweets, or on the days of `run --date` (by default into FOLDER/report).

    Example: moodmap report out --no-examples
    """
    session, source = _session(spark, _TWEETS, _PAGE, light_on=folder), locate(folder)
    from moodmap.commands.days import has_days, report_on_days
    from moodmap.commands.tweets import report_on_folder

    if has_days(source):
        report_on_days(session, source, locate(out) if out else None, days, reporting)
    else:
        report_on_folder(session, source, locate(out or folder), reporting, days)


@app.command(sort_key=6.5)
def translate(
    input: Input,
    /,
    *,
    out: Out,
    translation: Annotated[
        TranslationOptions, Parameter(name="*", group="Translation")
    ] = TranslationOptions(),
    reading: Reading = ReadOptions(),
    spark: Spark = SparkOptions(),
) -> None:
    """Write canonical tweets with a translation of each, by default into Hindi.

    Example: moodmap translate few.csv --translator google-t5/t5-small --to-language de --out de
    """
    from moodmap.commands.tweets import Work, from_input
    from moodmap.neural.translation import translator_for

    work = Work(reading, translator=translator_for(translation))
    from_input(_session(spark), input, locate(out), work)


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
    reading: Reading = ReadOptions(),
    spark: Spark = SparkOptions(),
) -> None:
    """Train an emotion model, on hashtags or on a column of labels.

    Example: moodmap train tweets.parquet --out model
    """
    session = _session(spark, _MODELS)
    from moodmap.commands.models import ModelJob
    from moodmap.ml.recipe import read_recipe

    chosen = read_recipe(recipe, overrides)
    ModelJob(session, input, reading, labelling).train(chosen, unlabelled, locate(out))


@app.command(sort_key=8)
def evaluate(
    input: Input,
    /,
    *,
    out: Out,
    model: ModelPath = None,
    labelling: Labelling = LabelOptions(),
    reading: Reading = ReadOptions(),
    spark: Spark = SparkOptions(),
) -> None:
    """Measure a model on labelled tweets.

    Example: moodmap evaluate airline.csv --label-column airline_sentiment --out scores
    """
    session = _session(spark, _MODELS, light_on=input)
    from moodmap.commands.models import ModelJob

    ModelJob(session, input, reading, labelling).evaluate(_model(model).model, locate(out))


@app.command(sort_key=8)
def promote(
    candidate: Annotated[str, Parameter(help="A new model's folder.")],
    input: Annotated[str, Parameter(help="Labelled tweets that neither model has learnt from.")],
    /,
    *,
    to: Annotated[str, Parameter(help="The folder of the model in use, if there is one yet.")],
    labelling: Labelling = LabelOptions(),
    reading: Reading = ReadOptions(),
    spark: Spark = SparkOptions(),
) -> None:
    """Put a new model in use, if its macro-F1 is no worse than that of the one in use.

    Example: moodmap promote model labelled.csv --label-column label --to in-use
    """
    session = _session(spark, _MODELS, light_on=input)
    from moodmap.commands.models import ModelJob

    new, in_use = _model(candidate), _model(_if_any(to))
    ModelJob(session, input, reading, labelling).promote(new.model, in_use.model, to)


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
    reading: Reading = ReadOptions(),
    spark: Spark = SparkOptions(),
) -> None:
    """Cross-validate each classifier of a recipe on each of its feature sets.

    Example: moodmap compare tweets.parquet --out comparison
    """
    session = _session(spark, _MODELS)
    from moodmap.commands.models import ModelJob
    from moodmap.ml.recipe import read_recipe

    chosen = read_recipe(recipe, overrides)
    ModelJob(session, input, reading, labelling).compare(chosen, unlabelled, locate(out))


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
    reading: Reading = ReadOptions(),
    spark: Spark = SparkOptions(),
) -> None:
    """Train an entity tagger, for --ner-model.

    Example: moodmap train-ner tagged.conll --tweets tweets.parquet --out tagger
    """
    require("torch", "Training a tagger")
    import polars as pl

    from moodmap.commands.tagger import sample_texts, train_tagger

    def untagged() -> pl.Series:
        if tweets is None:
            return pl.Series(dtype=pl.String)
        return sample_texts(_session(spark), tweets, reading, training.seed)

    if any(map(has_scheme, (*conll, out))):
        _session(spark)  # such paths are read through it
    train_tagger(conll, untagged, training, work, locate(out))


@app.command(sort_key=11)
def collect(
    terms: Annotated[
        tuple[str, ...], Parameter(help="Words, phrases or hashtags, if not the dictionary's.")
    ] = (),
    /,
    *,
    out: Annotated[str, Parameter(help="A folder, or mongodb://host/database.collection.")],
    search: Annotated[CollectOptions, Parameter(name="*", group="Search")] = CollectOptions(),
) -> None:
    """Store recent posts from X or Bluesky. Run it again to go on, or to get newer ones.

    Example: moodmap collect Lisbon "night train" --service bluesky --out posts
    """
    from moodmap.collecting import collector
    from moodmap.report.terminal import say

    collected = collector.collect(terms, out, search)
    rest = "" if collected.is_finished else " That is the --limit; run again to go on."
    say(f"Stored {collected.new:,} new posts in {out}.{rest}")


@app.meta.default
def _with_settings(
    *tokens: Annotated[str, Parameter(show=False, allow_leading_hyphen=True)],
    config: Annotated[str | None, Parameter(help="A TOML file of options.")] = None,
) -> None:
    app.config = setting_sources(config, app)
    app(tokens, result_action="return_value")


def main(arguments: Sequence[str] | None = None) -> None:
    try:
        app.meta(arguments, result_action="return_value")
    except MoodmapError as error:
        sys.exit(f"moodmap: {error}")
    except OSError as error:
        sys.exit(f"moodmap: Cannot use {error.filename or 'a file'}: {error.strerror or error}")
    except Exception as error:
        if type(error).__module__.partition(".")[0] not in ("py4j", "pyspark"):
            raise
        from moodmap.spark.session import describe_failure

        sys.exit(f"moodmap: {describe_failure(error)}")


def _session(options: SparkOptions, *modules: str, light_on: str | None = None) -> "SparkSession":
    from moodmap.spark.startup import session_for

    return session_for(options, *modules, light_on=light_on)


def _model(path: str | None) -> "NamedModel":
    from moodmap.commands.job import NamedModel
    from moodmap.ml.model_folders import load_model

    return NamedModel(path or "bundled", load_model(path))


def _if_any(path: str | None) -> str | None:
    from moodmap.storage.transaction import MODEL, results_in, settle

    if path:
        settle(locate(path), MODEL)
    return path if path and results_in(locate(path)) else None
