"""How emotions and times are shown."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from itertools import cycle
from typing import NamedTuple

from moodmap.analysis.periods import Periods
from moodmap.sides import sides_of


class Look(NamedTuple):
    name: str
    fill: str
    ink: str  # dark enough for text
    gloss: str = ""

    @property
    def is_dark(self) -> bool:
        """Whether text on the fill must be white."""
        return self.fill in (_RED[0], _BLUE[0], _BLACK[0])


# Okabe and Ito's hues, which colour-blind readers can tell apart.
_ORANGE, _GREEN, _RED = ("#e69f00", "#8f6200"), ("#009e73", "#007354"), ("#c44a00", "#b04200")
_BLUE, _PINK, _SKY = ("#0072b2", "#00669f"), ("#cc79a7", "#9c4274"), ("#56b4e9", "#1a6f9f")
_GREY, _BLACK = ("#c3c8cf", "#565e69"), ("#333333", "#333333")
_USUAL = {
    **dict.fromkeys(("joy", "happy"), _ORANGE),
    **dict.fromkeys(("anger", "angry"), _RED),
    **dict.fromkeys(("sadness", "sad"), _BLUE),
    "love": _PINK,
    "calm": _GREEN,
    "surprise": _SKY,
    "fear": _BLACK,
    "neutral": _GREY,
}
_KNOWN = [
    Look("HappyActive", *_ORANGE, "excited, proud, delighted"),
    Look("HappyInactive", *_GREEN, "calm, content, relieved"),
    Look("Neutral", *_GREY, "no clear feeling"),
    Look("UnhappyInactive", *_BLUE, "sad, tired, bored"),
    Look("UnhappyActive", *_RED, "angry, anxious, annoyed"),
]


def looks_of(emotions: Sequence[str]) -> list[Look]:
    """Give the emotions in the order of a stacked bar: from happy to unhappy, if they are ours."""
    if set(emotions) <= {look.name for look in _KNOWN}:
        return [look for look in _KNOWN if look.name in emotions]
    if sides := sides_of(emotions):
        colour_of = {1: _GREEN, 0: _GREY, -1: _RED}
        ranked = sorted(zip(sides, emotions, strict=True), reverse=True)
        return [Look(name, *colour_of[side]) for side, name in ranked]
    if len({_USUAL.get(name.lower()) for name in emotions} - {None}) == len(emotions):
        return [Look(name, *_USUAL[name.lower()]) for name in emotions]
    colours = cycle([_BLUE, _ORANGE, _GREEN, _RED, _PINK, _SKY, _BLACK])
    return [Look(name, *(_GREY if is_neutral(name) else next(colours))) for name in emotions]


def is_neutral(emotion: str) -> bool:
    return emotion.lower() == "neutral"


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
