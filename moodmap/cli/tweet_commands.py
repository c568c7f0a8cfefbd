"""The commands on tweets. Heavy modules load inside them, so that `--help` is quick."""

from typing import Annotated

from cyclopts import Parameter

from moodmap.cli.flags import (
    Folder,
    Input,
    ModelPath,
    Ner,
    Out,
    OutOrSame,
    ReadFlags,
    Reporting,
    Spark,
    app,
)
from moodmap.cli.late_imports import note_compiling, open_model, open_session
from moodmap.console import console
from moodmap.options import (
    CollectOptions,
    DayOptions,
    NerOptions,
    ReadOptions,
    ReportOptions,
    SparkOptions,
    TranslationOptions,
)
from moodmap.resources import DATA
from moodmap.storage.paths import locate

# These load while Spark starts.
_TWEETS, _PAGE = "moodmap.commands.days", "moodmap.report.page"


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
    replace: Annotated[
        bool, Parameter(help="With --date, let the day lose tweets that INPUT no longer has.")
    ] = False,
    ner: Ner = NerOptions(),
    reporting: Reporting = ReportOptions(),
    reading: ReadFlags = ReadOptions(),
    spark: Spark = SparkOptions(),
) -> None:
    """Classify tweets, find their entities, count them and write a report.

    Example: moodmap run tweets.csv --out out
    """
    session = open_session(
        spark, _TWEETS, _PAGE, light_on=input if ner.ner != "spark-nlp" else None
    )
    from moodmap.commands.days import run_day
    from moodmap.commands.tweet_folders import RunRequest, run_on_input
    from moodmap.ml.model_folders import holds_a_model

    is_promoted = model_if_any and holds_a_model(model_if_any)
    emotion = open_model(model or (model_if_any if is_promoted else None))
    request = RunRequest(reading, emotion, ner, reporting, to_mongo, date, replace)
    (run_day if date else run_on_input)(session, input, locate(out), request)


@app.command(sort_key=2)
def explain(text: str, /, *, model: ModelPath = None) -> None:
    """Show one text's emotion, the words that decided it, and its entities.

    Example: moodmap explain "not happy with @united at all"
    """
    from moodmap.ml import explanation
    from moodmap.report.terminal import show_explanation

    note_compiling()
    show_explanation(explanation.explain(text, model))


@app.command(sort_key=3)
def ingest(
    input: Input, /, *, out: Out, reading: ReadFlags = ReadOptions(), spark: Spark = SparkOptions()
) -> None:
    """Write canonical tweets, each once.

    Example: moodmap ingest mongodb://localhost/twitter.tweets --out out
    """
    session = open_session(spark, _TWEETS, light_on=input)
    from moodmap.commands.tweet_folders import RunRequest, run_on_input

    run_on_input(session, input, locate(out), RunRequest(reading))


@app.command(sort_key=4)
def classify(
    input: Input,
    /,
    *,
    out: Out,
    model: ModelPath = None,
    reading: ReadFlags = ReadOptions(),
    spark: Spark = SparkOptions(),
) -> None:
    """Give each tweet an emotion, and find no entities.

    Example: moodmap classify tweets.parquet --out out
    """
    session = open_session(spark, _TWEETS, light_on=input)
    from moodmap.commands.tweet_folders import RunRequest, run_on_input

    run_on_input(session, input, locate(out), RunRequest(reading, open_model(model)))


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
    session = open_session(spark, _TWEETS, light_on=folder if ner.ner != "spark-nlp" else None)
    from moodmap.commands.tweet_folders import find_in_folder

    find_in_folder(session, locate(folder), locate(out or folder), ner)


@app.command(sort_key=6)
def report(
    folder: Folder,
    /,
    *,
    out: OutOrSame = None,
    aliases: Annotated[
        str | None, Parameter(help="A CSV that corrects names, such as an edited merged_names.csv.")
    ] = None,
    reporting: Reporting = ReportOptions(),
    days: Annotated[DayOptions, Parameter(name="*", group="Days")] = DayOptions(),
    spark: Spark = SparkOptions(),
) -> None:
    """Report on annotated tweets, or on the days of `run --date` (by default into FOLDER/report).

    Example: moodmap report out --no-examples
    """
    session, source = open_session(spark, _TWEETS, _PAGE, light_on=folder), locate(folder)
    from moodmap.commands.days import has_days, report_on_days
    from moodmap.commands.tweet_folders import report_on_folder

    if has_days(source):
        report_on_days(session, source, locate(out) if out else None, days, reporting, aliases)
    else:
        report_on_folder(session, source, locate(out or folder), reporting, days, aliases)


@app.command(sort_key=6.5)
def translate(
    input: Input,
    /,
    *,
    out: Out,
    translation: Annotated[
        TranslationOptions, Parameter(name="*", group="Translation")
    ] = TranslationOptions(),
    reading: ReadFlags = ReadOptions(),
    spark: Spark = SparkOptions(),
) -> None:
    """Write canonical tweets with a translation of each, by default into Hindi.

    Example: moodmap translate few.csv --translator google-t5/t5-small --to-language de --out de
    """
    from moodmap.commands.tweet_folders import RunRequest, run_on_input
    from moodmap.neural.translation import translator_for

    request = RunRequest(reading, translator=translator_for(translation))
    run_on_input(open_session(spark), input, locate(out), request)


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
    from moodmap.console import say

    collected = collector.collect(terms, out, search)
    rest = "" if collected.is_finished else " That is the --limit; run again to go on."
    say(f"Stored {collected.new:,} new posts in {out}.{rest}")
