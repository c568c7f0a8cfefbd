"""Build the teacher of the bundled models, and have it label tweets. It needs the `neural` extra.

    python scripts/build_teacher.py DATA WORK

DATA holds the corpora of the model card. WORK keeps each step, so a stopped build goes on.
"""

from pathlib import Path

import cyclopts
import torch

from accurate_model import mixtures
from accurate_model.export import export
from accurate_model.lessons import Lessons
from accurate_model.network import Network
from accurate_model.pool import choose_pool, label_in_shards
from accurate_model.scores import measure
from accurate_model.training import train
from corpora import Corpora
from corpora.shape import SEED
from masked_words.lists import learn_masks
from moodmap.storage.paths import locate, to_json, write_files
from moodmap_udfs.scorers.multitask import Multitask
from moodmap_udfs.text.masks import MASKS, Masks

_BASE, _FROZEN_LAYERS, _RATE = "FacebookAI/roberta-base", 4, 8e-5


def build(data: Path, work: Path) -> None:
    corpora, folder = Corpora(data), locate(work / "teacher")
    work.mkdir(parents=True, exist_ok=True)
    if not (masks_file := work / MASKS).exists():
        masks_file.write_bytes(learn_masks(corpora).packed)
    if not (folder / "metrics.json").exists():
        masks = Masks(masks_file.read_bytes())
        torch.manual_seed(SEED)
        network = Network(_BASE, frozen=_FROZEN_LAYERS)
        lessons = Lessons(corpora, mixtures.for_teacher(corpora), network.cutter, masks)
        train(network, lessons, work / "teacher.pt", rate=_RATE)
        write_files(folder, files := export(network, masks))
        scores = measure(Multitask(files), corpora, ["en"])
        (folder / "metrics.json").write(to_json(scores))

    teacher = Multitask(folder.read_all(folder.names()))
    for stem, tweets in zip(("taught", "more-taught"), choose_pool(corpora), strict=True):
        label_in_shards(teacher, corpora, tweets, work / stem)


if __name__ == "__main__":
    cyclopts.run(build)
