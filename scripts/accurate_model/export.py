"""Store a network as the files that `moodmap_udfs.scorers.multitask` loads."""

import io
import json
import warnings

import onnx
import torch

from accurate_model.network import Network
from accurate_model.quantisation import quantise
from moodmap_udfs.runtime.model_files import Files
from moodmap_udfs.scorers.multitask import OUTPUTS
from moodmap_udfs.text.masks import MASKS, Masks
from moodmap_udfs.text.word_pieces import Window, as_inputs


def export(network: Network, masks: Masks) -> Files:
    quantise(graph := _graph(network))
    return {
        "model.onnx": graph.SerializeToString(),
        "tokenizer.json": network.cutter.tokenizer.to_str().encode(),
        "symbols.json": json.dumps(network.cutter.symbols, ensure_ascii=False).encode(),
        MASKS: masks.packed,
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
