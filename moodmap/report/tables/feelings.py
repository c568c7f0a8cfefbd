"""The named feelings of the entities that the report profiles."""

import polars as pl

from moodmap.analysis.analyse import Analysis
from moodmap.report.tables import ReportTable
from moodmap.storage.manifest import RunManifest

_NAMES_A_FEELING = 3
_LEAST_TEXTS, _LEAST_DEVIATIONS = 5, 3  # for an entity to stand out


def build(analysis: Analysis, run: RunManifest) -> pl.DataFrame | None:
    if not run.feelings:
        return None
    sizes = analysis.entities.group_by("key", "name").agg(
        size=pl.sum("tweets"), texts=pl.sum("texts")
    )
    total = max(sum(run.emotions.values()), 1)
    usual = pl.col("feeling").replace_strict(run.feelings, return_dtype=pl.Int64) / total
    share, texts = pl.col("tweets") / pl.col("size"), pl.col("texts")
    # Copies of a text are no more evidence than the text.
    deviations = (share - usual) / (usual * (1 - usual) / texts).sqrt()
    rows = analysis.feelings.join(sizes, on="key").sort("feeling", -deviations, "key")
    is_clear = (deviations.fill_nan(0) >= _LEAST_DEVIATIONS) & (share * texts >= _LEAST_TEXTS)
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
