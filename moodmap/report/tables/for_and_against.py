"""The table for and against: from `towards`, or from a model's labels where those are sides."""

import polars as pl

from moodmap.analysis.counts import net_scores
from moodmap.analysis.results import Analysis
from moodmap.console import show_table
from moodmap.report.findings import points
from moodmap.report.tables import ReportTable
from moodmap.storage.manifest import RunManifest
from moodmap_udfs.emotions import opposed_polarities

_SHOWN = 15
_LAYOUT = """
<table>
  <thead><tr><th>Name</th>
    <th class="number">Tweets</th><th class="number">For</th>
    <th class="number">Against</th><th class="number">Neither</th>
    <th class="number">Net</th><th class="number">Interval</th>
  </tr></thead>
  {% for row in (table if table["key"].has_nulls() else table.head(20)).to_dicts() %}
  <tr>
    <td>{{ entity(row.name, row.key) if row.key else link(link_to("group", row.name)) }}</td>
    <td class="number quiet">{{ row.tweets | number }}</td>
    <td class="number">{{ (row.for / row.tweets) | percent }}</td>
    <td class="number">{{ (row.against / row.tweets) | percent }}</td>
    <td class="number">{{ (row.neither / row.tweets) | percent }}</td>
    <td class="number"><b>{{ row.net | points }}</b></td>
    <td class="number quiet">{{ row.net_low | points }} to {{ row.net_high | points }}</td>
  </tr>
  {% endfor %}
</table>
<p class="quiet">Net is the share for less the share against, in points. Its 95% interval counts
the copies of a text once. These are tweets, not voters.
{% if table | length > 20 and not table["key"].has_nulls() %}These are the 20 commonest of the
{{ table | length }} in for_and_against.csv.{% endif %}</p>
"""


def build(analysis: Analysis, _: RunManifest) -> pl.DataFrame | None:
    """A row for each leading entity or, where labels are sides and there are groups, each group."""
    are_labels_sides = opposed_polarities(analysis.baseline.emotions)
    if are_labels_sides and analysis.groups is not None:
        groups = analysis.groups.with_columns(key="group", name="group")
        return net_scores(groups).drop("voices").with_columns(key=pl.lit(None, pl.String))
    table = net_scores(analysis.entities).drop("voices")
    return table if are_labels_sides or len(table) else None


def show(table: pl.DataFrame) -> None:
    shown = table if table["key"].has_nulls() else table.head(_SHOWN)
    rows = [
        [name, *counts, points(net), f"{points(low)} to {points(high)}"]
        for name, *counts, net, low, high, _ in shown.iter_rows()
    ]
    show_table(["", "Tweets", "For", "Against", "Neither", "Net", "Interval"], rows)


TABLE = ReportTable(build=build, title="For and against", layout=_LAYOUT, show=show)
