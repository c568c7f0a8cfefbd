"""Build the default emotion model. It needs the `neural` extra.

    python scripts/build_default_model.py DATA WORK

WORK is that of `build_teacher.py`.
"""

from pathlib import Path

import cyclopts
import polars as pl

from accurate_model.pool import with_teacher_logits
from corpora import Corpora
from default_model.distillation import Distillation
from default_model.mixture import mixture
from default_model.word_vectors import common_words, with_meanings
from emotion_heads.bundle import bundle
from emotion_heads.quadrants import balanced_sample, measure_quadrants
from emotion_heads.scores import measure_emotions
from moodmap.ml.model_folders import BUNDLED
from moodmap.storage.paths import locate
from moodmap_udfs.scorers.multitask import Multitask
from moodmap_udfs.text.masks import MASKS, Masks


def build(data: Path, work: Path, *, out: Path = BUNDLED) -> None:
    corpora, masks = Corpora(data), Masks((work / MASKS).read_bytes())
    if not (words_file := work / "words.parquet").exists():
        teacher = Multitask(locate(work / "teacher").read_all())
        words = with_meanings(corpora, common_words(corpora, masks))
        with_teacher_logits(teacher, corpora, words).write_parquet(words_file)
    words, taught = pl.read_parquet(words_file), pl.read_parquet(work / "*taught-*.parquet")
    distillation = Distillation(corpora, mixture(corpora, taught, words), words, masks)
    network = distillation.network()
    metrics = {
        "balanced_sample": measure_quadrants(balanced_sample(corpora), distillation.out_of_fold()),
        "validation": measure_emotions(network, corpora, ["en"]),
    }
    bundle(network, corpora, ["en"], metrics, out)


if __name__ == "__main__":
    cyclopts.run(build)
