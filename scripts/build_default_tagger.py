"""Build the bundled tagger. It needs the `neural` extra.

    python scripts/build_default_tagger.py DATA WORK

WORK is that of `build_teacher.py`.
"""

import re
from dataclasses import replace
from pathlib import Path

import cyclopts
import numpy as np
import polars as pl

from accurate_model.pool import with_teacher_logits
from corpora import Corpora
from corpora.shape import SEED, VALIDATION
from moodmap.entities.tagger_folders import BUNDLED
from moodmap.entities.training.conll import UNKNOWN, align_tags
from moodmap.entities.training.scores import Scorer
from moodmap.entities.training.student import distil
from moodmap.entities.training.tagged_tweets import (
    TaggedTweets,
    as_tagged,
    pack_probabilities,
)
from moodmap.entities.training.trainer import GOLD_TIMES
from moodmap.entities.training.word_vectors import WordVectors
from moodmap.options import TaggerOptions
from moodmap.storage.paths import locate, to_json, write_files
from moodmap_udfs.model import softmax
from moodmap_udfs.scorers.multitask import Multitask

_EPOCHS = 5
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


def build(data: Path, work: Path, *, out: Path = BUNDLED) -> None:
    corpora, options = Corpora(data), TaggerOptions()
    if not (gold_file := work / "gold.parquet").exists():
        teacher = Multitask(locate(work / "teacher").read_all())
        with_teacher_logits(teacher, corpora, _gold(corpora)).write_parquet(gold_file)
    gold, taught = pl.read_parquet(gold_file), pl.read_parquet(work / "*taught-*.parquet")
    by_word = pack_probabilities(_taught_tags(taught), corpora.read(taught).whole_words.norms)
    tagged = [
        as_tagged(gold, _taught_tags(gold)).with_columns(times=gold["times"]),
        taught.select("text", probabilities=by_word, times=1.0),
    ]
    pretrained = WordVectors([options.teacher, *options.word_vectors])
    tagger = distil(TaggedTweets(pl.concat(tagged)), pretrained, epochs=_EPOCHS, seed=SEED)

    # The released tagger has seen the other validation tweets.
    scorer = Scorer(corpora.held_out("pictured_entities", VALIDATION))
    least, scores = scorer.tuned(*tagger.probabilities(scorer.words))
    tweets = {
        "gold": len(gold),
        "tagged_by_teacher": len(taught),
        "validation": len(scorer.words.norms),
    }
    metrics = {"metrics.json": to_json({"tagger": scores, "tweets": tweets})}
    write_files(locate(out), {**replace(tagger, least_chance=least).files, **metrics})


def _taught_tags(tweets: pl.DataFrame) -> np.ndarray:
    return softmax(tweets["teacher_tags"].explode().drop_nulls().to_numpy())


def _gold(corpora: Corpora) -> pl.DataFrame:
    """The pictured tweets follow other rules of tagging, and so are shown less often."""
    texts = corpora.train("unlabelled")["text"]
    events = [
        _with_only_event_tagged(text, event)
        for event in re.split(r",\s+", _EVENTS.strip())
        for text in texts.filter(texts.str.contains(rf"(?i)\s{event}\s")).head(_TWEETS_AN_EVENT)
    ]
    parts = [
        (corpora.train("conll"), GOLD_TIMES),
        (align_tags(events, "events"), GOLD_TIMES),
        (corpora.train("pictured_entities"), GOLD_TIMES / 2),
    ]
    return pl.concat(part.select("text", "allowed", times=float(times)) for part, times in parts)


def _with_only_event_tagged(text: str, event: str) -> list[tuple[str, str]]:
    before, name, after = map(str.split, re.split(rf"(?i)\s({event})\s", text, maxsplit=1))
    tags = [*UNKNOWN * len(before), "B-MISC", *["I-MISC"] * (len(name) - 1), *UNKNOWN * len(after)]
    return list(zip([*before, *name, *after], tags, strict=True))


if __name__ == "__main__":
    cyclopts.run(build)
