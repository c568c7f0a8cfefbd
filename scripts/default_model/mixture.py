"""Which tweets the default model learns from."""

import polars as pl

from corpora import Corpora
from corpora.drills import drills
from corpora.shape import shaped
from emotion_heads.labels import weighed

_WORDS_AS_TWEETS = 20_000


def mixture(corpora: Corpora, taught: pl.DataFrame, words: pl.DataFrame) -> pl.DataFrame:
    train, alone = corpora.train, words.head(_WORDS_AS_TWEETS)
    alone = shaped(alone, "words").join(
        alone.select("text", "teacher_scores"), on="text", maintain_order="left"
    )
    taught = taught.drop("teacher_tags", "teacher_towards")
    drilled = drills(corpora.folder).filter(pl.col("towards").is_null(), lang="en")
    named = train("goemotions").filter(source="goemotions")
    parts = [
        (taught, 0.0),
        (taught.filter(source="semeval"), 0.3),
        (alone, 0.0),
        (train("semeval"), 0.6),
        (pl.concat([named, train("tweeteval")] * 2), 1.0),
        (train("emoevent").filter(lang="en"), 0.3),
        (train("hashtagged"), 0.4),
        (train("cued"), 0.3),
        (pl.concat([drilled, train("sarcastic")] * 3), 1.5),
    ]
    return weighed(parts)
