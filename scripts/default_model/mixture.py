"""Which tweets the default model learns from."""

import polars as pl

from corpora import Corpora
from emotion_heads.labels import weighed


def mixture(corpora: Corpora, taught: pl.DataFrame) -> pl.DataFrame:
    """`taught` has the English texts that the teachers labelled."""
    train, taught = corpora.train, taught.drop("teacher_tags", "teacher_towards")
    drilled = taught.filter(pl.col("towards").is_null(), source="drills").drop("teacher_scores")
    named = train("goemotions").filter(source="goemotions")
    parts = [
        (taught.filter(pl.col("towards").is_null() | (pl.col("source") != "drills")), 0.0),
        (taught.filter(source="semeval"), 0.3),
        (train("semeval"), 0.6),
        (pl.concat([named, train("tweeteval")] * 3), 1.0),
        (train("emoevent").filter(lang="en"), 0.3),
        (train("hashtagged"), 0.4),
        (train("cued"), 0.3),
        (pl.concat([drilled, train("sarcastic")] * 4, how="diagonal"), 1.5),
    ]
    return weighed(parts)
