"""Each emotion's commonest and most distinctive entities. The page ranks them in its panels."""

from moodmap.report.tables import ReportTable

TABLE = ReportTable(build=lambda analysis, _: analysis.top_entities)
