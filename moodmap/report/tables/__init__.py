"""The report's CSV tables, one a module. A new module with a `TABLE` is found by itself."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache

import polars as pl

from moodmap.analysis.results import Analysis
from moodmap.storage.manifest import RunManifest
from moodmap_udfs.plugins import kinds_in, module_of

TEXT_COLUMNS = (
    "emotion",
    "key",
    "name",
    "alias",
    "merged",
    "symbol",
    "phrases",
)  # even where they hold only digits


@dataclass(frozen=True, kw_only=True)
class ReportTable:
    """A table that is stored as its module's name with `.csv`."""

    build: Callable[[Analysis, RunManifest], pl.DataFrame | None]  # None if it does not apply
    title: str | None = None  # with one, the page gives the table a section
    layout: str | None = None  # of that section, in Jinja, if not simply the first rows of `table`
    show: Callable[[pl.DataFrame], None] | None = None  # prints it in the terminal


@cache
def report_tables() -> dict[str, ReportTable]:
    return {name: module_of(__name__, name).TABLE for name in kinds_in(__name__)}
