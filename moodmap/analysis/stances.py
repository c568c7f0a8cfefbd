"""The table for and against, where a model's labels are sides."""

import polars as pl

from moodmap.analysis.analyse import Analysis
from moodmap.sides import sides_of

_COLUMNS = {1: "for", -1: "against", 0: "neither"}
_MOST_ENTITIES = 20


def for_and_against(analysis: Analysis) -> pl.DataFrame | None:
    """A row for each group or, without groups, for each of the commonest entities."""
    emotions = analysis.baseline.emotions
    if (sides := sides_of(emotions)) is None:
        return None
    counts, most = analysis.entities, _MOST_ENTITIES
    if analysis.groups is not None:
        counts, most = analysis.groups.with_columns(key="group", name="group"), len(analysis.groups)
    side = pl.col("emotion").replace_strict(emotions, sides, return_dtype=pl.Int8)
    table = counts.group_by("key", "name").agg(
        pl.sum("tweets"),
        *(pl.col("tweets").filter(side == n).sum().alias(name) for n, name in _COLUMNS.items()),
    )
    net = ((pl.col("for") - pl.col("against")) / pl.col("tweets")).round(4)
    return table.sort(-pl.col("tweets"), "key").head(most).drop("key").with_columns(net=net)
