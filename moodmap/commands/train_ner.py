"""The command that trains a tagger."""

import json
import shutil
from collections.abc import Callable, Sequence
from pathlib import Path

import polars as pl
from pyspark.sql import SparkSession
from pyspark.sql import functions as F

from moodmap.console import say
from moodmap.entities.tagger_folders import save_tagger
from moodmap.entities.training.conll import read_conll
from moodmap.entities.training.trainer import TaggerTrainer
from moodmap.options import ReadOptions, TaggerOptions
from moodmap.report import terminal
from moodmap.resources import cache_folder
from moodmap.sources.reader import ingest
from moodmap.storage.layouts import TAGGER
from moodmap.storage.paths import Location
from moodmap.storage.transaction import check_writable

MAX_TWEETS = 1_000_000
_MAX_CHARACTERS = 400  # the teacher would not read to the end of a longer one


def train_tagger(
    conll: Sequence[str],
    untagged: Callable[[], pl.Series],
    options: TaggerOptions,
    work: str | None,
    out: Location,
) -> None:
    check_writable(out, TAGGER)
    folder = Path(work) if work else cache_folder("train-ner")
    trainer = TaggerTrainer(read_conll(conll), options, folder)
    tagger = trainer.train(untagged())
    save_tagger(tagger, trainer.teacher_folder, out)
    if not work:
        shutil.rmtree(trainer.folder)
    terminal.show_tagger_metrics(json.loads(tagger.reports["metrics.json"]))
    say(f"Wrote {out}")


def sample_texts(spark: SparkSession, source: str, reading: ReadOptions, seed: int) -> pl.Series:
    ingested = ingest(spark, source, reading)
    kept = ingested.tweets.count()
    terminal.show_reading(ingested.read_as, ingested.repaired)
    terminal.show_rows(ingested.count_rows(kept).model_dump())
    draw = F.pmod(F.xxhash64("text", F.lit(seed)), F.lit(kept))
    texts = ingested.tweets.where((draw < MAX_TWEETS) & (F.length("text") <= _MAX_CHARACTERS))
    rows = texts.select("text").distinct().collect()
    return pl.Series([row.text for row in rows], dtype=pl.String).sort()
