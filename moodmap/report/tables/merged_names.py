"""Each merge of two names and its reason, in a form that `--aliases` reads."""

import polars as pl

from moodmap.console import say
from moodmap.report.tables import ReportTable

_EXAMPLES = 3


def show(table: pl.DataFrame) -> None:
    first = table.unique("name", keep="first", maintain_order=True).head(_EXAMPLES)
    examples = ", ".join(
        f"{alias} with {name}" for name, alias in first.select("name", "alias").rows()
    )
    say(f"Merged {examples}. merged_names.csv lists every merge.")


TABLE = ReportTable(build=lambda analysis, _: analysis.merged_names, show=show)
