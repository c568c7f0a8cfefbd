"""The application, and the arguments and groups of flags that its commands share."""

from typing import Annotated

from cyclopts import App, Parameter

from moodmap.options import (
    LabelOptions,
    NerOptions,
    ReadOptions,
    RecipeOptions,
    ReportOptions,
    SparkOptions,
)
from moodmap.resources import RECIPES

app = App(
    name="moodmap",
    help="What people feel, and about whom: emotions and named entities in tweets, on Spark.",
    help_format="plaintext",  # Markdown would add half to the time that --help takes
    suppress_keyboard_interrupt=False,
    default_parameter=Parameter(negative=(), show_env_var=False),
)
Input = Annotated[
    str, Parameter(help="A file, folder, glob, or mongodb://host/database.collection.")
]
Folder = Annotated[str, Parameter(help="The output folder of an earlier stage.")]
Out = Annotated[str, Parameter(help="The folder to write.")]
OutOrSame = Annotated[str | None, Parameter(help="The folder to write, if not FOLDER itself.")]
ModelPath = Annotated[
    str | None,
    Parameter(help="A model folder, accurate (seven languages), weibo (Chinese) or emoji (any)."),
]
RecipeName = Annotated[str, Parameter(help=f"A TOML file, or one of {', '.join(RECIPES)}.")]
Unlabelled = Annotated[
    str | None,
    Parameter(help="More tweets, as for INPUT, to learn word vectors and new words from."),
]
ReadFlags = Annotated[ReadOptions, Parameter(name="*", group="Reading")]
Labelling = Annotated[LabelOptions, Parameter(name="*", group="Labels")]
Overrides = Annotated[RecipeOptions, Parameter(name="*", group="Recipe")]
Ner = Annotated[NerOptions, Parameter(name="*", group="Entities")]
Reporting = Annotated[ReportOptions, Parameter(name="*", group="Report")]
Spark = Annotated[SparkOptions, Parameter(name="*", group="Spark")]
