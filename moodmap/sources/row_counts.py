"""Count the rows that were read, kept and dropped, and refuse an input that is unusable."""

from collections.abc import Mapping
from dataclasses import dataclass

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from moodmap.errors import InputError
from moodmap.sources.filters import Filters
from moodmap.spark.columns import count_by
from moodmap.storage.manifest import ReadAs, RowCounts
from moodmap_udfs.ingest import MAX_LINE, MAX_TEXT_BYTES

_DAMAGE_REMEDIES = {
    "malformed": "Check that JSON is whole, and that CSV has its texts in quotes.",
    "wrong_encoding": "Name the encoding with --encoding.",
    "unreadable_time": "Name another column with --time-column, or give it `none`.",
    "too_long": f"A text may have {MAX_TEXT_BYTES:,} bytes, and a line {MAX_LINE:,}.",
}
_REMEDIES = _DAMAGE_REMEDIES | {
    "empty": "Name the column that holds the text with --text-column.",
    "not_a_post": "They are notices or other events. Give a file that has posts.",
    "no_time": "--since and --until need times. Name their column with --time-column.",
}


def count_undated(rejected: DataFrame) -> dict[str, int]:
    """Count, by reason, the rejected rows that pass any filter of time."""
    return dict(sorted(count_by(rejected.where("created_at is null"), "reason").items()))


@dataclass(frozen=True)
class Ingested:
    source: str
    tweets: DataFrame
    rejected: DataFrame
    read: int
    sharing_an_id: int  # kept tweets whose id another post also has
    filters: Filters
    unfiltered: DataFrame
    read_as: ReadAs
    repaired: dict[str, int]  # rows, by the kind of damage

    def count_rows(
        self, kept: int, dropped: Mapping[str, int] | None = None, *, may_be_empty: bool = False
    ) -> RowCounts:
        """Count rows for `run.json`, and fail if the input was mostly unusable."""
        if dropped is None:
            dropped = count_by(self.rejected, "reason") if kept < self.read else {}
        dropped = dict(sorted(dropped.items()))
        if kept + sum(dropped.values()) != self.read:
            raise InputError(
                f"{self.source} changed while it was read. Run again once it is whole."
            )
        faulty = sum(dropped.get(reason, 0) for reason in _DAMAGE_REMEDIES)
        rows = RowCounts(read=self.read, kept=kept, dropped=dropped)
        if kept and faulty <= self.read / 2:
            return rows
        # Faulty rows pass every filter, so they are weighed against the whole input.
        total = self.unfiltered.count() if self.filters else self.read
        if faulty > total / 2:
            raise self._refusal(_DAMAGE_REMEDIES, dropped, total)
        if kept:
            return rows
        if self.filters and (not total or total > self.read):
            if may_be_empty:
                return rows
            raise InputError(f"No tweet of {self.source} passes {self.filters}{self._lacking()}.")
        if not self.read:
            raise InputError(f"{self.source} has no rows. Check the path.")
        raise self._refusal(_REMEDIES, dropped, total)

    def _lacking(self) -> str:
        has_none = self.filters.languages and self.unfiltered.where("lang is not null").isEmpty()
        return ". A tweet with no `lang` passes no --lang" if has_none else ""

    def _refusal(self, remedies: dict[str, str], dropped: dict[str, int], total: int) -> InputError:
        reason = max(remedies, key=lambda reason: dropped.get(reason, 0))
        [(example,)] = self.rejected.where(F.col("reason") == reason).select("row").head(1)
        return InputError(
            f"{self.source}: {dropped[reason]:,} of {total:,} rows are dropped as "
            f"{reason}{f', such as {example[:80]!r}' if example else ''}. {remedies[reason]}"
        )
