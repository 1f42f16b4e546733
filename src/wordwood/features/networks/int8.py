"""Turns a graph's products with weight matrices into products of bytes."""

import numpy as np
import onnx
from onnx import helper, numpy_helper

# Without VNNI, x86 adds two byte products in 16 bits, and 2 × 255 × 64 just fits. So every CPU
# gives the exact sums.
LARGEST_WEIGHT = 64


def quantise(model: onnx.ModelProto) -> None:
    """In place. Weights get a scale for each column, and inputs one for each image."""
    graph, nodes = model.graph, []
    constants = {own.name: own for own in graph.initializer}
    weighted = {node.input[1] for node in graph.node if node.op_type == "MatMul"}
    for node in graph.node:
        if (
            node.op_type == "Transpose"
            and node.output[0] in weighted
            and node.input[0] in constants
        ):
            order = [helper.get_attribute_value(own) for own in node.attribute]
            turned = numpy_helper.to_array(constants[node.input[0]]).transpose(*order)
            constants[node.output[0]] = numpy_helper.from_array(turned, node.output[0])
            weighted.add(node.input[0])
            continue
        stored = constants.get(node.input[1]) if node.op_type == "MatMul" else None
        if stored is None or len(stored.dims) != 2 or stored.data_type != onnx.TensorProto.FLOAT:
            nodes.append(node)
            continue
        weights = numpy_helper.to_array(stored)
        scales = np.maximum(abs(weights).max(axis=0) / LARGEST_WEIGHT, np.float32(1e-30))
        parts = "w", "w_scale", "x", "x_scale", "x_zero", "sums", "floats", "scale"
        w, w_scale, x, x_scale, x_zero, sums, floats, scale = (
            f"{node.output[0]}/{p}" for p in parts
        )
        arrays = {w: np.rint(weights / scales).astype(np.int8), w_scale: scales}
        constants |= {name: numpy_helper.from_array(own, name) for name, own in arrays.items()}
        nodes += [
            helper.make_node("DynamicQuantizeLinear", node.input[:1], [x, x_scale, x_zero]),
            helper.make_node("MatMulInteger", [x, w, x_zero], [sums]),
            helper.make_node("Cast", [sums], [floats], to=onnx.TensorProto.FLOAT),
            helper.make_node("Mul", [x_scale, w_scale], [scale]),
            helper.make_node("Mul", [floats, scale], node.output),
        ]
    unused = weighted.intersection(constants) - {name for node in nodes for name in node.input}
    kept = [own for name, own in constants.items() if name not in unused]
    inputs = [own for own in graph.input if own.name not in unused]
    graph.CopyFrom(helper.make_graph(nodes, graph.name, inputs, graph.output, kept))
