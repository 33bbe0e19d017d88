"""Storing a graph's weights in fewer bytes. The runtime still computes in float32."""

from collections.abc import Mapping

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

BLOCK = 32  # weights that share a scale. One scale for each column would double the error in the features.
_WORTH_SHRINKING = 10_000  # numbers


def compact_encoder(model: onnx.ModelProto) -> onnx.ModelProto:
    """Matrices become int8, and other large weights float16."""
    matrices = {node.input[1] for node in model.graph.node if node.op_type == "MatMul"}
    for name, weight in _weights(model).items():
        if weight.dtype != np.float32 or weight.size < _WORTH_SHRINKING:
            continue
        if name in matrices and weight.ndim == 2 and not any(side % BLOCK for side in weight.shape):
            _store_as_int8(model.graph, name, weight)
        else:
            _store_as_half(model.graph, name, weight)
    return model


def with_weights(traced: onnx.ModelProto, weights: Mapping[str, np.ndarray]) -> onnx.ModelProto:
    """A copy with a checkpoint's weights. They were saved as float16, so they lose nothing."""
    model = onnx.ModelProto()
    model.CopyFrom(traced)
    read = {name for node in model.graph.node for name in node.input}
    for name in _weights(model):
        if name not in read:
            _remove(model.graph, name)
        elif name in weights and weights[name].dtype == np.float32:
            _store_as_half(model.graph, name, weights[name])
    return model


def _weights(model: onnx.ModelProto) -> dict[str, np.ndarray]:
    return {tensor.name: numpy_helper.to_array(tensor) for tensor in model.graph.initializer}


def _remove(graph: onnx.GraphProto, name: str) -> None:
    del graph.initializer[[tensor.name for tensor in graph.initializer].index(name)]


def _add_half(graph: onnx.GraphProto, name: str, values: np.ndarray) -> None:
    graph.initializer.append(numpy_helper.from_array(values.astype(np.float16), f"{name}.half"))
    graph.node.insert(0, helper.make_node("Cast", [f"{name}.half"], [name], to=TensorProto.FLOAT))


def _store_as_half(graph: onnx.GraphProto, name: str, weight: np.ndarray) -> None:
    _remove(graph, name)
    _add_half(graph, name, weight)


def _store_as_int8(graph: onnx.GraphProto, name: str, weight: np.ndarray) -> None:
    blocks = weight.reshape(-1, BLOCK, weight.shape[1])
    scale = np.maximum(np.abs(blocks).max(1) / 127, 1e-7).astype(np.float16)
    levels = (blocks / scale[:, None]).round().clip(-127, 127).astype(np.int8).reshape(weight.shape)
    _remove(graph, name)
    inputs = [f"{name}.levels", f"{name}.scale"]
    graph.initializer.append(numpy_helper.from_array(levels, inputs[0]))
    graph.node.insert(0, helper.make_node("DequantizeLinear", inputs, [name], axis=0, block_size=BLOCK))
    _add_half(graph, inputs[1], scale)
