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
from accurate_model.pool import choose_pool, with_teacher_logits
from accurate_model.scores import measure
from accurate_model.training import train
from corpora import Corpora
from corpora.shape import SEED
from masked_words.lists import learn_masks
from moodmap.console import track
from moodmap.storage.paths import locate, to_json, write_files
from moodmap_udfs.scorers.multitask import Multitask
from moodmap_udfs.text.masks import MASKS, Masks

_BASE, _FROZEN_LAYERS, _RATE = "FacebookAI/roberta-base", 3, 6e-5
_TWEETS_A_SHARD = 10_000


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
    shards = list(enumerate(choose_pool(corpora).iter_slices(_TWEETS_A_SHARD)))
    for number, shard in track(shards, "Labelling"):
        if not (path := work / f"taught-{number:02}.parquet").exists():
            with_teacher_logits(teacher, corpora, shard).write_parquet(
                draft := path.with_suffix(".new")
            )
            draft.replace(path)


if __name__ == "__main__":
    cyclopts.run(build)
