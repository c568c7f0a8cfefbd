"""Generate a corpus of any size by splicing real tweets.

    python benchmarks/corpus.py TWEETS.parquet OUT ROWS [--hashtags FILE]

Each text is the start of one tweet and the end of another. Half are cut inside a word, and
mentions and links get new endings, so the vocabulary never stops growing. No text is repeated.
"""

from pathlib import Path

import cyclopts
import numpy as np
import polars as pl

from moodmap.ml.labelling.hashtag_dictionary import read_hashtags
from moodmap_udfs.text.label_tags import hashtag_labels
from moodmap_udfs.text.tokens import tokenise

_ROWS_A_FILE = 250_000
_FIRST_ID = 1_500_000_000_000_000_000
_FIRST_SECOND = 1_646_000_000


def generate(
    tweets: Path,
    out: Path,
    rows: int,
    *,
    hashtags: Path | None = None,
    in_half: str = "",
    seed: int = 0,
) -> None:
    """Write `rows` tweets to the Parquet folder `out`.

    With `hashtags`, both halves of a text have one emotion, and it ends in a tag of that emotion.
    `in_half` is added to the end of every other text.
    """
    sources = pl.read_parquet(tweets, columns=["text"]).drop_nulls().unique(maintain_order=True)
    sources = _tagged(sources, hashtags) if hashtags else sources.with_columns(tag=pl.lit(""))
    random = np.random.default_rng(seed)
    out.mkdir(parents=True)
    # A filter of hashes: now and then it also turns away a new text, which does no harm.
    is_seen = np.zeros(16 * rows, bool)
    for first in range(0, rows, _ROWS_A_FILE):
        wanted = min(_ROWS_A_FILE, rows - first)
        texts = pl.Series("text", [], pl.String)
        while len(texts) < wanted:
            texts = texts.append(_splice(sources, wanted + wanted // 10, random))
            texts = texts.unique(maintain_order=True)
            texts = texts.filter(~is_seen[texts.hash() % len(is_seen)]).head(wanted)
        is_seen[texts.hash() % len(is_seen)] = True
        if in_half:
            texts = texts + pl.Series(["", f" {in_half}"]).gather(np.arange(wanted) % 2)
        number = pl.int_range(first, first + wanted)
        texts.to_frame().select(
            id=(_FIRST_ID + number * 4099).cast(pl.String),
            text="text",
            created_at=pl.from_epoch(
                _FIRST_SECOND + number * 30 * 86400 // rows
            ).dt.replace_time_zone("UTC"),
        ).write_parquet(out / f"part-{first // _ROWS_A_FILE:05}.parquet", compression="snappy")


def _tagged(sources: pl.DataFrame, hashtags: Path) -> pl.DataFrame:
    dictionary = read_hashtags(str(hashtags))
    labels = hashtag_labels(
        tokenise(sources["text"].to_arrow()), dictionary.label_of, dictionary.labels
    )
    tag_of = {
        dictionary.labels.index(label): f" #{tag}" for tag, label in dictionary.label_of.items()
    }
    return sources.filter(labels >= 0).with_columns(
        tag=pl.Series(labels[labels >= 0]).replace_strict(tag_of)
    )


def _splice(sources: pl.DataFrame, rows: int, random: np.random.Generator) -> pl.Series:
    def ending() -> pl.Series:
        return pl.Series(random.integers(10_000, size=rows)).cast(pl.String)

    halves = sources[random.integers(len(sources), size=rows)].with_columns(
        other=pl.col("text").shuffle(int(random.integers(2**31))).over("tag"),
        share=random.uniform(0.25, 0.75, rows),
        in_word=random.random(rows) < 0.5,
        name_ending=ending(),
        link_ending=ending(),
    )
    text, other, in_word = pl.col("text"), pl.col("other"), pl.col("in_word")
    start = text.str.head((text.str.len_chars() * pl.col("share")).cast(pl.Int64))
    end = other.str.slice((other.str.len_chars() * pl.col("share")).cast(pl.Int64))
    between_words = start.str.replace(r"\S+$", "") + end.str.replace(r"^\S*\s", "")
    spliced = (
        pl.when(in_word)
        .then(start + end)
        .otherwise(between_words)
        .str.replace(r"@\w{3}", "${0}" + pl.col("name_ending"))
        .str.replace(r"t\.co/", "t.co/" + pl.col("link_ending"))
    )
    return halves.select(text=spliced + pl.col("tag")).filter(text.str.contains(r"\S"))["text"]


if __name__ == "__main__":
    cyclopts.run(generate)
