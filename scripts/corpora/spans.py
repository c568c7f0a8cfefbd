"""The corpora whose labels are of words: entities, and the feeling towards a target."""

import re
from pathlib import Path

import numpy as np
import polars as pl

from corpora.files import read
from corpora.shape import TEST, TRAIN, VALIDATION, carved
from moodmap.entities.training.conll import UNKNOWN, align_tags, read_conll
from moodmap_udfs.emotions import TOWARDS
from moodmap_udfs.entities.bio_labels import our_tag
from moodmap_udfs.entities.spans import Spans
from moodmap_udfs.text.tokens import ranges, split
from moodmap_udfs.text.words import Words, words_of

_CONLL = {
    TRAIN: [*(f"btc/{section}" for section in "abegh"), "wnut17/train", "wnut17/dev"],
    TEST: ["btc/f", "wnut17/test"],
}


def conll(folder: Path) -> pl.DataFrame:
    files = (
        read_conll([str(folder / f"ner/{name}.conll")]).with_columns(
            split=pl.lit(part), source=pl.lit(name.partition("/")[0])
        )
        for part, names in _CONLL.items()
        for name in names
    )
    return carved(pl.concat(files), VALIDATION, 12)


def pictured_entities(folder: Path) -> pl.DataFrame:
    """Their own validation splits are large, and are mostly learnt from."""
    years = [_with_tags(read(folder, f"ner/twitter{y}", is_damaged=True)) for y in (2015, 2017)]
    return carved(
        pl.concat(years).with_columns(pl.col("split").replace(VALIDATION, TRAIN)), VALIDATION, 20
    )


def xlime(folder: Path) -> pl.DataFrame:
    """Its type MISC takes in much that is no name."""
    tweets = _with_tags(read(folder, "ner/xlime", is_damaged=True), vague="MISC")
    return carved(carved(tweets, TEST, 5), VALIDATION, 16)


def targeted(folder: Path) -> pl.DataFrame:
    """Dong's corpus has no validation split of its own."""
    names = ("dong", "twitter2015", "twitter2017", "newsmtsc", "mams", "sentfin")
    dong, *others = (
        with_targets(read(folder, f"targeted/{name}", is_damaged=True)).with_columns(
            source=pl.lit(name)
        )
        for name in names
    )
    return pl.concat([carved(dong, VALIDATION, 8), *others])


def as_published(folder: Path, kept: pl.Series) -> pl.DataFrame:
    """Give the pictured targets whose repaired texts are `kept`, still with `@ name` apart."""
    names = [f"targeted/twitter{year}" for year in (2015, 2017)]
    published, repaired = (
        pl.concat(read(folder, name, is_damaged=each) for name in names) for each in (False, True)
    )
    return with_targets(published.filter(repaired["text"].is_in(kept.implode())))


def with_targets(targets: pl.DataFrame) -> pl.DataFrame:
    """Make a row for each target into one for each text, with `towards`."""
    spans = pl.struct("start", "end", pl.col("label").cast(pl.Enum(TOWARDS)).to_physical())
    # A text that is in two splits is held out.
    texts = (
        targets.drop_nulls("start")
        .group_by("text", maintain_order=True)
        .agg(spans.alias("spans"), pl.col("split").sort_by(pl.col("split") == TRAIN).first())
    )
    words = words_of(split(texts["text"].to_arrow()))
    rows = texts.with_row_index("tweet").explode("spans").unnest("spans")
    firsts, ends = words.between(*(rows[name].to_numpy() for name in ("tweet", "start", "end")))
    felt = np.full(len(words.kinds), -1, np.int8)
    felt[ranges(firsts, ends - firsts)] = np.repeat(rows["label"].to_numpy(), ends - firsts)
    by_text = np.split(felt, words.norms.offsets[1:-1])
    return texts.select(
        "text",
        "split",
        towards=pl.Series([each.tolist() for each in by_text], dtype=pl.List(pl.Int8)),
    )


def labelled_spans(tweets: pl.DataFrame, words: Words) -> Spans:
    """A run of a tweet's words under one label is a target. Its `types` is that label."""
    felt = np.full(len(words.kinds), -1)
    is_known = np.repeat(tweets["towards"].is_not_null().to_numpy(), words.norms.lengths)
    felt[is_known] = tweets["towards"].drop_nulls().explode().drop_nulls().to_numpy()
    starts = np.flatnonzero((np.diff(felt, prepend=-1) != 0) | words.is_first[:-1])
    return Spans(starts, np.append(starts[1:], len(felt)), felt[starts])[felt[starts] >= 0]


def _with_tags(tweets: pl.DataFrame, vague: str | None = None) -> pl.DataFrame:
    def tag_of(token: re.Match[str], entities: list[dict]) -> str:
        for entity in entities:
            if token.start() < entity["end"] and token.end() > entity["start"]:
                place = "B" if token.start() <= entity["start"] else "I"
                return UNKNOWN if entity["type"] == vague else our_tag(f"{place}-{entity['type']}")
        return "O"

    tweets = tweets.filter(pl.col("text").str.contains(r"\w"))
    tagged = [
        [(token[0], tag_of(token, entities)) for token in re.finditer(r"\S+", text)]
        for text, entities in tweets.select("text", "entities").iter_rows()
    ]
    return align_tags(tagged, "").hstack(tweets.select("split", "lang"))
