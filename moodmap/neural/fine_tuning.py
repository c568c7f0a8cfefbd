"""Fine-tune a Hugging Face encoder on one machine. Needs the `neural` extra."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import torch
import transformers

from moodmap.console import track
from moodmap.neural.encoder_options import EncoderOptions
from moodmap.neural.hugging_face import export_int8, load_pretrained
from moodmap_udfs.runtime.model_files import Files
from moodmap_udfs.scorers.encoder import MAX_PIECES

# From a batch's logits and the positions of its texts, to the loss.
Loss = Callable[[torch.Tensor, np.ndarray], torch.Tensor]


def balanced_loss(labels: np.ndarray, classes: int) -> Loss:
    """Cross-entropy, under which each label weighs alike."""
    counts = np.maximum(np.bincount(labels, minlength=classes), 1)
    weights, targets = torch.tensor(len(labels) / classes / counts).float(), torch.tensor(labels)

    def loss(logits: torch.Tensor, rows: np.ndarray) -> torch.Tensor:
        losses = torch.nn.functional.cross_entropy(logits, targets[rows], weights, reduction="none")
        return losses.mean()

    return loss


def fine_tune(
    texts: Sequence[str], loss: Loss, *, outputs: int, options: EncoderOptions, seed: int
) -> Files:
    """Tune `options.model` to classify `texts`, and return the files of an `Encoder`."""
    torch.manual_seed(seed)
    tokenizer, model = load_pretrained(
        options.model,
        transformers.AutoModelForSequenceClassification,
        num_labels=outputs,
        ignore_mismatched_sizes=True,
    )
    pieces = tokenizer(list(texts), truncation=True, max_length=MAX_PIECES)["input_ids"]
    fit(tokenizer, model, pieces, loss, options=options, seed=seed)
    inputs = ["input_ids", "attention_mask"]
    return {
        "model.onnx": export_int8(model, input_names=inputs, per_token=False),
        "tokenizer.json": tokenizer.backend_tokenizer.to_str().encode(),
    }


def fit(
    tokenizer: Any,
    model: torch.nn.Module,
    pieces: Sequence[list[int]],
    loss: Loss,
    *,
    options: EncoderOptions,
    seed: int,
) -> None:
    """Tune `model` in place on texts of word pieces, on a GPU if there is one."""
    device = "cuda" if torch.cuda.is_available() else "cpu"
    model.to(device)
    _freeze_lower_layers(model, options.frozen_layers)
    random = np.random.default_rng(seed)
    lengths = np.array([len(text) for text in pieces])
    batches = [
        batch
        for _ in range(options.epochs)
        for batch in batches_of_like_length(lengths, options.batch_size, random)
    ]
    tuned = [weights for weights in model.parameters() if weights.requires_grad]
    optimiser = torch.optim.AdamW(tuned, lr=options.learning_rate, fused=True)
    schedule = transformers.get_linear_schedule_with_warmup(
        optimiser, len(batches) // 15, len(batches)
    )
    model.train()
    for batch in track(batches, "Fine-tuning"):
        padded = tokenizer.pad({"input_ids": [pieces[row] for row in batch]}, return_tensors="pt")
        with autocast(device):
            logits = model(**padded.to(device)).logits
        loss(logits.float().cpu(), batch).backward()
        torch.nn.utils.clip_grad_norm_(tuned, 1.0)
        optimiser.step()
        schedule.step()
        optimiser.zero_grad()
    model.cpu().eval()


def autocast(device: str) -> torch.autocast:
    # Where bfloat16 is emulated, it is slower than float32.
    is_native = device == "cuda" or torch.cpu._is_avx512_bf16_supported()  # noqa: SLF001
    return torch.autocast(device, torch.bfloat16, enabled=is_native)


def _freeze_lower_layers(model: torch.nn.Module, layers: int) -> None:
    frozen = ["embeddings.", *(f"layer.{layer}." for layer in range(layers))]
    for name, weights in model.named_parameters():
        weights.requires_grad_(not any(part in name for part in frozen))


def batches_of_like_length(
    lengths: np.ndarray, size: int, random: np.random.Generator
) -> list[np.ndarray]:
    """Shuffle rows into batches that need little padding."""
    order = np.argsort(lengths + random.uniform(0, 3, len(lengths)))
    batches = np.array_split(order, max(1, len(order) // size))
    return [batches[index] for index in random.permutation(len(batches))]
