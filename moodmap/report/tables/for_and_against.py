"""The table for and against, where a model's labels are sides."""

import polars as pl

from moodmap.analysis.analyse import Analysis
from moodmap.console import show_table
from moodmap.report.tables import ReportTable
from moodmap.storage.manifest import RunManifest
from moodmap_udfs.emotions import opposed_polarities

_COLUMNS = {1: "for", -1: "against", 0: "neither"}
_MOST_ENTITIES = 20
_LAYOUT = """
<table>
  <thead><tr><th></th>
    {% for name in ("Tweets", "For", "Against", "Neither", "Net") %}
    <th class="number">{{ name }}</th>
    {% endfor %}
  </tr></thead>
  {% for row in table.to_dicts() %}
  <tr>
    <td><bdi>{{ row.name | truncate(60, true, "…") }}</bdi></td>
    <td class="number quiet">{{ row.tweets | number }}</td>
    {% for side in ("for", "against", "neither") %}
    <td class="number">{{ (row[side] / row.tweets) | percent }}</td>
    {% endfor %}
    <td class="number"><b>{{ "%+.0f" | format(100 * row.net) }}</b></td>
  </tr>
  {% endfor %}
</table>
<p class="quiet">Net is the share for less the share against, in points.
These are tweets, not voters.</p>
"""


def build(analysis: Analysis, _: RunManifest) -> pl.DataFrame | None:
    """A row for each group or, without groups, for each of the commonest entities."""
    emotions = analysis.baseline.emotions
    if (sides := opposed_polarities(emotions)) is None:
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


def show(table: pl.DataFrame) -> None:
    show_table(["", "Tweets", "For", "Against", "Neither", "Net"], table.rows())


TABLE = ReportTable(build=build, title="For and against", layout=_LAYOUT, show=show)
