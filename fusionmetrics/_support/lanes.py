"""A Numba type for eight complex numbers that go through the same sums, in vector registers.

The compiler will not vectorise a loop that works in place on many rows, as an FFT does. This type
is a vector already, which LLVM splits to suit the processor. Importing this module loads Numba.
"""

import operator
from collections.abc import Callable, Iterable
from typing import Any

from llvmlite import ir
from numba import extending, types
from numba.extending import lower_builtin, models, register_model, type_callable

LANES = 8
intrinsic: Any = extending.intrinsic  # its own type has callers pass the first parameter too
_INT = ir.IntType(32)
_PART = ir.VectorType(ir.DoubleType(), LANES)
_WHOLE = ir.VectorType(ir.DoubleType(), 2 * LANES)
_REAL, _IMAGINARY = range(LANES), range(LANES, 2 * LANES)  # where each part lies in the whole


class _LanesType(types.Type):
    pass


_LANES_TYPE = _LanesType("fusionmetrics.lanes")
_STRIP_TYPE = types.float64[:, :, ::1]
register_model(_LanesType)(lambda manager, kind: models.PrimitiveModel(manager, kind, _WHOLE))


@intrinsic
def load(typing: Any, strip: Any, place: Any) -> Any:
    """`strip[0, place] + 1j * strip[1, place]`, of an array of 2 × n × `LANES`."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        real, imaginary = (builder.load(x, align=8) for x in _addresses(context, builder, *values))
        return _joined(builder, real, imaginary)

    return _LANES_TYPE(_STRIP_TYPE, types.intp), generate


@intrinsic
def store(typing: Any, strip: Any, place: Any, z: Any) -> Any:
    """The reverse of `load`."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        addresses, whole = _addresses(context, builder, *values[:2]), values[2]
        for address, part in zip(addresses, (_REAL, _IMAGINARY), strict=True):
            builder.store(_pick(builder, whole, whole, part), address, align=8)

    return types.void(_STRIP_TYPE, types.intp, _LANES_TYPE), generate


@intrinsic
def prefetch(typing: Any, strip: Any, place: Any) -> Any:
    """Start to bring what `load` would read into the cache. The place need not exist."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        for address in _addresses(context, builder, *values):
            hints = [_INT(0), _INT(2), _INT(1)]  # to read, into the second cache, as data
            kind = ir.FunctionType(ir.VoidType(), [address.type, _INT, _INT, _INT])
            function = builder.module.declare_intrinsic("llvm.prefetch.p0", fnty=kind)
            builder.call(function, [address, *hints])

    return types.void(_STRIP_TYPE, types.intp), generate


@intrinsic
def times_i(typing: Any, z: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        minus_imaginary = (2 * LANES + k for k in _IMAGINARY)
        return _pick(builder, values[0], builder.fneg(values[0]), [*minus_imaginary, *_REAL])

    return _LANES_TYPE(_LANES_TYPE), generate


@intrinsic
def load_transposed(typing: Any, strip: Any, first: Any) -> Any:
    """For each lane, its values at the `LANES` places from the `first`."""
    result = types.UniTuple(_LANES_TYPE, LANES)

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        real, imaginary = (
            _transposed(builder, address) for address in _addresses(context, builder, *values)
        )
        wholes = [_joined(builder, *parts) for parts in zip(real, imaginary, strict=True)]
        return context.make_tuple(builder, result, wholes)

    return result(_STRIP_TYPE, types.intp), generate


def _transposed(builder: Any, address: Any) -> list[Any]:
    """Interleaving the first half of the rows with the second, log₂ n times, transposes them."""
    rows = [builder.load(builder.gep(address, [_INT(k)]), align=8) for k in range(LANES)]
    half, zipped = LANES // 2, [k + side for k in range(LANES) for side in (0, LANES)]
    for _ in range(half.bit_length()):
        rows = [
            _pick(builder, rows[k], rows[k + half], places)
            for k in range(half)
            for places in (zipped[:LANES], zipped[LANES:])
        ]
    return rows


def _joined(builder: Any, real: Any, imaginary: Any) -> Any:
    return _pick(builder, real, imaginary, range(2 * LANES))


def _addresses(context: Any, builder: Any, strip: Any, place: Any) -> tuple[Any, Any]:
    array = context.make_array(_STRIP_TYPE)(context, builder, strip)
    real = builder.gep(builder.bitcast(array.data, _PART.as_pointer()), [place])
    return real, builder.gep(real, [builder.extract_value(array.shape, 1)])


def _pick(builder: Any, first: Any, second: Any, places: Iterable[int]) -> Any:
    """The elements at these places of the two vectors, laid end to end."""
    places = list(places)
    return builder.shuffle_vector(first, second, ir.VectorType(_INT, len(places))(places))


def _define(symbol: Callable[..., Any], instruction: str, operand: Any) -> None:
    """Let kernels write `z + w`, `z - w`, or `z * x` for a real x."""

    @type_callable(symbol)
    def result_type(typing: Any) -> Any:
        return lambda z, other: z if (z, other) == (_LANES_TYPE, operand) else None

    @lower_builtin(symbol, _LANES_TYPE, operand)
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        left, right = values
        if operand != _LANES_TYPE:
            in_front = builder.insert_element(left, right, _INT(0))
            right = _pick(builder, in_front, in_front, [0] * 2 * LANES)
        return getattr(builder, instruction)(left, right, flags=["contract"])


_define(operator.add, "fadd", _LANES_TYPE)
_define(operator.sub, "fsub", _LANES_TYPE)
_define(operator.mul, "fmul", types.float64)
