"""Build the default emotion model. It needs the `neural` extra and the group `models`.

    python scripts/build_default_model.py DATA WORK

WORK is that of `build_teachers.py`.
"""

from dataclasses import replace
from pathlib import Path

import cyclopts
import polars as pl

from corpora import Corpora
from default_model.distillation import Distillation
from default_model.mixture import mixture
from default_model.towards import Head, Lessons
from default_model.word_vectors import with_meanings, word_vectors
from emotion_heads.bundle import as_model, bundle
from emotion_heads.quadrants import balanced_sample, measure_quadrants
from emotion_heads.scores import measure_emotions
from emotion_heads.towards import favour_sides, measure_towards
from moodmap.ml.model_folders import BUNDLED
from moodmap_udfs.text.masks import MASKS, Masks

_EPOCHS_OF_HEAD = 3


def build(data: Path, work: Path, *, out: Path = BUNDLED) -> None:
    corpora, masks = Corpora(data), Masks((work / MASKS).read_bytes())
    taught = pl.scan_parquet(work / "taught-*.parquet").filter(lang="en").collect()
    if not (words_file := work / "words.parquet").exists():
        words = taught.filter(source="words").select("text", "teacher_scores")
        with_meanings(corpora, words).write_parquet(words_file)
    words = pl.read_parquet(words_file)
    distillation = Distillation(corpora, mixture(corpora, taught), words, masks)
    plain = as_model(network := distillation.network(), ["en"])

    lessons = Lessons.of(corpora, taught, network, masks)
    head = Head(lessons.hashes, words["text"], word_vectors(words))
    head.learn(lessons, epochs=_EPOCHS_OF_HEAD)
    favour_sides(head.output, replace(plain, towards_head=head.export()).towards, corpora)
    model = replace(plain, towards_head=head.export())
    metrics = {
        "balanced_sample": measure_quadrants(balanced_sample(corpora), distillation.out_of_fold()),
        "validation": measure_emotions(network, corpora, ["en"])
        | measure_towards(model.towards, corpora),
    }
    bundle(model, corpora, metrics, out)


if __name__ == "__main__":
    cyclopts.run(build)
