"""The named feelings of the entities that the report profiles."""

import polars as pl

from moodmap.analysis.results import Analysis
from moodmap.report.tables import ReportTable
from moodmap.storage.manifest import RunManifest

_NAMES_A_FEELING = 3
_LEAST_VOICES, _LEAST_DEVIATIONS = 5, 3  # for an entity to stand out


def build(analysis: Analysis, run: RunManifest) -> pl.DataFrame | None:
    if not run.feelings:
        return None
    sizes = analysis.entities.group_by("key", "name").agg(
        size=pl.sum("tweets"), voices=pl.sum("voices")
    )
    total = max(sum(run.emotions.values()), 1)
    usual = pl.col("feeling").replace_strict(run.feelings, return_dtype=pl.Int64) / total
    share, voices = pl.col("tweets") / pl.col("size"), pl.col("voices")
    # Neither a text's copies nor one account's many texts add evidence.
    deviations = (share - usual) / (usual * (1 - usual) / voices).sqrt()
    rows = analysis.feelings.join(sizes, on="key").sort("feeling", -deviations, "key")
    is_clear = (deviations.fill_nan(0) >= _LEAST_DEVIATIONS) & (share * voices >= _LEAST_VOICES)
    return rows.select(
        "feeling",
        "key",
        "name",
        "tweets",
        share=share.round(4),
        lift=(share / usual).round(3),
        stands_out=is_clear,
    )


def leading(table: pl.DataFrame, feeling: str) -> pl.DataFrame:
    if table.is_empty():
        return table
    return table.filter("stands_out", feeling=feeling).head(_NAMES_A_FEELING)


TABLE = ReportTable(build=build)
