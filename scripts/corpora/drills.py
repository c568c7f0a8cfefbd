"""Model-written drills for what real tweets teach too seldom, such as negation and lone emoji."""

import random
import re
import tomllib
from collections.abc import Iterator, Mapping
from importlib import resources
from pathlib import Path
from typing import Any

import polars as pl

from corpora.recombined import real_names
from corpora.shape import ANGRY, CALM, EXCITED, HAPPY, SAD, SEED, TRAIN, UNHAPPY, feelings, shaped
from corpora.spans import with_targets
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
_EMOJI = {
    **dict.fromkeys(["joy", "love", "approval"], HAPPY),
    **dict.fromkeys(["anger", "fear"], ANGRY),
    "celebration": EXCITED,
    "calm": CALM,
    "sadness": SAD,
    "scorn": UNHAPPY,
}


_SIDES = {"+": "positive", "-": "negative", "=": "neutral"}


def drills(folder: Path, scale: int = 1) -> pl.DataFrame:
    """Draw `scale` times the count of each drill, with names from the corpora in a `folder`."""
    described = tomllib.loads((resources.files(__package__) / "drills.toml").read_text("utf-8"))
    chance, words = random.Random(SEED), described["words"] | {"name": "|".join(real_names(folder))}
    written = (
        _written(drill | {"count": scale * drill["count"]}, words, chance)
        for drill in described["drills"]
    )
    return pl.concat(shaped(tweets, "drills") for tweets in (_negations_and_emoji(), *written))


def _written(
    drill: Mapping[str, Any], words: Mapping[str, str], chance: random.Random
) -> pl.DataFrame:
    def choose(choices: re.Match[str]) -> str:
        return chance.choice(words.get(choices[1], choices[1]).split("|"))

    texts = []
    for text in chance.choices(drill["patterns"], k=drill["count"]):
        while "{" in text:
            text = re.sub(r"{([^{}]*)}", choose, text)
        texts.append(" ".join(text.split()))
    tweets = pl.DataFrame({"text": texts, "lang": drill.get("lang", "en")}).unique(
        maintain_order=True
    )
    if "feelings" in drill:
        return tweets.with_columns(feelings=feelings(drill["feelings"]), neutral=0)
    if "neutral" in drill:
        return tweets.with_columns(neutral=1)
    return with_targets(pl.DataFrame(row for text in tweets["text"] for row in _targets(text)))


def _targets(marked: str) -> Iterator[dict[str, Any]]:
    mark = r"\[([-+=])(.*?)]"
    text = re.sub(mark, r"\2", marked)
    for number, target in enumerate(re.finditer(mark, marked)):
        start = target.start() - len("[+]") * number
        span = {"start": start, "end": start + len(target[2])}
        yield {"text": text, **span, "label": _SIDES[target[1]], "split": TRAIN}


def _negations_and_emoji() -> pl.DataFrame:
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
    classes = {emoji: symbol_class(emoji) for emoji in emoji_names() if len(emoji) == 1}
    rows += [(emoji, _EMOJI[kind], 0) for emoji, kind in classes.items() if kind in _EMOJI]
    schema = {"text": pl.String, "quadrants": pl.List(pl.Float64), "neutral": pl.Float64}
    return pl.DataFrame(rows, schema, orient="row")  # type: ignore[arg-type]
