"""Build the bundled emotion model. It takes about two core-hours, and needs the `neural` extra.

    python scripts/build_default_model.py DATA WORK

DATA holds the corpora of the model card. WORK keeps the teacher and its labels between runs.
"""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import cyclopts
import polars as pl

from corpora import Corpora
from default_model import distillation, teacher, word_vectors
from moodmap.ml.lexicons.sentiment_dictionary import sentiment_dictionary
from moodmap.ml.model_folders import BUNDLED, save_model
from moodmap.storage.paths import locate, to_json, write_files
from moodmap_udfs.scorers.encoder import Encoder

_TWEETS_A_SHARD = 10_000


def build(data: Path, work: Path, *, out: Path = BUNDLED) -> None:
    corpora, folder = Corpora(data), locate(work / "teacher")
    if not folder.exists():
        write_files(folder, teacher.train_teacher(corpora))
    encoder = Encoder(folder.read_all(folder.names()))

    def taught(name: str, make: Callable[[], pl.DataFrame]) -> pl.DataFrame:
        path = work / f"{name}.parquet"
        if not path.exists():
            tweets = make()
            tweets.with_columns(teacher.teacher_logits(corpora, encoder, tweets)).write_parquet(
                path
            )
        return pl.read_parquet(path)

    words = taught(
        "words", lambda: word_vectors.with_meanings(corpora, word_vectors.common_words(corpora))
    )
    shards = teacher.pool(corpora).iter_slices(_TWEETS_A_SHARD)
    pool = pl.concat(
        taught(f"pool-{number:02}", shard.clone) for number, shard in enumerate(shards)
    )

    model, metrics = distillation.distil(corpora, corpora.unseen(pool), words)
    dictionary = sentiment_dictionary(model, pool["text"].to_list())
    reports = {"metrics.json": to_json(metrics), "dictionary.json": to_json(dictionary)}
    save_model(replace(model, reports=reports), out)
    for name, scores in metrics.items():
        print(name, {key: value for key, value in scores.items() if isinstance(value, float)})


if __name__ == "__main__":
    cyclopts.run(build)
