"""Once a graph's shape is fixed, operators that are quicker in OpenVINO can compute the same."""

import numpy as np
import openvino as ov
from openvino import opset13 as operators
from openvino import passes


def with_quicker_operators(model: ov.Model) -> ov.Model:
    """Pooling and upsampling keep the convolutions' memory layout, where means and matrix products do not."""
    folding = passes.Manager()
    folding.register_pass(passes.ConstantFolding())
    folding.run_passes(model)
    for node in model.get_ops():
        rewrite = {"ReduceMean": _mean, "MatMul": _product}.get(node.get_type_name())
        if rewrite and len(node.output(0).shape) == 4 and (quicker := rewrite(node)) is not None:
            quicker.friendly_name = node.friendly_name
            node.output(0).replace(quicker.output(0))
    return model


def _mean(node: ov.Node) -> ov.Node | None:
    source, shape = node.input_value(0), list(node.output(0).shape)
    return _pool(source, shape) if len(source.shape) == 4 and list(source.shape)[:2] == shape[:2] else None


def _product(node: ov.Node) -> ov.Node | None:
    """A constant matrix that averages blocks of rows or columns, or repeats each."""
    inputs, flags = node.input_values(), node.get_attributes()
    is_turned = [flags["transpose_a"], flags["transpose_b"]]
    side = int(len(inputs[0].shape) == 4)  # on the right, it works along the width
    constant, source, shape = inputs[side], inputs[1 - side], list(node.output(0).shape)
    if is_turned[1 - side] or len(constant.shape) != 2 or constant.get_node().get_type_name() != "Constant":
        return None
    matrix = constant.get_node().get_data()
    matrix = matrix if is_turned[side] == side else matrix.T
    (cells, length), blocks = matrix.shape, min(matrix.shape)
    if max(cells, length) % blocks:
        return None
    if not np.allclose(matrix, np.kron(np.eye(blocks), np.full((cells // blocks, length // blocks), blocks / length))):
        return None
    if cells <= length:
        return _pool(source, shape)
    nearest = dict(coordinate_transformation_mode="asymmetric", nearest_mode="floor", axes=np.array([2, 3]))
    return operators.interpolate(source, np.array(shape[2:]), "nearest", "sizes", **nearest)


def _pool(source: ov.Output, shape: list[int]) -> ov.Node:
    kernel = [side // left for side, left in zip(list(source.shape)[2:], shape[2:], strict=True)]
    return operators.avg_pool(source, kernel, [0, 0], [0, 0], kernel, exclude_pad=False)
