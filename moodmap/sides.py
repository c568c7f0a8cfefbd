"""Labels that are sides: for, against or neither, however they are spelt."""

from collections.abc import Sequence

from moodmap.errors import InputError

_SPELLINGS = {
    1: "positive pos for favour favor 1 +1 1.0 正面 积极",
    0: "neutral neu neither none 0 0.0 中性",
    -1: "negative neg against -1 -1.0 负面 消极",
}
_SIDES = {spelling: side for side, names in _SPELLINGS.items() for spelling in names.split()}


def side_of(label: str) -> int | None:
    return _SIDES.get(label.strip().lower())


def sides_of(labels: Sequence[str]) -> list[int] | None:
    """Give each label 1, 0 or -1, if one is for, one against, and any other neither."""
    sides = [side for label in labels if (side := side_of(label)) is not None]
    if sorted(sides) == [0, 1] and all(label[0].isdigit() for label in labels):
        sides = [side or -1 for side in sides]  # of 0 and 1 alone, 0 is against
    is_whole = len(sides) == len(labels) and sorted(sides) in ([-1, 1], [-1, 0, 1])
    return sides if is_whole else None


def require_sides(labels: Sequence[str]) -> list[int]:
    if (sides := sides_of(labels)) is None:
        raise InputError(
            f"This recipe tells positive from negative, but the labels are {', '.join(labels)}. "
            "Name them, as in --label positive=4,5 --label negative=1,2."
        )
    return sides
