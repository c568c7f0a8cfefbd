"""What a value stands for as it was written: nothing, an id, a time, or a damaged text."""

import operator
from collections.abc import Sequence
from functools import cache, reduce

from pyspark.sql import Column
from pyspark.sql import functions as F

from moodmap_udfs.ingest import MAX_TEXT_BYTES, MISSING, RETWEET_START
from moodmap_udfs.ingest.repairs import REPAIRS, Repair
from moodmap_udfs.ingest.time_formats import PLAUSIBLE_TIMES

_LONGEST_REPAIRED = 4 * MAX_TEXT_BYTES  # a longer text is too long even once it is unescaped


def unless_missing(value: Column) -> Column:
    return F.when(~F.array_contains(_missing_values(), F.trim(value)), value)


@cache
def _missing_values() -> Column:
    """One literal, made once, since each costs calls to the JVM."""
    return F.split(F.lit(",".join(MISSING)), ",")


def credits_another(text: Column) -> Column:
    return text.startswith(RETWEET_START).eqNullSafe(True)


def as_id(written: Column) -> Column:
    """pandas writes 12 as 12.0 in a column that has a gap. Crawlers add a tab, for Excel."""
    whole = F.regexp_replace(written, r"^\s*(\d+)\.0$", "$1")
    return F.when(written.endswith(".0"), whole).otherwise(F.btrim(written, F.lit(" \t")))


def damage_in(text: Column, kinds: Sequence[str]) -> Column:
    """Name the kinds of damage that the source has, where this text may have one."""

    def is_suspect(repair: Repair) -> Column:
        # Looking for a character is nearly free, and spares most texts the pattern.
        marks = [*map(text.contains, repair.marks)] or [F.octet_length(text) > F.length(text)]
        return reduce(operator.or_, marks) & text.rlike(repair.suspect)

    tests = reduce(operator.or_, (is_suspect(REPAIRS[kind]) for kind in kinds), F.lit(False))
    return F.when((F.octet_length(text) <= _LONGEST_REPAIRED) & tests, ",".join(kinds))


def if_plausible(time: Column) -> Column:
    """Databases write 1899, 1970 or 9999 where there is no time."""
    return F.when(time.between(*PLAUSIBLE_TIMES), time)
