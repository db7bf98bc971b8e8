"""A linear layer in eight-bit integers, several times as fast on a CPU as PyTorch's floats."""

import numpy as np
import onnxruntime
from onnx import TensorProto, helper, numpy_helper

from unwritten.speech.spectra import Frames

# Processors without VNNI add pairs of products in 16 bits, which 7-bit weights cannot overflow.
_LARGEST_WEIGHT = 63


class Int8Linear:
    """Each output and each frame has its own scale, so one loud frame spoils no other."""

    def __init__(self, weight: Frames, bias: Frames) -> None:
        scale = np.maximum(np.abs(weight).max(axis=1), 1e-12) / _LARGEST_WEIGHT
        constants = {
            "weight": np.round(weight.T / scale).astype(np.int8),
            "scale": scale,
            "bias": bias,
            "tiny": np.array(1e-12, np.float32),
        }
        node = helper.make_node
        nodes = [
            node("Abs", ["x"], ["size"]),
            node("ReduceMax", ["size"], ["largest"], axes=[1]),
            node("Add", ["largest", "tiny"], ["peak"]),
            node("Div", ["x", "peak"], ["level"]),
            node(
                "DynamicQuantizeMatMul",
                ["level", "weight", "scale"],
                ["product"],
                domain="com.microsoft",
            ),
            node("Mul", ["product", "peak"], ["restored"]),
            node("Add", ["restored", "bias"], ["y"]),
        ]
        inputs, outputs = (
            [helper.make_tensor_value_info(name, TensorProto.FLOAT, [None, None])] for name in "xy"
        )
        stored = [numpy_helper.from_array(value, name) for name, value in constants.items()]
        model = helper.make_model(
            helper.make_graph(nodes, "linear", inputs, outputs, stored),
            ir_version=8,
            opset_imports=[helper.make_opsetid("", 17), helper.make_opsetid("com.microsoft", 1)],
        )
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        options.enable_cpu_mem_arena = options.enable_mem_pattern = False
        self._session = onnxruntime.InferenceSession(
            model.SerializeToString(), options, providers=["CPUExecutionProvider"]
        )

    def __call__(self, frames: Frames) -> Frames:
        product: Frames = self._session.run(None, {"x": frames})[0]
        return product
