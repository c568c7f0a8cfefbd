"""The large networks that label tweets for the bundled models."""

import multiprocessing
from collections.abc import Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path

import numpy as np
import polars as pl
import pyarrow as pa
import torch

from accurate_model.network import Network
from accurate_model.training import WORKERS
from corpora import Corpora
from moodmap.console import track
from moodmap.neural.fine_tuning import DEVICE, autocast
from moodmap_udfs.entities.bio_labels import TAGS
from moodmap_udfs.model import softmax
from moodmap_udfs.scorers.multitask import Encoded, encode_windows
from moodmap_udfs.text.masks import MASKS, NAME, UNMASKED, Masks
from moodmap_udfs.text.model_input import ModelInput
from moodmap_udfs.text.words import LETTERS

MULTILINGUAL, ENGLISH = "xlm-roberta-large", "roberta-large"
_TWEETS_A_SHARD = 10_000
_PIECES_AT_ONCE = 16_000
_IS_NAME = np.array([tag.endswith(("PER", "ORG", "LOC")) for tag in TAGS])
_SURE = 0.7


@dataclass(frozen=True)
class Tuned:
    """A network in torch, which answers as its exported model would."""

    network: Network
    masks: Masks

    def scores(self, seen: ModelInput) -> np.ndarray:
        return self.encode(seen).scores

    def encode(self, seen: ModelInput, masks: np.ndarray | None = None) -> Encoded:
        words = seen.whole_words
        masks = self.masks.of(words) if masks is None else masks
        windows = self.network.cutter.windows(words, masks, seen.is_in_label_tag)
        return encode_windows(words, windows, self._run, _PIECES_AT_ONCE)

    @torch.inference_mode()
    def _run(self, inputs: dict[str, np.ndarray]) -> Sequence[np.ndarray]:
        with autocast():
            outputs = self.network(*(torch.from_numpy(rows).to(DEVICE) for rows in inputs.values()))
        return [each.float().cpu().numpy() for each in outputs]


def label_in_shards(corpora: Corpora, tweets: pl.DataFrame, work: Path) -> None:
    """Write each file `taught-*.parquet` that is not yet written."""
    numbered = enumerate(tweets.iter_slices(_TWEETS_A_SHARD))
    shards = {work / f"taught-{number:03}.parquet": shard for number, shard in numbered}
    missing = {path: shard for path, shard in shards.items() if not path.exists()}
    with ProcessPoolExecutor(WORKERS, multiprocessing.get_context("spawn")) as pool:
        write = partial(_write_labelled, Corpora(corpora.folder))
        for shard in track([pool.submit(write, *each) for each in missing.items()], "Labelling"):
            shard.result()


def _write_labelled(corpora: Corpora, path: Path, tweets: pl.DataFrame) -> None:
    labelled = _with_logits(corpora, tweets, *_load_teachers(path.parent))
    labelled.write_parquet(draft := path.with_suffix(".new"))
    draft.replace(path)


@cache
def _load_teachers(work: Path) -> list[Tuned]:
    masks = Masks((work / MASKS).read_bytes())
    return [
        Tuned(torch.load(work / f"{name}.pt", DEVICE, weights_only=False), masks)
        for name in (MULTILINGUAL, ENGLISH)
    ]


def _with_logits(
    corpora: Corpora, tweets: pl.DataFrame, multilingual: Tuned, english: Tuned
) -> pl.DataFrame:
    """Add `teacher_scores`, and for each word `teacher_tags` and `teacher_towards`.

    The teachers also mask the names that the lists miss, so their students learn to ignore those.
    """
    words = (seen := corpora.read(tweets)).whole_words
    found = multilingual.encode(seen, masks := multilingual.masks.of(words))
    is_missed = (softmax(found.tags) @ _IS_NAME > _SURE) & (words.kinds == LETTERS)
    is_missed &= masks == UNMASKED
    masks[is_missed] = NAME

    def consult(teacher: Tuned, is_chosen: np.ndarray, say: float) -> None:
        has_word = np.repeat(is_chosen, words.norms.lengths)
        answer = teacher.encode(corpora.read(tweets.filter(is_chosen)), masks[has_word])
        found.scores[is_chosen] += say * (answer.scores - found.scores[is_chosen])
        found.tags[has_word] += say * (answer.tags - found.tags[has_word])
        found.towards[has_word] += say * (answer.towards - found.towards[has_word])

    missed_in = words.norms.tweet_at(np.flatnonzero(is_missed))
    consult(multilingual, np.isin(np.arange(len(tweets)), missed_in), 1)
    consult(english, (tweets["lang"] == "en").to_numpy(), 0.55)

    def by_tweet(logits: np.ndarray) -> pl.Series:
        return pl.Series(
            pa.ListArray.from_arrays(words.norms.offsets, pl.Series(logits).to_arrow())
        )

    return tweets.with_columns(
        teacher_scores=found.scores,
        teacher_tags=by_tweet(found.tags),
        teacher_towards=by_tweet(found.towards),
    )
