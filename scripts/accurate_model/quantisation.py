"""Make a graph's large products in 8 bits, with each piece's numbers rounded on their own.

ONNX Runtime's usual way has one scale for a whole batch. A hidden name, or another tweet, would
then move a tweet's scores.
"""

from collections.abc import Iterator

import numpy as np
import onnx
from onnx import helper, numpy_helper

_NARROWEST = 128  # the heads are narrower, and stay as they are
_LARGEST_WEIGHT = 63  # seven bits cannot overflow on processors without VNNI
_CONSTANTS = {"step": np.float32(1 / 127), "zero": np.uint8(128), "tiny": np.float32(1e-6)}


def quantise(model: onnx.ModelProto) -> None:
    graph, nodes, rounded = model.graph, [], set[str]()
    tables = {table.name: table for table in graph.initializer}
    for node in graph.node:
        table = tables.get(node.input[1]) if node.op_type == "MatMul" else None
        if table is None or min(table.dims) < _NARROWEST:
            nodes.append(node)
            continue
        (rows, name), weights = node.input, numpy_helper.to_array(table)
        scales = np.abs(weights).max(axis=0) / _LARGEST_WEIGHT
        table.CopyFrom(numpy_helper.from_array((weights / scales).round().astype(np.int8), name))
        graph.initializer.append(numpy_helper.from_array(scales, f"{name}/scales"))
        nodes += [] if rows in rounded else _rounding(rows)
        nodes += _product(rows, name, node.output[0])
        rounded.add(rows)
    graph.initializer.extend(numpy_helper.from_array(np.array(v), n) for n, v in _CONSTANTS.items())
    graph.ClearField("node")
    graph.node.extend(nodes)


def _rounding(rows: str) -> Iterator[onnx.NodeProto]:
    yield helper.make_node("Abs", [rows], [f"{rows}/sizes"])
    yield helper.make_node("ReduceMax", [f"{rows}/sizes"], [f"{rows}/largest"], axes=[-1])
    yield helper.make_node("Max", [f"{rows}/largest", "tiny"], [f"{rows}/scales"])
    yield helper.make_node("Div", [rows, f"{rows}/scales"], [f"{rows}/scaled"])
    yield helper.make_node("QuantizeLinear", [f"{rows}/scaled", "step", "zero"], [f"{rows}/bytes"])


def _product(rows: str, weights: str, result: str) -> Iterator[onnx.NodeProto]:
    """Multiply the bytes, and then undo both scales."""
    whole, real, both, scaled = (f"{result}/{step}" for step in ("whole", "real", "both", "scaled"))
    yield helper.make_node("MatMulInteger", [f"{rows}/bytes", weights, "zero"], [whole])
    yield helper.make_node("Cast", [whole], [real], to=onnx.TensorProto.FLOAT)
    yield helper.make_node("Mul", ["step", f"{weights}/scales"], [both])
    yield helper.make_node("Mul", [real, both], [scaled])
    yield helper.make_node("Mul", [scaled, f"{rows}/scales"], [result])
