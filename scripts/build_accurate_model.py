"""Train the multilingual encoder. It needs the `neural` extra and the group `models`.

    python scripts/build_accurate_model.py DATA WORK

WORK is that of `build_teacher.py`. It keeps each step, so a stopped build goes on, and the encoder
is left in WORK/accurate.
"""

from pathlib import Path

import cyclopts
import polars as pl
import torch

from accurate_model import mixtures
from accurate_model.export import export
from accurate_model.lessons import Lessons
from accurate_model.network import Network
from accurate_model.scores import measure
from accurate_model.training import train
from accurate_model.vocabulary import cut_vocabulary
from corpora import Corpora
from corpora.shape import SEED, VALIDATION
from moodmap.storage.paths import locate, to_json, write_files
from moodmap_udfs.scorers.multitask import Multitask
from moodmap_udfs.text.masks import Masks

_BASE, _RATE = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2", 1.5e-4
_FROZEN_LAYERS = 2
_LANGUAGES = ["en", "es", "pt", "fr", "de", "it", "ar"]


def build(data: Path, work: Path) -> None:
    corpora, masks = Corpora(data), Masks.unpack((work / "masks.json.gz").read_bytes())
    torch.manual_seed(SEED)
    cut_vocabulary(network := Network(_BASE, frozen=_FROZEN_LAYERS), _LANGUAGES)
    tweets = mixtures.for_student(corpora, pl.read_parquet(work / "taught-*.parquet"))
    train(
        network, Lessons(corpora, tweets, network.cutter, masks), work / "accurate.pt", rate=_RATE
    )
    files = export(network, masks)
    scores = measure(Multitask(files), corpora, VALIDATION, _LANGUAGES)
    write_files(locate(work / "accurate"), {**files, "metrics.json": to_json(scores)})


if __name__ == "__main__":
    cyclopts.run(build)
