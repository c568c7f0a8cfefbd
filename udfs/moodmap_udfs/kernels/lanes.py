"""Sixteen floats at a time, in the processor's vector registers.

numba would not vectorise loops as short as our rows. LLVM fits these to any processor.
"""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, register_model

LANES = 16
_VECTOR = ir.VectorType(ir.FloatType(), LANES)


class _Lanes(types.Type):
    def __init__(self) -> None:
        super().__init__("lanes")


@register_model(_Lanes)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: _Lanes) -> None:
        super().__init__(manager, kind, _VECTOR)


@intrinsic
def load(_: Any, table: Any, row: Any, column: Any) -> Any:
    """Give `table[row, column : column + LANES]`."""

    def build(context: Any, builder: Any, _: Any, values: Any) -> Any:
        return builder.load(_address(context, builder, table, *values), align=4, typ=_VECTOR)

    return _Lanes()(table, types.int64, types.int64), build


@intrinsic
def store(_: Any, lanes: Any, table: Any, row: Any, column: Any) -> Any:
    def build(context: Any, builder: Any, _: Any, values: Any) -> None:
        builder.store(values[0], _address(context, builder, table, *values[1:]), align=4)

    return types.none(lanes, table, types.int64, types.int64), build


@intrinsic
def add(_: Any, total: Any, lanes: Any, weight: Any) -> Any:
    """Give `total + lanes * weight`."""

    def build(_: Any, builder: Any, signature: Any, values: Any) -> Any:
        zeros = ir.VectorType(ir.IntType(32), LANES)(None)
        first = builder.insert_element(_VECTOR(None), values[2], ir.IntType(32)(0))
        product = builder.fmul(
            values[1], builder.shuffle_vector(first, first, zeros), flags=["contract"]
        )
        return builder.fadd(values[0], product, flags=["contract"])

    return total(total, lanes, types.float32), build


def _address(context: Any, builder: Any, kind: Any, table: Any, row: Any, column: Any) -> Any:
    array = context.make_array(kind)(context, builder, table)

    def address_of(place: Any) -> Any:
        return cgutils.get_item_pointer(
            context, builder, kind, array, [row, place], boundscheck=context.enable_boundscheck
        )

    address_of(builder.add(column, column.type(LANES - 1)))  # so that tests check both ends
    return builder.bitcast(address_of(column), _VECTOR.as_pointer())
