"""Cache lines of floats that kernels keep in vector registers, which numba does not do itself."""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic, models, register_model

LINE = 64  # bytes
LANES = LINE // 4  # in single precision


def aligned_rows(count: int, dtype: type = np.float32) -> np.ndarray:
    """`count` rows of zeros, each on one cache line."""
    padded = np.zeros((count + 1) * LINE, np.uint8)
    first = -padded.ctypes.data % LINE
    return padded[first : first + count * LINE].view(dtype).reshape(count, -1)


class _Row(types.Type):
    def __init__(self, dtype: Any) -> None:
        super().__init__(f"row of {dtype}")
        self.dtype = dtype


@register_model(_Row)
def _model(manager: Any, row: _Row) -> Any:
    vector = ir.VectorType(manager[row.dtype].get_value_type(), 8 * LINE // row.dtype.bitwidth)
    return models.PrimitiveModel(manager, row, vector)


def _address(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    rows = signature.args[0]
    data = context.make_array(rows)(context, builder, arguments[0]).data
    vector = context.get_value_type(_Row(rows.dtype))
    return builder.gep(builder.bitcast(data, vector.as_pointer()), [arguments[1]])


@intrinsic
def zero_row(typing: Any, rows: Any) -> Any:
    """Of the same type as `rows`."""
    row = _Row(rows.dtype)
    return row(rows), lambda context, *_: ir.Constant(context.get_value_type(row), None)


@intrinsic
def load_row(typing: Any, rows: Any, index: Any) -> Any:
    """`rows[index]`, of `aligned_rows`."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(_address(context, builder, signature, arguments), align=4)

    return _Row(rows.dtype)(rows, types.intp), generate


@intrinsic
def store_row(typing: Any, rows: Any, index: Any, row: Any) -> Any:
    """`rows[index] = row`."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        builder.store(arguments[2], _address(context, builder, signature, arguments), align=4)

    return types.void(rows, types.intp, row), generate


@intrinsic
def add_scaled(typing: Any, row: Any, scale: Any, other: Any) -> Any:
    """`row + scale * other`."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        vector = arguments[0].type
        first = builder.insert_element(vector(None), arguments[1], ir.IntType(32)(0))
        everywhere = ir.VectorType(ir.IntType(32), vector.count)(None)
        scales = builder.shuffle_vector(first, first, everywhere)
        product = builder.fmul(scales, arguments[2], flags=["contract"])
        return builder.fadd(arguments[0], product, flags=["contract"])

    return row(row, row.dtype, row), generate
