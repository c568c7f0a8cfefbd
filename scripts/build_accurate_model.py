"""Build the model `accurate`. It needs the `neural` extra and the group `models`.

    python scripts/build_accurate_model.py DATA WORK

WORK is that of `build_teacher.py`. It keeps each step, so a stopped build goes on.
"""

from pathlib import Path

import cyclopts
import polars as pl
import torch

from accurate_model import mixtures
from accurate_model.entities import favour_names
from accurate_model.export import export
from accurate_model.lessons import Lessons
from accurate_model.network import Network
from accurate_model.scores import measure
from accurate_model.training import train
from accurate_model.vocabulary import cut_vocabulary
from corpora import Corpora
from corpora.shape import SEED, TEST, VALIDATION
from emotion_heads.bundle import bundle
from emotion_heads.calibration import calibrate
from emotion_heads.quadrants import balanced_sample, measure_quadrants
from moodmap.entities.training.scores import Scorer
from moodmap.resources import DATA
from moodmap_udfs.entities.engines.accurate import spans_of
from moodmap_udfs.scorers.multitask import Multitask
from moodmap_udfs.text.masks import MASKS, Masks

_BASE, _RATE = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2", 2.2e-4
_FROZEN_LAYERS = 2
_LANGUAGES = ["en", "es", "pt", "fr", "de", "it", "ar"]


def build(data: Path, work: Path, *, out: Path = DATA / "accurate-model") -> None:
    corpora, masks = Corpora(data), Masks((work / MASKS).read_bytes())
    torch.manual_seed(SEED)
    cut_vocabulary(network := Network(_BASE, frozen=_FROZEN_LAYERS), _LANGUAGES)
    tweets = mixtures.for_student(corpora, pl.read_parquet(work / "taught-*.parquet"))
    train(
        network, Lessons(corpora, tweets, network.cutter, masks), work / "accurate.pt", rate=_RATE
    )
    _finish(network, masks, corpora, out)


def _finish(network: Network, masks: Masks, corpora: Corpora, out: Path) -> None:
    tuned = Multitask(export(network, masks))
    calibrate(network.own["scores"], tuned, corpora)
    favour_names(network.own["tags"], tuned, corpora)
    scorer = Multitask(export(network, masks))
    sample = balanced_sample(corpora)
    metrics = {
        "balanced_sample": measure_quadrants(sample, scorer.scores(corpora.read(sample))),
        "tagger": _entities(scorer, corpora, corpora.held_out("conll", VALIDATION)),
        "xlime_test": _entities(scorer, corpora, corpora.held_out("xlime", TEST)),
        "validation": measure(scorer, corpora, _LANGUAGES),
    }
    bundle(scorer, corpora, _LANGUAGES, metrics, out)


def _entities(scorer: Multitask, corpora: Corpora, tweets: pl.DataFrame) -> dict[str, float]:
    seen = corpora.read(tweets)
    return Scorer(tweets)(spans_of(seen.whole_words, scorer.encode(seen).tags))


if __name__ == "__main__":
    cyclopts.run(build)
