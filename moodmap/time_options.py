"""Times that users give as options."""

from datetime import UTC, date, datetime
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from moodmap.errors import InputError


def zone_of(name: str) -> ZoneInfo:
    try:
        return ZoneInfo(name)
    except (ZoneInfoNotFoundError, ValueError, OSError) as error:
        raise InputError(
            f"There is no time zone {name!r}. Give --timezone a name such as Europe/Lisbon."
        ) from error


def moment_of(written: object, zone: ZoneInfo, flag: str) -> datetime:
    try:
        moment = datetime.fromisoformat(str(written))
    except ValueError as error:
        raise InputError(f"{flag} is {written!r}. Write 2024-03-05 or 2024-03-05T14:30.") from error
    return moment.replace(tzinfo=moment.tzinfo or zone).astimezone(UTC)


def day_of(written: str, flag: str) -> date:
    try:
        return date.fromisoformat(written)
    except ValueError as error:
        raise InputError(f"{flag} has {written!r}. Write a day as 2024-03-05.") from error
