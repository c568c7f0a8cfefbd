"""Build the teachers of the bundled models, and have them label tweets. It needs a GPU.

    python scripts/build_teachers.py DATA WORK

DATA holds the corpora of the model card. WORK keeps each step, so a stopped build goes on.
"""

from pathlib import Path

import cyclopts
import polars as pl
import torch

from accurate_model.mixture import mixture
from accurate_model.network import Network
from accurate_model.scores import measure
from accurate_model.teachers import ENGLISH, MULTILINGUAL, Tuned, label_in_shards
from accurate_model.training import Training
from accurate_model.vocabulary import cut_vocabulary
from corpora import LANGUAGES, Corpora
from corpora.shape import SEED
from masked_words.lists import learn_masks
from moodmap.storage.paths import to_json
from moodmap_udfs.text.masks import MASKS, Masks

_RATE, _BATCH_SIZE, _DROPOUT = 4e-5, 128, 0.1


def build(data: Path, work: Path) -> None:
    corpora = Corpora(data)
    work.mkdir(parents=True, exist_ok=True)
    if not (masks_file := work / MASKS).exists():
        masks_file.write_bytes(learn_masks(corpora).packed)
    masks = Masks(masks_file.read_bytes())
    if not (mixture_file := work / "mixture.parquet").exists():
        mixture(corpora, masks).write_parquet(mixture_file)
    tweets = pl.read_parquet(mixture_file)
    for name, languages in ((MULTILINGUAL, LANGUAGES), (ENGLISH, ["en"])):
        if not (work / f"{name}.json").exists():
            _tune(Training(corpora, masks, _RATE, _BATCH_SIZE), name, languages, tweets, work)
    label_in_shards(corpora, tweets, work)


def _tune(
    training: Training, name: str, languages: list[str], tweets: pl.DataFrame, work: Path
) -> None:
    torch.manual_seed(SEED)
    network = Network.pretrained(f"FacebookAI/{name}", dropout=_DROPOUT)
    if name == MULTILINGUAL:
        cut_vocabulary(network, languages)
    is_known = (pl.col("lang") == "en") | (name == MULTILINGUAL)
    shown = tweets.with_columns(times="teacher_times").filter(is_known, pl.col("times") > 0)
    training.tune(network, shown, work / f"{name}.checkpoint")
    torch.save(network.bfloat16(), work / f"{name}.pt")
    scores = measure(Tuned(network, training.masks), training.corpora, languages)
    (work / f"{name}.json").write_bytes(to_json(scores))


if __name__ == "__main__":
    cyclopts.run(build)
