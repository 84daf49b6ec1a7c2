"""A row of float32 as one numba value, so that a kernel can be written as its equations are.

A row is an LLVM vector, which stays in registers on any processor. Loops over a short row do not: the compiler
cannot tell that the arrays do not overlap, and goes through memory one number at a time.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, overload, register_model

FLOATS_IN_FLIGHT = 128  # enough independent sums to hide the latency of a multiply-add
_FUSED = ("contract",)  # lets a multiplication and an addition become one instruction
_intrinsic: Callable[..., Any] = intrinsic  # its first argument is numba's, so callers give one fewer


class Row(types.Type):
    def __init__(self, size: int) -> None:
        self.size = size
        super().__init__(f"Row({size})")

    @property
    def vector(self) -> ir.VectorType:
        return ir.VectorType(ir.FloatType(), self.size)


@register_model(Row)
class _RowModel(models.PrimitiveModel):
    def __init__(self, manager: Any, row: Row) -> None:
        super().__init__(manager, row, row.vector)


@_intrinsic(prefer_literal=True)
def load(_: Any, array: Any, at: Any, size: Any) -> Any:
    """The `size` numbers from position `at` of a contiguous array. `size` is a constant."""
    if not isinstance(size, types.IntegerLiteral):
        return None
    row = Row(size.literal_value)

    def generate(context: Any, builder: ir.IRBuilder, _: Any, values: list[ir.Value]) -> ir.Value:
        return builder.load(_address(context, builder, array, values[0], values[1], row), align=4)

    return row(array, types.intp, size), generate


@_intrinsic
def store(_: Any, array: Any, at: Any, row: Row) -> Any:
    def generate(context: Any, builder: ir.IRBuilder, _: Any, values: list[ir.Value]) -> None:
        builder.store(values[2], _address(context, builder, array, values[0], values[1], row), align=4)

    return types.void(array, types.intp, row), generate


@_intrinsic
def times(_: Any, row: Row, array: Any, at: Any, stride: Any) -> Any:
    """row @ M, for the square matrix whose first row is at position `at`, with `stride` from one row to the next."""

    def generate(context: Any, builder: ir.IRBuilder, _: Any, values: list[ir.Value]) -> ir.Value:
        vector, matrix, position, step = values
        chains = max(1, min(FLOATS_IN_FLIGHT // row.size, 4))
        sums: list[ir.Value] = []
        for i in range(row.size):
            factor = _spread(builder, builder.extract_element(vector, cgutils.int32_t(i)), row)
            matrix_row = builder.load(_address(context, builder, array, matrix, position, row), align=4)
            term = builder.fmul(factor, matrix_row, flags=_FUSED)
            sums.append(builder.fadd(sums.pop(0), term, flags=_FUSED) if len(sums) == chains else term)
            position = builder.add(position, step)
        while len(sums) > 1:
            sums.append(builder.fadd(sums.pop(0), sums.pop(0)))
        return sums[0]

    return row(row, array, types.intp, types.intp), generate


@_intrinsic
def clip(_: Any, row: Row, limit: Any) -> Any:
    """Within ±limit. A NaN stays one."""

    def generate(context: Any, builder: ir.IRBuilder, _: Any, values: list[ir.Value]) -> ir.Value:
        vector = values[0]
        highest = _spread(builder, values[1], row)
        lowest = builder.fneg(highest)
        vector = builder.select(builder.fcmp_ordered(">", vector, highest), highest, vector)
        return builder.select(builder.fcmp_ordered("<", vector, lowest), lowest, vector)

    return row(row, types.float32), generate


def _teach(operation: Callable[[Any, Any], Any], instruction: str) -> None:
    """Makes an operator work on two rows, or on a row and a number."""

    @_intrinsic
    def apply(_: Any, left: Any, right: Any) -> Any:
        row = left if isinstance(left, Row) else right
        kinds = [kind if isinstance(kind, Row) else types.float32 for kind in (left, right)]

        def generate(context: Any, builder: ir.IRBuilder, _: Any, values: list[ir.Value]) -> ir.Value:
            operands = [value if value.type == row.vector else _spread(builder, value, row) for value in values]
            return getattr(builder, instruction)(*operands, flags=_FUSED)

        return row(*kinds), generate

    @overload(operation, jit_options={"forceinline": True})
    def on_rows(left: Any, right: Any) -> Any:
        def implementation(left: Any, right: Any) -> Any:
            return apply(left, right)

        return implementation if isinstance(left, Row) or isinstance(right, Row) else None


def _address(context: Any, builder: ir.IRBuilder, kind: Any, array: ir.Value, at: ir.Value, row: Row) -> ir.Value:
    data = context.make_array(kind)(context, builder, array).data
    return builder.bitcast(builder.gep(data, [at]), row.vector.as_pointer())


def _spread(builder: ir.IRBuilder, value: ir.Value, row: Row) -> ir.Value:
    """A row that has `value` in every place."""
    in_first_place = builder.insert_element(ir.Constant(row.vector, None), value, cgutils.int32_t(0))
    all_first = ir.Constant(ir.VectorType(cgutils.int32_t, row.size), None)
    return builder.shuffle_vector(in_first_place, in_first_place, all_first)


_teach(operator.add, "fadd")
_teach(operator.sub, "fsub")
_teach(operator.mul, "fmul")
_teach(operator.truediv, "fdiv")
