"""Tune a network on its lessons, in a way that can be stopped and taken up again."""

import os
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import polars as pl
import torch
from torch.utils.data import DataLoader

from accurate_model.batches import Batch, Batcher
from accurate_model.lessons import Lessons
from accurate_model.network import Network
from corpora import Corpora
from corpora.shape import SEED
from moodmap.console import track
from moodmap.neural.fine_tuning import DEVICE, autocast
from moodmap_udfs.text.masks import Masks

WORKERS = max(1, (os.cpu_count() or 1) // 2)  # the processes that cut tweets into pieces
_BATCHES_A_ROUND = 24
_WARM_UP = 0.05  # of the training
_SECONDS_A_CHECKPOINT = 600
_LOWEST_LAYER = 0.4  # of the top one's rate, since it knows more that is general
_OWN_RATE = 7e-4  # of the weights that were not pretrained


@dataclass(frozen=True)
class Training:
    corpora: Corpora
    masks: Masks
    rate: float
    batch_size: int

    def tune(self, network: Network, tweets: pl.DataFrame, checkpoint: Path) -> None:
        """Show each tweet as many `times` as it says."""
        lessons, rounds = Lessons(self.corpora, tweets), self._rounds(tweets["times"].to_numpy())
        optimiser, done = self._optimiser(network.to(DEVICE).train()), 0
        if checkpoint.exists():
            weights, state, done = torch.load(checkpoint)
            network.load_state_dict(weights)
            optimiser.load_state_dict(state)
        left, saved_at = range(done, len(rounds)), time.monotonic()
        keys = ((lessons.tweets[rounds[number]], number) for number in left)
        for number, batches in zip(
            track(left, "Training"), self._batches(network, keys), strict=True
        ):
            for step, batch in enumerate(batches):
                _set_pace(optimiser, (number + step / len(batches)) / len(rounds))
                self._learn(network, lessons, batch, optimiser)
            if time.monotonic() - saved_at > _SECONDS_A_CHECKPOINT:
                state = network.state_dict(), optimiser.state_dict(), number + 1
                torch.save(state, draft := checkpoint.with_suffix(".new"))
                draft.replace(checkpoint)
                saved_at = time.monotonic()
        network.eval().zero_grad()

    def _rounds(self, times: np.ndarray) -> list[np.ndarray]:
        random = np.random.default_rng(SEED)
        shown = np.repeat(np.arange(len(times)), (times + random.random(len(times))).astype(int))
        count = 1 + len(shown) // (_BATCHES_A_ROUND * self.batch_size)
        return np.array_split(random.permutation(shown), count)

    def _batches(self, network: Network, keys: Iterator[tuple[pl.DataFrame, int]]) -> DataLoader:
        corpora = Corpora(self.corpora.folder)  # without the tweets that it has read
        return DataLoader(
            Batcher(corpora, network.cutter, self.masks, self.batch_size),
            sampler=keys,
            batch_size=None,
            collate_fn=list,
            num_workers=WORKERS,
            multiprocessing_context="spawn",
        )

    def _optimiser(self, network: Network) -> torch.optim.Optimizer:
        parts = [torch.nn.ModuleList([network.vectors, network.embeddings]), *network.layers]
        rates = self.rate * np.geomspace(_LOWEST_LAYER, 1, len(parts))
        groups = [
            {"params": part.parameters(), "peak": rate}
            for part, rate in zip([*parts, network.own], [*rates.tolist(), _OWN_RATE], strict=True)
        ]
        return torch.optim.AdamW(groups, betas=(0.9, 0.99), fused=True)

    def _learn(
        self, network: Network, lessons: Lessons, batch: Batch, optimiser: torch.optim.Optimizer
    ) -> None:
        tweets, words, *inputs = (
            torch.from_numpy(rows).to(DEVICE, torch.int64, non_blocking=True)
            for rows in (batch.tweets, batch.words, *batch.inputs.values())
        )
        with autocast():
            outputs = network(*inputs)
        (lessons.loss(tweets, words, *outputs) / self.batch_size).backward()
        torch.nn.utils.clip_grad_norm_(network.parameters(), 1.0)
        optimiser.step()
        optimiser.zero_grad()


def _set_pace(optimiser: torch.optim.Optimizer, progress: float) -> None:
    for group in optimiser.param_groups:
        group["lr"] = group["peak"] * min(progress / _WARM_UP, (1 - progress) / (1 - _WARM_UP))
