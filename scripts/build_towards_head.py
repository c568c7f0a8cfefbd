"""Give the default model its head for `towards`. It needs what `build_accurate_model.py` does.

    python scripts/build_towards_head.py DATA WORK

WORK keeps the labels that `accurate` gives, so a stopped build goes on.
"""

import json
from dataclasses import replace
from pathlib import Path

import cyclopts
import numpy as np
import polars as pl

from corpora import Corpora
from corpora.recombined import opinion_words
from default_model.word_vectors import common_words, with_meanings, word_vectors
from emotion_heads.towards import favour_sides, measure_towards
from moodmap.ml.model_folders import BUNDLED, bundled_network, load_model
from moodmap.storage.paths import locate, to_json, write_files
from moodmap_udfs.text.masks import MASKS, Masks
from towards_head.head import Head, Lessons
from towards_head.targets import targets

_EPOCHS = 5


def build(data: Path, work: Path, *, out: Path = BUNDLED) -> None:
    corpora, model, network = Corpora(data), load_model(), bundled_network()
    masks = Masks(network.files()[MASKS])
    lessons = Lessons.of(corpora, targets(corpora, work), network, masks)
    if not (words_file := work / "meanings.parquet").exists():
        words = with_meanings(corpora, common_words(corpora, masks))
        scores = load_model("accurate").scorer.scores(corpora.read(words))
        words.with_columns(teacher_scores=scores).write_parquet(words_file)
    words = pl.read_parquet(words_file)
    listed = [words["text"].is_in(side).to_numpy()[:, None] for side in opinion_words(data)]
    head = Head(lessons.hashes, words["text"], np.hstack([word_vectors(words), *listed]))
    head.learn(lessons, epochs=_EPOCHS)
    favour_sides(head.output, replace(model, towards_head=head.export()).towards, corpora)

    model = replace(model, towards_head=head.export())
    metrics = json.loads(model.reports["metrics.json"])
    metrics["validation"] |= measure_towards(model.towards, corpora)
    write_files(locate(out), {**model.files, "metrics.json": to_json(metrics)})


if __name__ == "__main__":
    cyclopts.run(build)
