"""Model-written drills for what real tweets teach too seldom: negation, and emoji on their own."""

import polars as pl

from corpora.shape import ANGRY, CALM, EXCITED, HAPPY, SAD, UNHAPPY
from moodmap_udfs.text.emojis import emoji_names
from moodmap_udfs.text.emoticons import symbol_class

_PLEASANT = (
    "happy glad pleased impressed satisfied excited thrilled amused proud good great nice fun cool "
    "helpful friendly pleasant enjoyable comfortable amazing awesome wonderful fair acceptable"
)
_UNPLEASANT = (
    "sad angry mad upset worried scared afraid annoyed bored tired nervous stressed lonely "
    "disappointed unhappy bad terrible awful boring horrible"
)
_FRAMES = [
    ("I'm {}", "I'm not {}"),
    ("I am {} about it", "I am not {} about it"),
    ("it was {} today", "it wasn't {} today"),
    ("this is very {}", "this is not very {}"),
    ("they are really {}", "they aren't {} at all"),
    ("{} again", "not {} anymore"),
]
_VERB_FRAMES = [
    ("I {} this", "I do not {} this"),
    ("we {} it here", "we don't {} it here"),
    ("I did {} that one", "I didn't {} that one"),
]
_STRENGTHENED = [
    "never been happier",
    "couldn't be happier",
    "couldn't be prouder",
    "never felt better",
    "couldn't ask for more",
    "can't thank you enough",
    "no complaints at all",
    "never disappoints",
]
_EMOJI = {
    **dict.fromkeys(["joy", "love", "approval"], HAPPY),
    **dict.fromkeys(["anger", "fear"], ANGRY),
    "celebration": EXCITED,
    "calm": CALM,
    "sadness": SAD,
    "scorn": UNHAPPY,
}


def drills() -> pl.DataFrame:
    rows: list[tuple[str, list[float], float | None]] = []
    for words, frames, is_pleasant in [
        (_PLEASANT, _FRAMES, True),
        (_UNPLEASANT, _FRAMES, False),
        ("love like enjoy appreciate recommend trust", _VERB_FRAMES, True),
        ("hate regret dislike dread", _VERB_FRAMES, False),
    ]:
        for word in words.split():
            for plain, negated in frames:
                rows.append((plain.format(word), HAPPY if is_pleasant else UNHAPPY, 0))
                # "Not happy" is unhappy, but "not angry" is at most relieved.
                text = negated.format(word)
                rows.append((text, UNHAPPY, 0) if is_pleasant else (text, CALM, None))
    rows += [(text, HAPPY, 0) for text in _STRENGTHENED * 5]
    classes = {emoji: symbol_class(emoji) for emoji in emoji_names() if len(emoji) == 1}
    rows += [(emoji, _EMOJI[kind], 0) for emoji, kind in classes.items() if kind in _EMOJI]
    schema = {"text": pl.String, "quadrants": pl.List(pl.Float64), "neutral": pl.Float64}
    return pl.DataFrame(rows, schema, orient="row")  # type: ignore[arg-type]
