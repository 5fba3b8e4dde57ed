"""Three steps of the sift, on eight values at once. numba vectorises only long, plain loops by itself.

They are written in LLVM's portable vectors, and check no bounds. numba's disk cache does not notice a
change here: touch sift.py after one.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic

LANES = 8
PLACES = np.array(
    [sorted(range(LANES), key=lambda lane: not bits >> lane & 1) for bits in range(256)], np.uint8
)
"""For each byte, the places of its set bits first."""
COUNTS = np.array([bits.bit_count() for bits in range(256)], np.uint8)

_FLOATS = ir.VectorType(ir.DoubleType(), LANES)


def _eight_at(context: Any, builder: Any, kind: Any, array: Any, place: Any) -> Any:
    """Return an LLVM pointer to the eight values of the array from `place` on, as one vector."""
    first = builder.gep(context.make_array(kind)(context, builder, array).data, [place])
    return builder.bitcast(first, ir.VectorType(context.get_data_type(kind.dtype), LANES).as_pointer())


def _repeated(builder: Any, value: Any) -> Any:
    """Return an LLVM vector with this value in all eight lanes."""
    zeros = ir.Constant(ir.VectorType(ir.IntType(32), LANES), None)
    one = builder.insert_element(
        ir.Constant(ir.VectorType(value.type, LANES), None), value, ir.IntType(32)(0)
    )
    return builder.shuffle_vector(one, one, zeros)


@intrinsic
def rises_and_ties(typing: Any, values: Any, row: Any) -> Any:
    """Return two bytes for the eight values from `row`: a bit where the next value is higher, and where it is equal."""

    def generate(context: Any, builder: Any, signature: Any, given: Any) -> Any:
        """Emit the two comparisons, and return their bytes."""
        here, after = (
            builder.load(_eight_at(context, builder, values, given[0], place), align=1)
            for place in (given[1], builder.add(given[1], given[1].type(1)))
        )
        bits = [
            builder.bitcast(builder.fcmp_ordered(test, after, here), ir.IntType(8)) for test in (">", "==")
        ]
        return context.make_tuple(builder, signature.return_type, bits)

    return types.UniTuple(types.uint8, 2)(values, types.intp), generate


@intrinsic
def write_places(typing: Any, rows: Any, start: Any, places: Any, bits: Any, row: Any) -> Any:
    """Write `row + places[bits]` to `rows[start : start + 8]`."""

    def generate(context: Any, builder: Any, signature: Any, given: Any) -> None:
        """Emit the load, the addition and the store."""
        offset, first = builder.mul(given[3], given[3].type(LANES)), _repeated(builder, given[4])
        lanes = builder.load(_eight_at(context, builder, places, given[2], offset), align=1)
        target = _eight_at(context, builder, rows, given[0], given[1])
        builder.store(builder.add(first, builder.zext(lanes, first.type)), target, align=1)

    return types.void(rows, types.intp, places, types.intp, types.intp), generate


@intrinsic
def write_cubic(typing: Any, curve: Any, start: Any, x: Any, coefficients: Any) -> Any:
    """Write the cubic at x, x + 1 and so on to `curve[start : start + 8]`. The highest power comes first."""

    def generate(context: Any, builder: Any, signature: Any, given: Any) -> None:
        """Emit Horner's rule and the store."""
        at = builder.fadd(_repeated(builder, given[2]), _FLOATS([float(lane) for lane in range(LANES)]))
        total, *rest = (_repeated(builder, builder.extract_value(given[3], power)) for power in range(4))
        for coefficient in rest:
            total = builder.fadd(builder.fmul(total, at, flags=["contract"]), coefficient, flags=["contract"])
        builder.store(total, _eight_at(context, builder, curve, given[0], given[1]), align=1)

    return types.void(curve, types.intp, types.float64, coefficients), generate
