"""Explicit vectors for numba kernels, where its own vectoriser cannot find them.

They are LLVM's portable vectors: each processor gets its widest instructions, or plain ones.
Arithmetic and bitwise operators work lane by lane, with a vector or a scalar on the right.
Nothing checks bounds: the caller pads its arrays to whole vectors.
"""

import operator
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, overload, register_model

from brinell.dsp.jit import WORD

_INDEX = ir.IntType(32)


class Lanes(types.Type):
    """The numba type of ``count`` numbers held in registers."""

    def __init__(self, dtype: Any, count: int) -> None:
        self.dtype, self.count = dtype, count
        super().__init__(name=f"Lanes({dtype}, {count})")


@register_model(Lanes)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, lanes: Lanes) -> None:
        element = manager.lookup(lanes.dtype).get_value_type()
        super().__init__(manager, lanes, ir.VectorType(element, lanes.count))


def _address(context: Any, builder: Any, array_type: Any, array: Any, start: Any, to: Any) -> Any:
    data = context.make_array(array_type)(context, builder, array).data
    return builder.bitcast(builder.gep(data, [start]), context.get_value_type(to).as_pointer())


def _spread(context: Any, builder: Any, value: Any, given: Any, lanes: Lanes) -> Any:
    """Repeat a scalar in every lane; a vector is returned as it is."""
    if isinstance(given, Lanes):
        return value
    scalar = context.cast(builder, value, given, lanes.dtype)
    first = builder.insert_element(context.get_value_type(lanes)(None), scalar, _INDEX(0))
    return builder.shuffle_vector(first, first, ir.VectorType(_INDEX, lanes.count)(None))


def _call(builder: Any, name: str, lanes: Lanes, result: Any, vector: Any) -> Any:
    element = "f" if isinstance(lanes.dtype, types.Float) else "i"
    name = f"llvm.{name}.v{lanes.count}{element}{lanes.dtype.bitwidth}"
    signature = ir.FunctionType(result, [vector.type])
    return builder.call(cgutils.get_or_insert_function(builder.module, signature, name), [vector])


@intrinsic(prefer_literal=True)
def load(_typing: Any, array: Any, start: Any, count: Any) -> Any:
    """``array[start : start + count]``, where ``count`` is a constant."""
    lanes = Lanes(array.dtype, count.literal_value)

    def build(context: Any, builder: Any, _signature: Any, values: Any) -> Any:
        return builder.load(_address(context, builder, array, values[0], values[1], lanes), align=1)

    return lanes(array, types.intp, count), build


@intrinsic(prefer_literal=True)
def zeros(_typing: Any, array: Any, count: Any) -> Any:
    """A vector of the array's type."""
    lanes = Lanes(array.dtype, count.literal_value)
    return lanes(array, count), lambda c, _b, _s, _v: c.get_value_type(lanes)(None)


@intrinsic
def lanes_a_line(_typing: Any, array: Any) -> Any:
    """How many of the array's numbers fill a cache line, as a constant."""
    count = 8 * WORD // array.dtype.bitwidth
    return types.literal(count)(array), lambda c, _b, _s, _v: c.get_constant(types.intp, count)


@intrinsic
def store(_typing: Any, array: Any, start: Any, lanes: Any) -> Any:
    """Write a vector to ``array[start:]``, whose type it has."""

    def build(context: Any, builder: Any, _signature: Any, values: Any) -> None:
        address = _address(context, builder, array, values[0], values[1], lanes)
        builder.store(values[2], address, align=1)

    return types.void(array, types.intp, Lanes(array.dtype, lanes.count)), build


@intrinsic
def at_least(_typing: Any, lanes: Any, limit: Any) -> Any:
    """A mask whose bit i says whether float lane i, of 64, has reached the limit."""

    def build(context: Any, builder: Any, _signature: Any, values: Any) -> Any:
        limits = _spread(context, builder, values[1], limit, lanes)
        return builder.bitcast(builder.fcmp_ordered(">=", values[0], limits), ir.IntType(64))

    return types.uint64(lanes, limit), build


@intrinsic
def add_where(_typing: Any, lanes: Any, mask: Any, amount: Any) -> Any:
    """Add to those integer lanes, of 64, whose bit is set in the mask."""

    def build(context: Any, builder: Any, _signature: Any, values: Any) -> Any:
        chosen = builder.bitcast(values[1], ir.VectorType(ir.IntType(1), 64))
        raised = builder.add(values[0], _spread(context, builder, values[2], amount, lanes))
        return builder.select(chosen, raised, values[0])

    return lanes(lanes, types.uint64, amount), build


@intrinsic
def widened(_typing: Any, lanes: Any) -> Any:
    """Bytes as 16-bit numbers."""
    wide = Lanes(types.uint16, lanes.count)
    return wide(lanes), lambda c, b, _s, v: b.zext(v[0], c.get_value_type(wide))


@intrinsic
def interleaved(_typing: Any, even: Any, odd: Any) -> Any:
    """The lanes of two vectors in turn."""
    places = [lane + part for lane in range(even.count) for part in (0, even.count)]
    order = ir.VectorType(_INDEX, len(places))(places)
    return Lanes(even.dtype, len(places))(even, odd), lambda _c, b, _s, v: b.shuffle_vector(
        *v, order
    )


@intrinsic(prefer_literal=True)
def every(_typing: Any, lanes: Any, first: Any, step: Any) -> Any:
    """``lanes[first::step]``, where both are constants."""
    places = list(range(lanes.count)[first.literal_value :: step.literal_value])
    order = ir.VectorType(_INDEX, len(places))(places)
    signature = Lanes(lanes.dtype, len(places))(lanes, first, step)
    return signature, lambda _c, b, _s, v: b.shuffle_vector(v[0], v[0], order)


def _unary(name: str) -> Any:
    def typer(_typing: Any, lanes: Any) -> Any:
        return lanes(lanes), lambda _c, b, _s, v: _call(b, name, lanes, v[0].type, v[0])

    return intrinsic(typer)


magnitude = _unary("fabs")
count_bits = _unary("ctpop")


@intrinsic
def total(_typing: Any, lanes: Any) -> Any:
    """The sum of a power of two of lanes. Floats are added in pairs, the same on any processor."""

    def build(_context: Any, builder: Any, _signature: Any, values: Any) -> Any:
        vector = values[0]
        if not isinstance(lanes.dtype, types.Float):
            return _call(builder, "vector.reduce.add", lanes, vector.type.element, vector)
        while half := vector.type.count // 2:
            low, high = (ir.VectorType(_INDEX, half)([*range(n, n + half)]) for n in (0, half))
            vector = builder.fadd(
                *(builder.shuffle_vector(vector, vector, at) for at in (low, high))
            )
        return builder.extract_element(vector, _INDEX(0))

    return lanes.dtype(lanes), build


@intrinsic
def lowest_bit(_typing: Any, word: Any) -> Any:
    """The position of the lowest set bit in a mask that has one."""
    return types.uint64(types.uint64), lambda _c, b, _s, v: b.cttz(v[0], ir.IntType(1)(1))


def _define(python_operator: Any, on_integers: str, on_floats: str = "") -> None:
    def typer(_typing: Any, left: Any, right: Any) -> Any:
        def build(context: Any, builder: Any, _signature: Any, values: Any) -> Any:
            other = _spread(context, builder, values[1], right, left)
            if isinstance(left.dtype, types.Float):
                return getattr(builder, on_floats)(values[0], other, flags=["contract"])
            return getattr(builder, on_integers)(values[0], other)

        return left(left, right), build

    instruction = intrinsic(typer)

    def choose(left, right):  # type: ignore[no-untyped-def]  # numba compares the signatures
        return (lambda left, right: instruction(left, right)) if isinstance(left, Lanes) else None

    overload(python_operator)(choose)


_define(operator.add, "add", "fadd")
_define(operator.sub, "sub", "fsub")
_define(operator.mul, "mul", "fmul")
_define(operator.truediv, "udiv", "fdiv")
_define(operator.and_, "and_")
_define(operator.or_, "or_")
_define(operator.xor, "xor")
_define(operator.lshift, "shl")
_define(operator.rshift, "lshr")
