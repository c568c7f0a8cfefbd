"""The colour and the gloss of each emotion."""

from collections.abc import Sequence
from itertools import cycle
from typing import NamedTuple

from moodmap_udfs.emotions import is_neutral, opposed_polarities


class LabelStyle(NamedTuple):
    name: str
    fill: str
    ink: str  # dark enough for text
    gloss: str = ""  # people's words for it
    aimed: str = ""  # what goes before the name of an entity, as in `Anger at`

    @property
    def title(self) -> str:
        return self.gloss or self.name

    @property
    def is_dark(self) -> bool:
        """Whether text on the fill must be white."""
        return self.fill in (_RED[0], _BLUE[0], _BLACK[0])


# Okabe and Ito's hues, which colour-blind readers can tell apart.
_ORANGE, _GREEN, _RED = ("#e69f00", "#8f6200"), ("#009e73", "#007354"), ("#c44a00", "#b04200")
_BLUE, _PINK, _SKY = ("#0072b2", "#00669f"), ("#cc79a7", "#9c4274"), ("#56b4e9", "#1a6f9f")
_GREY, _BLACK = ("#c3c8cf", "#565e69"), ("#555555", "#333333")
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
    LabelStyle("HappyActive", *_ORANGE, "excited or delighted", "Delight in"),
    LabelStyle("HappyInactive", *_GREEN, "calm or content", "Contentment with"),
    LabelStyle("Neutral", *_GREY, "neutral"),
    LabelStyle("UnhappyInactive", *_BLUE, "sad or tired", "Sadness over"),
    LabelStyle("UnhappyActive", *_RED, "angry or anxious", "Anger at"),
]


def styles_of(emotions: Sequence[str]) -> list[LabelStyle]:
    """Give the emotions in the order of a stacked bar: from happy to unhappy, if they are ours."""
    if set(emotions) <= {style.name for style in _KNOWN}:
        return [style for style in _KNOWN if style.name in emotions]
    if sides := opposed_polarities(emotions):
        colour_of = {1: _GREEN, 0: _GREY, -1: _RED}
        ranked = sorted(zip(sides, emotions, strict=True), reverse=True)
        return [LabelStyle(name, *colour_of[side]) for side, name in ranked]
    if len({_USUAL.get(name.lower()) for name in emotions} - {None}) == len(emotions):
        return [LabelStyle(name, *_USUAL[name.lower()]) for name in emotions]
    colours = cycle([_BLUE, _ORANGE, _GREEN, _RED, _PINK, _SKY, _BLACK])
    return [LabelStyle(name, *(_GREY if is_neutral(name) else next(colours))) for name in emotions]
