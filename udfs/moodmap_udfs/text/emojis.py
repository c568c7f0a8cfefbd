"""Emoji: how they are found, and the class of feeling that each shows."""

import re
import unicodedata
from functools import cache

import emoji

_TONES = "\U0001f3fb-\U0001f3ff"
FLAG_LETTERS = "\U0001f1e6-\U0001f1ff"
TAG_LETTERS = "\U000e0020-\U000e007f"  # they spell the flags of regions
# Variation selectors and skin tones change how an emoji is drawn, not what it means.
STYLES = f"\ufe0e\ufe0f{_TONES}"
STYLING = f"[{STYLES}]"

# Each class is a pattern over the emoji package's names; the first that matches wins.
_CLASS_BY_NAME = {
    "anger": "angry|enraged|pouting cat|symbols on mouth|steam from nose|anger|middle finger",
    "scorn": "unamused|rolling eyes|facepalm|thumbs down|nauseated|vomiting|poo$|raised eyebrow",
    "fear": "fearful|screaming|anxious|anguished|worried|grimacing|confounded|persevering",
    "sadness": "crying|^sad |broken heart|disappointed|pensive|frowning|downcast|wilted|pleading",
    "weariness": "tired face|weary|yawning|sleepy|expressionless|neutral face|confused|exhaling",
    "calm": "relieved face|^smiling face$|halo|sleeping|zzz|lotus|massage|hot beverage|teacup",
    "love": "heart|kiss|love|rose$|bouquet|hugging|open hands",
    "laughter": "tears of joy|laughing|squinting|tongue|zany|winking|smirking|upside-down",
    "joy": "grinning|smiling|beaming|star-struck|savoring",
    "celebration": "party|confetti|balloon|clapping|raising hands|trophy|clinking|sparkles|^fire$",
    "approval": "thumbs up|^ok hand|flexed biceps|hundred points|victory hand|folded hands",
    "surprise": "open mouth|astonished|hushed|flushed|exploding head",
}


@cache
def pictures() -> str:
    """List the characters that can start an emoji, but for those of flags and keycaps."""
    starts = "".join(sorted({sequence[0] for sequence in emoji.EMOJI_DATA}))
    return re.sub(f"[\\x00-\\x7f{FLAG_LETTERS}{_TONES}]", "", starts)


@cache
def emoji_pattern() -> str:
    """Match one emoji whole: a flag, a keycap, or pictures with their tones and joiners."""
    styled = f"[{pictures()}][{STYLES}{TAG_LETTERS}]*"
    return f"[{FLAG_LETTERS}]{{2}}|[#*0-9]\ufe0f?\u20e3|{styled}(?:\u200d{styled})*"


@cache
def emoji_names() -> dict[str, str]:
    """Map each emoji, in the form that the tokeniser gives it, to its name in words."""
    names = {}
    for sequence, entry in emoji.EMOJI_DATA.items():
        norm = unicodedata.normalize("NFKC", re.sub(STYLING, "", sequence))
        if not norm.isascii() and not re.search(f"[{_TONES}]", sequence):
            names[norm] = entry["en"].strip(":").replace("_", " ").lower()
    return names


def emoji_class(norm: str) -> str | None:
    # A joined sequence that the standard does not list is classed by its first picture.
    if not (name := emoji_names().get(norm) or emoji_names().get(norm[0])):
        return None
    if re.match(f"[{FLAG_LETTERS}]", norm):
        return "flag"
    return next((kind for kind, words in _CLASS_BY_NAME.items() if re.search(words, name)), "other")
