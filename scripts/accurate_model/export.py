"""Store a network as the files that `moodmap_udfs.scorers.multitask` loads."""

import io
import json
import logging
import warnings

import onnx
import torch

from accurate_model.network import Network
from moodmap_udfs.runtime.model_files import Files
from moodmap_udfs.scorers.multitask import OUTPUTS
from moodmap_udfs.text.masks import Masks
from moodmap_udfs.text.word_pieces import Window, as_inputs

_INT8_ARITHMETIC = 4


def export(network: Network, masks: Masks) -> Files:
    return {
        "model.onnx": _quantised(_graph(network)).SerializeToString(),
        "tokenizer.json": network.cutter.tokenizer.to_str().encode(),
        "symbols.json": json.dumps(network.cutter.symbols, ensure_ascii=False).encode(),
        "masks.json.gz": masks.pack(),
    }


def _graph(network: Network) -> onnx.ModelProto:
    (window := Window(0, firsts=[1, 2], stand_ins=[1, 2])).add([5, 6, 7])
    example = {name: torch.from_numpy(rows) for name, rows in as_inputs([window] * 2).items()}
    by_word = ("firsts", "stand_ins", *OUTPUTS[1:])
    axes = {
        name: {0: "windows", 1: "words" if name in by_word else "pieces"}
        for name in (*example, *OUTPUTS[1:])
    }
    with warnings.catch_warnings(action="ignore"):
        torch.onnx.export(
            network.eval(),
            tuple(example.values()),
            graph := io.BytesIO(),
            input_names=list(example),
            output_names=list(OUTPUTS),
            dynamic_axes=axes | {OUTPUTS[0]: {0: "windows"}},
            opset_version=17,
            dynamo=False,
        )
    return onnx.load_from_string(graph.getvalue())


def _quantised(graph: onnx.ModelProto) -> onnx.ModelProto:
    """Each piece's numbers are rounded on their own.

    With one scale for a whole batch, as is usual, a hidden name or another tweet moves a score.
    """
    logging.basicConfig(level=logging.WARNING)  # or else this import has every library talk
    from onnxruntime.quantization.matmul_nbits_quantizer import MatMulNBitsQuantizer

    quantiser = MatMulNBitsQuantizer(
        graph, bits=8, block_size=128, is_symmetric=True, accuracy_level=_INT8_ARITHMETIC
    )
    quantiser.process()
    return quantiser.model.model
