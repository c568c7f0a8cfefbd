"""How periods and ranges of time are written."""

from datetime import datetime, timedelta

from moodmap.analysis.periods import Periods


def period_name(start: datetime, periods: Periods, *, is_short: bool = False) -> str:
    local, unit = start.astimezone(periods.zone), periods.unit
    if unit.name == "month":
        return f"{local:%b %Y}"
    needs_year = not is_short or unit.seconds * periods.count > 200 * 86_400
    day = f"{local.day} {local:%b}" + f" {local.year}" * needs_year
    return day if unit.seconds >= 86_400 else f"{day}, {local:%H:%M}"


def span_name(start: datetime, end: datetime, periods: Periods) -> str:
    """Name a half-open range of whole periods."""
    first = period_name(start, periods)
    if periods.unit.seconds < 86_400:
        last = period_name(end, periods)
        return f"{first} to {last.removeprefix(first.partition(', ')[0] + ', ')}"
    last = period_name(end - timedelta(seconds=1), periods)
    return first if first == last else f"{first} to {last}"
