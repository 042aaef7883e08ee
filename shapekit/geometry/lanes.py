"""Rows of 16 floats that kernels keep in vector registers, which numba does not do by itself."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic, models, register_model

LANES = 16  # one cache line of float32
_VECTOR = ir.VectorType(ir.FloatType(), LANES)


class _RowType(types.Type):
    pass


_ROW = _RowType("row of lanes")
register_model(_RowType)(lambda manager, kind: models.PrimitiveModel(manager, kind, _VECTOR))


def _address(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    data = context.make_array(signature.args[0])(context, builder, arguments[0]).data
    return builder.gep(builder.bitcast(data, _VECTOR.as_pointer()), [arguments[1]])


@intrinsic
def zero_row(typing: Any) -> Any:
    return _ROW(), lambda *_: ir.Constant(_VECTOR, None)


@intrinsic
def load_row(typing: Any, block: Any, index: Any) -> Any:
    """`block[index]`, of a C-ordered (n, LANES) float32 array."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(_address(context, builder, signature, arguments), align=4)

    return _ROW(block, types.intp), generate


@intrinsic
def store_row(typing: Any, block: Any, index: Any, row: Any) -> Any:
    """`block[index] = row`."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        builder.store(arguments[2], _address(context, builder, signature, arguments), align=4)

    return types.void(block, types.intp, _ROW), generate


@intrinsic
def add_scaled(typing: Any, row: Any, scale: Any, other: Any) -> Any:
    """`row + scale * other`."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        scales = ir.Constant(_VECTOR, None)
        for lane in range(LANES):
            scales = builder.insert_element(scales, arguments[1], ir.IntType(32)(lane))
        product = builder.fmul(scales, arguments[2], flags=["contract"])
        return builder.fadd(arguments[0], product, flags=["contract"])

    return _ROW(_ROW, types.float32, _ROW), generate
