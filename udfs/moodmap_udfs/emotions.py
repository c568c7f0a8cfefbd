"""The labels that moodmap knows, and the polarity of each: positive, negative or neutral."""

import unicodedata
from collections.abc import Sequence

NEUTRAL = "Neutral"
# Each quadrant's valence (happy or unhappy) and arousal (active or inactive).
QUADRANT_PLACES = {
    "HappyActive": (1, 1),
    "HappyInactive": (1, -1),
    "UnhappyActive": (-1, 1),
    "UnhappyInactive": (-1, -1),
}
QUADRANTS = tuple(QUADRANT_PLACES)
# Each feeling's usual quadrant. Love and gratitude can also be quiet.
FEELINGS = {
    **dict.fromkeys(["joy", "love", "gratitude"], "HappyActive"),
    "calm": "HappyInactive",
    **dict.fromkeys(["anger", "disgust", "fear"], "UnhappyActive"),
    "sadness": "UnhappyInactive",
}
TOWARDS = ("negative", "neutral", "positive")  # what an author can feel about an entity
# Parrott's six basic emotions, and calm, without which one quadrant would be empty.
QUADRANT_OF = {
    "joy": "HappyActive",
    "love": "HappyActive",
    "surprise": "HappyActive",
    "calm": "HappyInactive",
    "anger": "UnhappyActive",
    "fear": "UnhappyActive",
    "sadness": "UnhappyInactive",
}
_SPELLINGS = {
    1: "positive pos for favour favor 1 +1 1.0 正面 积极",
    0: "neutral neu neither none 0 0.0 中性",
    -1: "negative neg against -1 -1.0 负面 消极",
}
POLARITY_NAMES = {polarity: names.split()[0] for polarity, names in _SPELLINGS.items()}
_POLARITIES = {name: polarity for polarity, names in _SPELLINGS.items() for name in names.split()}


def is_neutral(label: str) -> bool:
    return label.lower() == NEUTRAL.lower()


def valence_of(quadrant: str | None) -> int:
    """Give 1 for a happy quadrant, -1 for an unhappy one, and 0 for none."""
    return QUADRANT_PLACES[quadrant][0] if quadrant else 0


def polarity_of(label: str) -> int | None:
    """Give 1, 0 or -1 for a label that is a side, however it is spelt."""
    return _POLARITIES.get(unicodedata.normalize("NFKC", label).strip().rstrip(".").lower())


def polarities_of(labels: Sequence[str]) -> list[int] | None:
    """Give each label's polarity, if every label has one and no two have the same."""
    found = [polarity for label in labels if (polarity := polarity_of(label)) is not None]
    if len(labels) == 2 and sorted(found) == [0, 1] and all(label[0].isdigit() for label in labels):
        return [polarity or -1 for polarity in found]  # of 0 and 1 alone, 0 is against
    return found if len(set(found)) == len(labels) else None


def opposed_polarities(labels: Sequence[str]) -> list[int] | None:
    """As `polarities_of`, if one label is for and one against."""
    found = polarities_of(labels)
    return found if found and {1, -1} <= set(found) else None
