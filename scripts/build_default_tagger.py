"""Build the bundled tagger. It needs the `neural` extra.

    python scripts/build_default_tagger.py DATA WORK

WORK is that of `build_teachers.py`.
"""

from dataclasses import replace
from pathlib import Path

import cyclopts
import numpy as np
import polars as pl

from accurate_model.batches import flattened
from corpora import Corpora
from corpora.shape import SEED, VALIDATION
from moodmap.entities.tagger_folders import BUNDLED
from moodmap.entities.training.scores import Scorer
from moodmap.entities.training.student import distil
from moodmap.entities.training.tagged_tweets import TaggedTweets, as_tagged, pack_probabilities
from moodmap.entities.training.trainer import GOLD_TIMES
from moodmap.entities.training.word_vectors import WordVectors
from moodmap.options import TaggerOptions
from moodmap.storage.paths import locate, to_json, write_files
from moodmap_udfs.model import softmax

_EPOCHS = 4
# The times that an epoch shows a text of each source. The pictured tweets follow other rules.
_TIMES = {
    "pictured_entities": GOLD_TIMES / 2,
    "words": 0.0,
    "spliced": 0.0,
    "drills": 0.3,
    "opinions": 0.4,
}


def build(data: Path, work: Path, *, out: Path = BUNDLED) -> None:
    corpora, options, is_gold = Corpora(data), TaggerOptions(), pl.col("allowed").is_not_null()
    usual = pl.when(is_gold).then(float(GOLD_TIMES)).otherwise(1.0)
    tweets = (
        pl.scan_parquet(work / "taught-*.parquet")
        .with_columns(times=pl.col("source").replace_strict(_TIMES, default=usual))
        .filter(pl.col("times") > 0, lang="en")
        .collect()
    )
    gold, taught = tweets.filter(is_gold), tweets.filter(~is_gold)
    by_word = pack_probabilities(_taught_tags(taught), corpora.read(taught).whole_words.norms)
    tagged = [
        as_tagged(gold, _taught_tags(gold)).with_columns(times=gold["times"]),
        taught.select("text", probabilities=by_word, times="times"),
    ]
    pretrained = WordVectors([options.teacher, *options.word_vectors])
    tagger = distil(TaggedTweets(pl.concat(tagged)), pretrained, epochs=_EPOCHS, seed=SEED)

    scorer = Scorer(corpora.held_out("conll", VALIDATION))
    least, scores = scorer.tuned(*tagger.probabilities(scorer.words))
    counts = {
        "gold": len(gold),
        "tagged_by_teacher": len(taught),
        "validation": len(scorer.words.norms),
    }
    metrics = {"metrics.json": to_json({"tagger": scores, "tweets": counts})}
    write_files(locate(out), {**replace(tagger, least_chance=least).files, **metrics})


def _taught_tags(tweets: pl.DataFrame) -> np.ndarray:
    return softmax(flattened(tweets["teacher_tags"]).to_numpy())


if __name__ == "__main__":
    cyclopts.run(build)
