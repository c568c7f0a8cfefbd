"""The names that the head learns from, each a row with `text`, `start`, `end` and `felt`.

`felt` has the probability of each of TOWARDS: from people, or from the model `accurate`.
"""

import os
import random
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import polars as pl

from corpora import Corpora
from corpora.drills import drills
from corpora.recombined import (
    aimed_clauses,
    named_clauses,
    opinion_words,
    real_names,
    spliced,
    with_names,
)
from corpora.shape import SEED, shaped
from corpora.spans import as_published, labelled_spans
from moodmap.console import track
from moodmap.entities.tagger_folders import load_tagger
from moodmap.ml.model_folders import load_model
from moodmap_udfs.emotions import TOWARDS
from moodmap_udfs.entities.spans import Spans, mentions
from moodmap_udfs.model import softmax
from moodmap_udfs.text.words import Words
from moodmap_udfs.towards import Targets

_UNLABELLED = {
    "keyword-2019": 24_000,
    "sentiment140": 14_000,
    "india-2019": 6_000,
    "crisislex": 5_000,
    "keyword-emoji": 5_000,
    "tweeteval-emoji": 4_000,
}
_CLAUSES, _SPLICED, _PAIRS = 40_000, 5_000, 200_000
_OF_EACH_SIDE = 15_000
_FRAMES = ("_ is {}", "_ was so {}", "{} _", "the {} _", "_ {}", "_ is a {}")
_TARGETS_A_SHARD = 10_000
_DOUBT = 0.1  # in a label that people gave
_LINKS = " but |, but |. |. |. |, |, | while | and |, and |! |... |, however |, whereas |; | so | "


def targets(corpora: Corpora, work: Path) -> pl.DataFrame:
    """Add `times`, which says how often an epoch shows each."""
    train, names = corpora.train, real_names(corpora.folder)
    targeted, source = train("targeted"), pl.col("source")
    pictured = targeted.filter(source.str.starts_with("twitter"))
    published = shaped(as_published(corpora.folder, pictured["text"]), "published")
    semeval, scarce, financial, drilled = (
        _labelled(corpora, tweets)
        for tweets in (
            train("semeval"),
            pl.concat([targeted.filter(source != "sentfin"), published]),
            targeted.filter(source="sentfin"),
            drills(corpora.folder, scale=12).filter(lang="en"),
        )
    )
    spoken = pl.concat(map(train, ["unlabelled", "goemotions", "query_tagged", "crowdflower"]))
    clauses = pl.concat(
        [
            _taught(
                corpora, named_clauses(corpora.folder, spoken, names, _CLAUSES), work / "clauses"
            ),
            _taught(
                corpora, aimed_clauses(corpora.folder, spoken, names, _CLAUSES), work / "aimed"
            ),
            _of_opinion_words(corpora, names),
        ]
    )
    # The teacher's doubts keep the head from learning these few by heart.
    judged = _taught(corpora, scarce.drop("felt"), work / "scarce")
    scarce = scarce.with_columns(felt=(scarce["felt"].to_numpy() + judged["felt"].to_numpy()) / 2)
    found = _taught(corpora, _found(corpora), work / "found")
    short = pl.concat([clauses, found, semeval]).filter(pl.col("text").str.len_chars() < 80)
    parts = [
        (semeval, 1),
        (scarce, 3),
        (financial, 0.5),
        (drilled, 0.7),
        (clauses, 1),
        (found, 1),
        (_paired(short), 0.5),
    ]
    return pl.concat(rows.with_columns(times=float(times)) for rows, times in parts)


def _labelled(corpora: Corpora, tweets: pl.DataFrame) -> pl.DataFrame:
    tweets = tweets.drop_nulls("towards")
    words = corpora.read(tweets).whole_words
    spans = labelled_spans(tweets, words)
    return _rows(tweets, words, spans).with_columns(felt=_stated(spans.types))


def _of_opinion_words(corpora: Corpora, names: list[str]) -> pl.DataFrame:
    """Few tweets use a word such as `dismal`, so each listed word is set beside some names."""
    chance, parts = random.Random(SEED), []
    for side, words in zip(("negative", "positive"), opinion_words(corpora.folder), strict=True):
        drawn = chance.choices(words, k=_OF_EACH_SIDE)
        rows = with_names((chance.choice(_FRAMES).format(word).split("_") for word in drawn), names)
        parts.append(rows.with_columns(felt=_stated(np.full(len(rows), TOWARDS.index(side)))))
    return pl.concat(parts)


def _stated(labels: np.ndarray) -> np.ndarray:
    return (np.eye(len(TOWARDS))[labels] * (1 - _DOUBT) + _DOUBT / len(TOWARDS)).astype(np.float32)


def _found(corpora: Corpora) -> pl.DataFrame:
    """Give the entities of unlabelled tweets, and the usual targets of texts that are spliced."""
    tweets, tagger = corpora.train("unlabelled"), load_tagger()
    words = corpora.read(tweets).whole_words
    spans = tagger.spans(words) + mentions(words)
    most = pl.col("source").replace_strict(_UNLABELLED, default=0)
    named = tweets[np.unique(words.norms.tweet_at(spans.starts))]
    chosen = named.filter(pl.int_range(pl.len()).over("source") < most)["text"]
    rows = _rows(tweets, words, spans).filter(pl.col("text").is_in(chosen.implode()))
    return pl.concat([rows, *_of_spliced(corpora)])


def _of_spliced(corpora: Corpora) -> Iterator[pl.DataFrame]:
    for source in ("mams", "newsmtsc"):
        real = corpora.train("targeted").filter(source=source)
        words = corpora.read(real).whole_words
        ids, spans = words.norms.ids, labelled_spans(real, words)
        uses = np.bincount(ids, minlength=len(words.norms.words))
        is_usual = np.bincount(ids[spans.ends - 1], minlength=len(uses)) > 0.25 * (uses + 5)
        usual = words.norms.words.filter(is_usual)
        words = corpora.read(made := spliced(real, _SPLICED)).whole_words
        starts = words.norms.where(words.norms.vocabulary.is_in(usual))
        yield _rows(made, words, Spans(starts, starts + 1, starts))


def _rows(tweets: pl.DataFrame, words: Words, spans: Spans) -> pl.DataFrame:
    starts, ends = words.places
    texts = tweets["text"].gather(words.norms.tweet_at(spans.starts))
    return pl.DataFrame({"text": texts, "start": starts[spans.starts], "end": ends[spans.ends - 1]})


def placed(rows: pl.DataFrame, words: Words) -> Targets:
    tweets = np.arange(len(rows))
    return Targets(tweets, *words.between(tweets, *(rows[n].to_numpy() for n in ("start", "end"))))


def _taught(corpora: Corpora, rows: pl.DataFrame, folder: Path) -> pl.DataFrame:
    """Have `accurate` judge each shard that is not yet in the folder."""
    teacher = load_model("accurate")

    def judge(path: Path, shard: pl.DataFrame) -> pl.DataFrame:
        if not path.exists():
            seen = corpora.read(shard)
            felt = softmax(teacher.towards(seen, placed(shard, seen.whole_words)))
            shard.with_columns(felt=felt.astype(np.float32)).write_parquet(
                draft := path.with_suffix(".new")
            )
            draft.replace(path)
        return pl.read_parquet(path)

    folder.mkdir(parents=True, exist_ok=True)
    with ThreadPoolExecutor(os.cpu_count()) as threads:
        shards = enumerate(rows.iter_slices(_TARGETS_A_SHARD))
        jobs = [threads.submit(judge, folder / f"{n}.parquet", shard) for n, shard in shards]
        return pl.concat(job.result() for job in track(jobs, "Labelling"))


def _paired(rows: pl.DataFrame) -> pl.DataFrame:
    """Join short texts two by two, mostly of opposite sides. Each keeps its target and label."""
    chance, likeliest = random.Random(SEED), pl.col("felt").arr.arg_max()
    sure = rows.filter(pl.col("felt").arr.max() > 0.7)
    negative, neutral, positive = (sure.filter(likeliest == n).rows() for n in range(len(TOWARDS)))
    joined = []
    for _ in range(_PAIRS):
        sides = [negative, positive] if chance.random() < 0.6 else [negative, neutral, positive] * 2
        first, second = map(chance.choice, chance.sample(sides, 2))
        opening = first[0] + chance.choice(_LINKS.split("|"))
        text, (start, end) = opening + second[0], (len(opening) + at for at in second[1:3])
        joined += [(text, *first[1:]), (text, start, end, second[3])]
    return pl.DataFrame(joined, rows.schema, orient="row")
