"""DINOv2 as an ONNX graph, straight from its published weights."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import onnx
from onnx import helper, numpy_helper
from safetensors.numpy import load_file


class _Graph:
    def __init__(self) -> None:
        self.nodes: list[onnx.NodeProto] = []
        self.constants: list[onnx.TensorProto] = []

    def __call__(self, operator: str, *inputs: Any, **attributes: Any) -> str:
        """Adds a node, and names its result. Inputs are such names, or arrays."""
        names = [own if isinstance(own, str) else self._constant(own) for own in inputs]
        result = f"{operator}{len(self.nodes)}"
        self.nodes.append(helper.make_node(operator, names, [result], **attributes))
        return result

    def _constant(self, values: Any) -> str:
        name = f"constant{len(self.constants)}"
        self.constants.append(numpy_helper.from_array(np.ascontiguousarray(values), name))
        return name

    def dense(self, x: str, weight: np.ndarray, bias: np.ndarray) -> str:
        return self("Add", self("MatMul", x, weight.T), bias)


def graph(folder: Path, config: Mapping[str, Any], size: int) -> onnx.ModelProto:
    """From 1 × 3 × size × size pixels to 1 × tokens × width, the class token first.

    Raises KeyError for a variant with other layers.
    """
    if config.get("hidden_act", "gelu") != "gelu":
        raise KeyError("hidden_act")
    stored = load_file(folder / "model.safetensors")
    weights = {k.removeprefix("dinov2."): v.astype(np.float32) for k, v in stored.items()}
    width, heads, patch = (config[k] for k in ("hidden_size", "num_attention_heads", "patch_size"))
    add, grid = _Graph(), size // patch

    def pair(name: str) -> tuple[np.ndarray, np.ndarray]:
        weight = weights[f"{name}.weight"]
        return weight, weights.get(f"{name}.bias", np.zeros(len(weight), np.float32))

    def normalised(x: str, gain: np.ndarray, shift: np.ndarray) -> str:
        return add("LayerNormalization", x, gain, shift, epsilon=config["layer_norm_eps"])

    def normalised_dense(x: str, norm: str, weight: np.ndarray, bias: np.ndarray) -> str:
        """Each channel's spread moves into the weights, as int8 inputs share one scale."""
        gain, shift = pair(norm)
        spread = np.maximum(abs(gain) + abs(shift) / 4, np.float32(1e-3))
        return add.dense(normalised(x, gain / spread, shift / spread), weight * spread, bias)

    def residual(x: str, update: str, name: str, scale: str) -> str:
        (weight, bias), gain = pair(name), weights[f"{scale}.lambda1"]
        return add("Add", x, add.dense(update, weight * gain[:, None], bias * gain))

    x = add("Conv", "pixels", *pair("embeddings.patch_embeddings.projection"), strides=[patch] * 2)
    x = add("Transpose", add("Reshape", x, [width, -1]), perm=[1, 0])
    x = add("Concat", weights["embeddings.cls_token"][0], x, axis=0)
    x = add("Add", x, _positions(weights["embeddings.position_embeddings"][0], grid))
    for layer in (f"encoder.layer.{number}" for number in range(config["num_hidden_layers"])):
        q, k, v = (pair(f"{layer}.attention.attention.{own}") for own in ("query", "key", "value"))
        q = q[0] / (width / heads) ** 0.5, q[1] / (width / heads) ** 0.5
        joint = map(np.concatenate, zip(q, k, v, strict=True))
        each = normalised_dense(x, f"{layer}.norm1", *joint)
        each = add("Reshape", each, [-1, 3 * heads, width // heads])
        each = add("Transpose", each, perm=[1, 0, 2])
        queries, keys, values = (
            add("Slice", each, [i * heads], [(i + 1) * heads]) for i in range(3)
        )
        attention = add("Softmax", add("MatMul", queries, add("Transpose", keys, perm=[0, 2, 1])))
        mixed = add("Transpose", add("MatMul", attention, values), perm=[1, 0, 2])
        mixed = add("Reshape", mixed, [-1, width])
        x = residual(x, mixed, f"{layer}.attention.output.dense", f"{layer}.layer_scale1")
        hidden = add("Gelu", normalised_dense(x, f"{layer}.norm2", *pair(f"{layer}.mlp.fc1")))
        x = residual(x, hidden, f"{layer}.mlp.fc2", f"{layer}.layer_scale2")
    tokens = add("Unsqueeze", normalised(x, *pair("layernorm")), [0])
    ends = {"pixels": [1, 3, size, size], tokens: [1, 1 + grid**2, width]}
    given, found = (
        [helper.make_tensor_value_info(n, onnx.TensorProto.FLOAT, s)] for n, s in ends.items()
    )
    whole = helper.make_graph(add.nodes, "dinov2", given, found, add.constants)
    return helper.make_model(whole, opset_imports=[helper.make_opsetid("", 20)], ir_version=9)


def _positions(learnt: np.ndarray, grid: int) -> np.ndarray:
    """The patches' embeddings on another grid. OpenCV's bicubic weights are PyTorch's."""
    side = round((len(learnt) - 1) ** 0.5)
    along = cv2.resize(np.eye(side, dtype=np.float32), (side, grid), interpolation=cv2.INTER_CUBIC)
    rows = np.einsum("ay,yxc->axc", along, learnt[1:].reshape(side, side, -1))
    return np.vstack([learnt[:1], np.einsum("bx,axc->abc", along, rows).reshape(grid**2, -1)])
