"""Real tweets in which a well-known event is tagged."""

import re

import polars as pl

from corpora.shape import shaped
from moodmap.entities.training.conll import UNKNOWN, align_tags

# No corpus tags events. This list is model-written.
_EVENTS = """
    World Cup, Super Bowl, Olympics, Paralympics, Champions League, Europa League, FA Cup,
    World Series, Stanley Cup, Ryder Cup, US Open, Australian Open, Grand Prix, Tour de France,
    Boston Marathon, London Marathon, March Madness, NBA Finals, Rose Bowl, WrestleMania,
    SummerSlam, Oscars, Grammys, Emmys, Golden Globes, VMAs, Eurovision, Comic Con, Coachella,
    Lollapalooza, Fashion Week, SXSW, Oktoberfest, Mardi Gras, Hurricane Sandy, Hurricane Katrina,
    Typhoon Haiyan, World War II, Cold War, Civil War, Brexit, Arab Spring, Warped Tour
"""
_TWEETS_AN_EVENT = 6


def events(texts: pl.Series) -> pl.DataFrame:
    tagged = [
        _with_only_event_tagged(text, event)
        for event in re.split(r",\s+", _EVENTS.strip())
        for text in texts.filter(texts.str.contains(rf"(?i)\s{event}\s")).head(_TWEETS_AN_EVENT)
    ]
    return shaped(align_tags(tagged, "events"), "events")


def _with_only_event_tagged(text: str, event: str) -> list[tuple[str, str]]:
    before, name, after = map(str.split, re.split(rf"(?i)\s({event})\s", text, maxsplit=1))
    tags = [*UNKNOWN * len(before), "B-MISC", *["I-MISC"] * (len(name) - 1), *UNKNOWN * len(after)]
    return list(zip([*before, *name, *after], tags, strict=True))
