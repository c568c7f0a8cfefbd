"""Open a network on ONNX Runtime."""

import onnxruntime


def session_of(graph: bytes) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1  # a batch a core is faster than all cores on one
    return onnxruntime.InferenceSession(graph, options)
