"""The themes, in a form that a person can edit and `--themes` reads."""

import polars as pl

from moodmap.analysis.results import Analysis
from moodmap.console import show_table
from moodmap.report.tables import ReportTable
from moodmap.storage.manifest import RunManifest

_PHRASES_SHOWN = 6


def build(analysis: Analysis, _: RunManifest) -> pl.DataFrame | None:
    if (themes := analysis.themes) is None:
        return None
    return themes.select("name", pl.col("phrases").list.join("|"), "tweets")


def show(table: pl.DataFrame) -> None:
    firsts = pl.col("phrases").str.split("|").list.head(_PHRASES_SHOWN).list.join(", ")
    rows = table.sort(-pl.col("tweets"), "name").select("name", "tweets", firsts)
    show_table(["Theme", "Tweets", "First phrases"], rows.rows())


TABLE = ReportTable(build=build, show=show)
