"""The commonest emoji and emoticons, where the model goes by those alone."""

import polars as pl

from moodmap.analysis.results import Analysis
from moodmap.console import say
from moodmap.ml.evaluation.emoji_agreement import symbol_counts
from moodmap.report.tables import ReportTable
from moodmap.storage.manifest import RunManifest
from moodmap_udfs.scorers.symbols import Symbols

_LAYOUT = """
{% set top = table.head(20) %}
<table>
  <thead><tr>
    <th>Symbol</th><th>Emotion</th><th class="type">Quadrant</th>
    <th class="number">Tweets</th><th class="number">Share</th>
  </tr></thead>
  {% for row in top.to_dicts() %}
  <tr>
    <td><bdi>{{ row.symbol | truncate(20, true, "…") }}</bdi></td>
    <td>{{ emotion(style_of[row.emotion]) }}</td>
    <td class="type">{{ row.quadrant }}</td>
    <td class="number quiet">{{ row.tweets | number }}</td>
    <td class="number">{{ row.share | percent }}</td>
  </tr>
  {% endfor %}
</table>
<p class="quiet">These {{ top | length }} of {{ table | length | number }} symbols
cover {{ top["covered"][-1] | percent }} of all uses.</p>
"""


def build(analysis: Analysis, run: RunManifest) -> pl.DataFrame | None:
    """`covered` is the share of all uses that a symbol and those above it have."""
    if run.emotion_model.classifier != Symbols.kind:
        return None
    share = pl.col("tweets") / pl.sum("tweets")
    counts = symbol_counts(analysis.corpus.tweets)
    return counts.with_columns(share=share.round(4), covered=share.cum_sum().round(4))


def show(table: pl.DataFrame) -> None:
    top = table.head(20)
    say(f"The top symbols cover {top['covered'][-1]:.0%} of all uses:", *top["symbol"])


TABLE = ReportTable(build=build, title="The top symbols", layout=_LAYOUT, show=show)
