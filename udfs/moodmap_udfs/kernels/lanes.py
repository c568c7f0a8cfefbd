"""Work on many numbers at once, in the processor's vector registers.

numba would not vectorise loops as short as our words and rows. LLVM fits these to any processor.
"""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, register_model

LANES = 16


class _Row(types.Type):
    def __init__(self, width: int) -> None:
        super().__init__(f"row of {width}")
        self.vector = ir.VectorType(ir.FloatType(), width)


@register_model(_Row)
class _RowModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: _Row) -> None:
        super().__init__(manager, kind, kind.vector)


@intrinsic(prefer_literal=True)
def load(_: Any, table: Any, row: Any, column: Any, width: Any) -> Any:
    """Give `table[row, column : column + width]`. The width must be a constant."""
    kind = _Row(width.literal_value)

    def build(context: Any, builder: Any, _: Any, values: Any) -> Any:
        address = _address(context, builder, table, values[:3], kind.vector)
        return builder.load(address, align=4, typ=kind.vector)

    return kind(table, types.int64, types.int64, width), build


@intrinsic
def store(_: Any, lanes: Any, table: Any, row: Any, column: Any) -> Any:
    def build(context: Any, builder: Any, _: Any, values: Any) -> None:
        builder.store(
            values[0], _address(context, builder, table, values[1:], lanes.vector), align=4
        )

    return types.none(lanes, table, types.int64, types.int64), build


@intrinsic
def add(_: Any, total: Any, lanes: Any, weight: Any) -> Any:
    """Give `total + lanes * weight`. The weight is one number, or one a lane."""
    is_row = isinstance(weight, _Row)

    def build(_: Any, builder: Any, signature: Any, values: Any) -> Any:
        weights = values[2] if is_row else _repeated(builder, values[2], total.vector)
        product = builder.fmul(values[1], weights, flags=["contract"])
        return builder.fadd(values[0], product, flags=["contract"])

    return total(total, lanes, weight if is_row else types.float32), build


@intrinsic
def within(_: Any, chars: Any, at: Any, low: Any, high: Any) -> Any:
    """Give a bit for each of LANES characters from `at`, set if it is from `low` to `high`."""
    vector = ir.VectorType(ir.IntType(32), LANES)

    def build(context: Any, builder: Any, _: Any, values: Any) -> Any:
        some = builder.load(
            _address(context, builder, chars, values[:2], vector), align=4, typ=vector
        )
        lows, highs = (_repeated(builder, value, vector) for value in values[2:])
        flags = builder.icmp_unsigned("<=", builder.sub(some, lows), builder.sub(highs, lows))
        return builder.zext(builder.bitcast(flags, ir.IntType(LANES)), ir.IntType(64))

    return types.int64(chars, types.int64, types.int32, types.int32), build


@intrinsic
def leading(_: Any, bits: Any) -> Any:
    """Count the characters before the first whose bit is not set, up to LANES."""

    def build(_: Any, builder: Any, signature: Any, values: Any) -> Any:
        unset = builder.or_(builder.not_(values[0]), values[0].type(1 << LANES))
        return builder.cttz(unset, cgutils.true_bit)

    return types.int64(types.int64), build


def _repeated(builder: Any, value: Any, vector: Any) -> Any:
    first = builder.insert_element(vector(None), value, ir.IntType(32)(0))
    return builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), vector.count)(None))


def _address(context: Any, builder: Any, kind: Any, values: Any, vector: Any) -> Any:
    array, *row, column = values

    def address_of(place: Any) -> Any:
        made, is_checked = (
            context.make_array(kind)(context, builder, array),
            context.enable_boundscheck,
        )
        return cgutils.get_item_pointer(
            context, builder, kind, made, [*row, place], False, is_checked
        )

    address_of(builder.add(column, column.type(vector.count - 1)))  # so that tests check both ends
    return builder.bitcast(address_of(column), vector.as_pointer())
