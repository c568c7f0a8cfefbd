"""How periods and ranges of time are written."""

from datetime import datetime, timedelta

from moodmap.analysis.periods import Periods


def period_name(start: datetime, periods: Periods) -> str:
    local, unit = start.astimezone(periods.zone), periods.unit
    if unit.name == "month":
        return f"{local:%b %Y}"
    return f"{local.day} {local:%b %Y}" + f", {local:%H:%M}" * (unit.seconds < 86_400)


def time_name(time: datetime | None, periods: Periods | None) -> str | None:
    if time is None or periods is None:
        return None
    local = time.astimezone(periods.zone)
    return f"{local.day} {local:%b %Y, %H:%M}"


def span_name(start: datetime, end: datetime, periods: Periods) -> str:
    """Name a half-open range of whole periods."""
    first = period_name(start, periods)
    if periods.unit.seconds < 86_400:
        last = period_name(end, periods)
        return f"{first} to {last.removeprefix(first.partition(', ')[0] + ', ')}"
    last = period_name(end - timedelta(seconds=1), periods)
    return first if first == last else f"{first} to {last}"
