"""Each emotion's commonest and most distinctive entities. The page ranks them in its panels."""

import polars as pl

from moodmap.report.tables import ReportTable

_IN_ONE_CELL = pl.col("merged").list.join("|")

TABLE = ReportTable(build=lambda analysis, _: analysis.top_entities.with_columns(_IN_ONE_CELL))
