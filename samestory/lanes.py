"""Two things that a processor can do and Numba has no words for: sum rows in its registers, and fetch ahead."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from samestory.kernels import inner


@inner
def add_rows(table: Any, rows: Any, weights: Any, total: Any) -> None:
    """`total += weights @ table[rows]`, with `weights` None for all ones. The table must be in C order.

    Rows are added in their order, one rounding at a time, so every processor gets the same floats.
    """
    column, width = 0, table.shape[1]
    while column + 96 <= width:  # Six of the widest registers.
        column += _add_lanes(table, rows, weights, total, column, 96)
    while column + 32 <= width:
        column += _add_lanes(table, rows, weights, total, column, 32)
    while column + 8 <= width:
        column += _add_lanes(table, rows, weights, total, column, 8)
    while column < width:
        column += _add_lanes(table, rows, weights, total, column, 1)


@intrinsic(prefer_literal=True)  # type: ignore[untyped-decorator]
def _add_lanes(_: Any, table: Any, rows: Any, weights: Any, total: Any, column: Any, lanes: Any) -> Any:
    """Numba cannot tell that `total` is no part of the table, so it would store and load it for every row."""
    if not isinstance(lanes, types.IntegerLiteral) or table.layout != "C" or total.layout != "C":
        return None
    count, floats = lanes.literal_value, isinstance(total.dtype, types.Float)
    width = count & -count  # LLVM takes apart a vector whose length is no power of two.

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        def start_of(place: int, *index: Any) -> Any:
            return _address(context, builder, signature.args[place], values[place], index)

        def vectors_at(place: int, *index: Any) -> list[Any]:
            kind = ir.VectorType(context.get_data_type(signature.args[place].dtype), width)
            first = builder.bitcast(start_of(place, *index), kind.as_pointer())
            return [builder.gep(first, [cgutils.int32_t(i)]) for i in range(count // width)]

        def item(place: int, index: Any, kind: Any) -> Any:
            return context.cast(builder, builder.load(start_of(place, index)), signature.args[place].dtype, kind)

        outs = vectors_at(3, values[4])
        sums = [cgutils.alloca_once_value(builder, builder.load(out, align=1)) for out in outs]
        wide = ir.VectorType(context.get_data_type(total.dtype), width)
        with cgutils.for_range(builder, context.make_array(rows)(context, builder, values[1]).nitems) as loop:
            if weights != types.none:
                first = builder.insert_element(wide(None), item(2, loop.index, total.dtype), cgutils.int32_t(0))
                weight = builder.shuffle_vector(first, first, ir.VectorType(cgutils.int32_t, width)(None))
            for part, so_far in zip(vectors_at(0, item(1, loop.index, types.intp), values[4]), sums, strict=True):
                row = builder.load(part, align=1)
                row = row if row.type == wide else builder.sext(row, wide)
                if weights != types.none:
                    row = (builder.fmul if floats else builder.mul)(row, weight)
                builder.store((builder.fadd if floats else builder.add)(builder.load(so_far), row), so_far)
        for out, so_far in zip(outs, sums, strict=True):
            builder.store(builder.load(so_far), out, align=1)
        return context.get_constant(types.intp, count)

    return types.intp(table, rows, weights, total, types.intp, lanes), generate


@intrinsic  # type: ignore[untyped-decorator]
def prefetch(_: Any, array: Any, index: Any) -> Any:
    """Start to bring `array[index]` into the cache. It changes nothing, and an index out of bounds does no harm."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        index = [values[1], *[context.get_constant(types.intp, 0)] * (array.ndim - 1)]
        address = builder.bitcast(_address(context, builder, array, values[0], index), cgutils.voidptr_t)
        kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, *[cgutils.int32_t] * 3])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(function, [address, *map(cgutils.int32_t, (0, 3, 1))])  # To read, into every cache, as data.

    return types.none(array, types.intp), generate


def _address(context: Any, builder: Any, kind: Any, array: Any, index: Any) -> Any:
    return cgutils.get_item_pointer(context, builder, kind, context.make_array(kind)(context, builder, array), index)
