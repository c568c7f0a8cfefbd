"""Load Hugging Face models, and turn them into int8 ONNX. Needs the `neural` extra."""

import logging
import tempfile
import warnings
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import torch
import transformers
from onnxruntime.quantization import quantize_dynamic

from moodmap.errors import ModelError

_OPSET = 17  # Spark NLP's ONNX Runtime is older than Python's


class _Logits(torch.nn.Module):
    def __init__(self, model: torch.nn.Module, input_names: Sequence[str]) -> None:
        super().__init__()
        self.model = model
        self.input_names = input_names

    def forward(self, *inputs: torch.Tensor) -> torch.Tensor:
        named = dict(zip(self.input_names, inputs, strict=True))
        if self.model.config.model_type == "roberta":
            # Spark NLP masks id 0, which is RoBERTa's start and not its padding.
            is_text = named["input_ids"] != self.model.config.pad_token_id
            named["attention_mask"] = is_text.long() + 0 * named["attention_mask"]
        return self.model(**named).logits


def load_pretrained(name: str, kind: Any, **settings: object) -> tuple[Any, Any]:
    """Return the tokenizer and the model of a name on the hub, or of a folder."""
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    try:
        model = kind.from_pretrained(name, dtype=torch.float32, trust_remote_code=False, **settings)
        return transformers.AutoTokenizer.from_pretrained(name, trust_remote_code=False), model
    except (OSError, ValueError) as error:
        raise ModelError(
            f"{name} is neither a model folder nor a model that Hugging Face would send: "
            f"{str(error).strip().splitlines()[0]} Check the name and the network."
        ) from error


def pieces_of_words(tokenizer: Any, words: Iterable[str]) -> list[list[int]]:
    """With its leading space, a word has the pieces that it would have in running text."""
    spaced = [f" {word}" for word in words]
    cuts = tokenizer.backend_tokenizer.encode_batch_fast(spaced, add_special_tokens=False)
    return [cut.ids for cut in cuts]


def export_int8(model: torch.nn.Module, *, input_names: Sequence[str], per_token: bool) -> bytes:
    """Return `model` as one ONNX file, with an output `logits` a token or a text."""
    example = {name: torch.zeros((2, 8), dtype=torch.int64) for name in input_names}
    example["input_ids"] += 5
    # With no padding, the tracer would drop the mask.
    example["input_ids"][:, -1] = model.config.pad_token_id or 0
    example["attention_mask"][:, :-1] = 1
    axes = {name: {0: "batch", 1: "sequence"} for name in input_names}
    axes["logits"] = axes["input_ids"] if per_token else {0: "batch"}
    with tempfile.TemporaryDirectory() as scratch, warnings.catch_warnings(action="ignore"):
        full_precision, path = Path(scratch, "float.onnx"), Path(scratch, "int8.onnx")
        torch.onnx.export(
            _Logits(model, input_names).eval(),
            tuple(example.values()),
            full_precision,
            input_names=list(input_names),
            output_names=["logits"],
            dynamic_axes=axes,
            opset_version=_OPSET,
            dynamo=False,
        )
        logging.disable(logging.WARNING)  # the quantiser advises the root logger on every call
        try:
            # Seven-bit weights cannot overflow on processors without VNNI.
            quantize_dynamic(full_precision, path, per_channel=True, reduce_range=True)
        finally:
            logging.disable(logging.NOTSET)
        return path.read_bytes()
