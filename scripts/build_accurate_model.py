"""Build the model `accurate`. It needs a GPU.

    python scripts/build_accurate_model.py DATA WORK

WORK is that of `build_teachers.py`. It keeps each step, so a stopped build goes on.
"""

from pathlib import Path

import cyclopts
import polars as pl
import torch

from accurate_model.entities import favour_names
from accurate_model.export import export
from accurate_model.network import Network
from accurate_model.scores import measure, measure_entities
from accurate_model.training import Training
from accurate_model.vocabulary import cut_vocabulary
from corpora import LANGUAGES, Corpora
from corpora.shape import SEED, TEST, VALIDATION
from emotion_heads.bundle import as_model, bundle
from emotion_heads.calibration import calibrate
from emotion_heads.quadrants import balanced_sample, measure_quadrants
from emotion_heads.towards import favour_sides
from moodmap.resources import DATA
from moodmap_udfs.scorers.multitask import Multitask
from moodmap_udfs.text.masks import MASKS, Masks

_BASE = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
_RATE, _BATCH_SIZE = 4e-4, 512
_OWN_LABELS = 0.4  # their weight, beside the teachers'


def build(data: Path, work: Path, *, out: Path = DATA / "accurate-model") -> None:
    corpora, masks = Corpora(data), Masks((work / MASKS).read_bytes())
    if not (tuned := work / "accurate.pt").exists():
        torch.manual_seed(SEED)
        cut_vocabulary(network := Network.pretrained(_BASE, dropout=0), LANGUAGES)
        taught = pl.read_parquet(work / "taught-*.parquet")
        Training(corpora, masks, _RATE, _BATCH_SIZE).tune(
            network,
            taught.with_columns(pl.col("weight") * _OWN_LABELS),
            tuned.with_suffix(".checkpoint"),
        )
        torch.save(network.cpu(), tuned)
    _finish(torch.load(tuned, weights_only=False), masks, corpora, out)


def _finish(network: Network, masks: Masks, corpora: Corpora, out: Path) -> None:
    tuned = Multitask(export(network, masks))
    calibrate(network.own["scores"], tuned, corpora)
    favour_names(network.own["tags"], tuned, corpora)
    favour_sides(network.own["towards"], tuned.towards, corpora)
    scorer = Multitask(export(network, masks))
    sample = balanced_sample(corpora)
    metrics = {
        "balanced_sample": measure_quadrants(sample, scorer.scores(corpora.read(sample))),
        "tagger": measure_entities(scorer, corpora, corpora.held_out("conll", VALIDATION)),
        "xlime_test": measure_entities(scorer, corpora, corpora.held_out("xlime", TEST)),
        "validation": measure(scorer, corpora, LANGUAGES),
    }
    bundle(as_model(scorer, LANGUAGES), corpora, metrics, out)


if __name__ == "__main__":
    cyclopts.run(build)
