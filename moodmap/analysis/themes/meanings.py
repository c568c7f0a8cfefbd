"""What is known of common words before any tweet is read."""

from collections.abc import Iterable

import numpy as np
import polars as pl

from moodmap.resources import DATA

# A row for each `word` and `language`, with its `stem`, its `zipf` frequency and its `meaning`,
# a vector. `is_subject` is false for a name, a feeling, a time, or a word of grammar.
TABLE = DATA / "word-meanings.parquet"
DIMENSIONS = 128
_ENGLISH_FIRST = 1.5  # on Zipf's scale, where no corpus says which language a word is in


def look_up(uses: pl.DataFrame) -> pl.DataFrame:
    """Take the `uses` of each `word`. One of several languages is read in the corpus's own."""
    known = pl.scan_parquet(TABLE).join(uses.lazy(), on="word").collect().sort("word", "language")
    frequency = 10 ** pl.col("zipf").cast(pl.Float64)
    claimed = known.with_columns(claim=pl.col("uses") * frequency / frequency.sum().over("word"))
    likelihood = frequency * pl.sum("claim").over("language").round() ** 2
    likeliest = claimed.sort(-likelihood, "language").unique("word", keep="first")
    return uses.join(likeliest.drop("uses", "claim"), on="word", how="left", maintain_order="left")


def forms_of(words: Iterable[str]) -> dict[str, list[str]]:
    """Give `delayed` and `delays` for `delay`. They depend on no corpus, so days are alike."""
    table = pl.read_parquet(TABLE, columns=["word", "language", "stem", "zipf"])
    rank = pl.col("zipf") + _ENGLISH_FIRST * (pl.col("language") == "en")
    own = table.filter(pl.col("word").is_in(list(words))).sort(-rank, "language")
    alike = own.unique("word", keep="first").join(table, on=["language", "stem"], suffix="_form")
    return dict(alike.sort("word_form").group_by("word").agg("word_form").iter_rows())


def unit_rows(vectors: np.ndarray) -> np.ndarray:
    lengths = np.linalg.norm(vectors, axis=1, keepdims=True)
    return (vectors / np.maximum(lengths, 1e-9)).astype(np.float32)
