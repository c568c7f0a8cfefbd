"""Tune a network on its lessons, in a way that can be stopped and taken up again."""

from pathlib import Path

import numpy as np
import torch
import transformers

from accurate_model.lessons import Lessons
from accurate_model.network import Network
from corpora.shape import SEED
from moodmap.console import track
from moodmap.neural.fine_tuning import autocast, batches_of_like_length
from moodmap_udfs.text.word_pieces import as_inputs

_WINDOWS_A_STEP = 36
_STEPS_A_CHECKPOINT = 200
_DECAY = 0.9  # of the rate from a layer to the one below, which knows more that is general
_OWN_RATE = 1e-3  # of the weights that were not pretrained


def train(network: Network, lessons: Lessons, checkpoint: Path, *, rate: float) -> None:
    """Go over the lessons once."""
    lengths = np.array([len(window.ids) for window in lessons.windows])
    batches = batches_of_like_length(lengths, _WINDOWS_A_STEP, np.random.default_rng(SEED))
    top_down = enumerate(reversed(network.layers[network.frozen :]))
    groups = [
        *({"params": layer.parameters(), "lr": rate * _DECAY**depth} for depth, layer in top_down),
        {"params": network.own.parameters(), "lr": _OWN_RATE},
    ]
    optimiser = torch.optim.AdamW(groups, betas=(0.9, 0.99), fused=True)
    schedule = transformers.get_linear_schedule_with_warmup(
        optimiser, len(batches) // 20, len(batches)
    )
    parts = network, optimiser, schedule
    if checkpoint.exists():
        for part, state in zip(parts, torch.load(checkpoint), strict=True):
            part.load_state_dict(state)
    for batch in track(batches[schedule.last_epoch :], "Training"):
        inputs = as_inputs([lessons.windows[row] for row in batch])
        with autocast("cpu"):
            outputs = network(**{name: torch.from_numpy(rows) for name, rows in inputs.items()})
        (lessons.loss(batch, *(each.float() for each in outputs)) / _WINDOWS_A_STEP).backward()
        torch.nn.utils.clip_grad_norm_(network.parameters(), 1.0)
        optimiser.step()
        schedule.step()
        optimiser.zero_grad()
        if schedule.last_epoch % _STEPS_A_CHECKPOINT == 0 or schedule.last_epoch == len(batches):
            torch.save(
                [part.state_dict() for part in parts], draft := checkpoint.with_suffix(".new")
            )
            draft.replace(checkpoint)
