"""The inverse FFT of the eight signals in a strip, without its factor 1 / n.

Each step is one vector instruction, and a kernel can filter, transform and use a strip while it is
in the cache. With SciPy's FFT, Qp would take twice as long.
"""

import cmath
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy import uint64
from scipy.fft import next_fast_len

from fusionmetrics._support.jit import kernel
from fusionmetrics._support.lanes import LANES, load, store, times_i
from fusionmetrics.numerics.strips import empty_aligned, padded, transposed_strip

_LARGEST_RADIX = 127  # past it, Bluestein's two longer transforms are quicker
_ROOT_HALF = 0.5**0.5
_THIRD, _FIFTH = (cmath.rect(1, cmath.tau / parts) for parts in (3, 5))  # of the unit circle


class Plan(NamedTuple):
    """How to transform one length. With a chirp, the rest is of Bluestein's longer length."""

    places: np.ndarray  # where in a strip each frequency must lie; the padding stays where it is
    radices: np.ndarray
    roots: np.ndarray  # of unity
    chirp: np.ndarray
    chirp_spectrum: np.ndarray
    chirp_places: np.ndarray


@lru_cache(16)
def plan_for(length: int) -> Plan:
    radices, places, k = _radices(length), np.arange(padded(length)), np.arange(length)
    if max(radices) <= _LARGEST_RADIX:
        places[k] = k.reshape(radices[::-1]).T.ravel()
        roots = np.exp(2j * np.pi * np.fft.fftfreq(length))
        return Plan(places, np.array(radices), roots, roots[:0], roots[:0], places)
    longer = plan_for(next_fast_len(2 * length - 1, real=True))
    chirp = np.exp(1j * np.pi * (k * k % (2 * length)) / length)
    wrapped = np.zeros_like(longer.roots)
    wrapped[k] = wrapped[-k] = chirp.conj()
    return longer._replace(places=places, chirp=chirp, chirp_spectrum=np.fft.ifft(wrapped))


def _radices(length: int) -> list[int]:
    radices, length = ([8], length // 8) if length % 8 == 0 else ([], length)
    for radix in (4, 2, *range(3, length + 1, 2)):
        while length % radix == 0:
            radices.append(radix)
            length //= radix
    return radices


def room_for(plan: Plan) -> np.ndarray:
    """The working space of `invert`. Each thread needs its own."""
    return empty_aligned(3, 2, max(_LARGEST_RADIX, len(plan.chirp_spectrum)), LANES)


@kernel
def invert(strip: np.ndarray, plan: Plan, room: np.ndarray) -> None:
    """Replace the frequencies, at the plan's `places`, by the signals in their natural order."""
    if len(plan.chirp):
        _bluestein(strip, plan, room)
    else:
        _cooley_tukey(strip, plan, room[0])


@kernel
def invert_transposed(
    strips: np.ndarray, number: int, plan: Plan, room: np.ndarray, out: np.ndarray
) -> None:
    """The second half of a 2-D transform, for the strip with this number."""
    transposed_strip(strips, number, plan.places, out)
    invert(out, plan, room)


@kernel(inline=True)
def _bluestein(strip: np.ndarray, plan: Plan, room: np.ndarray) -> None:
    """A DFT of any length, as a convolution with a chirp."""
    chirp, size, places = plan.chirp, len(plan.roots), plan.chirp_places
    first, second = room[1], room[2]
    first.fill(0)
    for k in range(len(chirp)):
        store(first, places[k], _times(load(strip, k), chirp[k]))
    _cooley_tukey(first, plan, room[0])
    for k in range(size):
        store(second, places[k], _times(load(first, k), plan.chirp_spectrum[k]))
    _cooley_tukey(second, plan, room[0])
    for k in range(len(chirp)):
        # Two inverse transforms in a row give the signal backwards.
        store(strip, k, _times(load(second, size - k if k else 0), chirp[k]))


@kernel
def _cooley_tukey(strip: np.ndarray, plan: Plan, room: np.ndarray) -> None:
    """Each stage joins `radix` transforms of `span` places into one."""
    roots, length, span = plan.roots, len(plan.roots), 1
    for radix in plan.radices:
        step, arc = length // (span * radix), length // radix
        for start in range(0, length, span * radix):
            for k in range(span):
                group = _Group(start + k, span, k * step)
                if radix == 8:
                    _join_first_eight(strip, start)
                elif radix == 4:
                    _join_four(strip, roots, group)
                elif radix == 2:
                    _join_two(strip, roots, group)
                elif radix == 3:
                    _join_three(strip, roots, group)
                elif radix == 5:
                    _join_five(strip, roots, group)
                else:
                    _join_odd(strip, roots, group, radix, arc, room)
        span *= radix


class _Group(NamedTuple):
    """One butterfly. Member j lies at first + j · span, and is turned by root number j · turn."""

    first: int
    span: int
    turn: int


@kernel(inline=True)
def _times(z: Any, factor: complex) -> Any:
    return z * factor.real + times_i(z) * factor.imag


@kernel(inline=True)
def _turned(strip: np.ndarray, roots: np.ndarray, group: _Group, member: int) -> Any:
    return _times(
        load(strip, group.first + member * group.span), roots[uint64(member * group.turn)]
    )


@kernel(inline=True)
def _join_two(strip: np.ndarray, roots: np.ndarray, group: _Group) -> None:
    first, span, _ = group
    a, b = load(strip, first), _turned(strip, roots, group, 1)
    store(strip, first, a + b)
    store(strip, first + span, a - b)


@kernel(inline=True)
def _of_four(a: Any, b: Any, c: Any, d: Any) -> tuple[Any, ...]:
    return (a + c) + (b + d), (a - c) + times_i(b - d), (a + c) - (b + d), (a - c) - times_i(b - d)


@kernel(inline=True)
def _join_four(strip: np.ndarray, roots: np.ndarray, group: _Group) -> None:
    first, span, _ = group
    a, b = load(strip, first), _turned(strip, roots, group, 1)
    joined = _of_four(a, b, _turned(strip, roots, group, 2), _turned(strip, roots, group, 3))
    for k in range(4):
        store(strip, first + k * span, joined[k])


@kernel(inline=True)
def _join_first_eight(strip: np.ndarray, at: int) -> None:
    """In the first stage the members are neighbours, and none is turned."""
    even = _of_four(load(strip, at), load(strip, at + 2), load(strip, at + 4), load(strip, at + 6))
    a, b, c, d = _of_four(
        load(strip, at + 1), load(strip, at + 3), load(strip, at + 5), load(strip, at + 7)
    )
    odd = a, (times_i(b) + b) * _ROOT_HALF, times_i(c), (times_i(d) - d) * _ROOT_HALF
    for k in range(4):
        store(strip, at + k, even[k] + odd[k])
        store(strip, at + k + 4, even[k] - odd[k])


@kernel(inline=True)
def _store_pair(strip: np.ndarray, group: _Group, radix: int, k: int, even: Any, odd: Any) -> None:
    """With an odd radix, results k and radix − k share their cosines and sines."""
    store(strip, group.first + k * group.span, even + times_i(odd))
    store(strip, group.first + (radix - k) * group.span, even - times_i(odd))


@kernel(inline=True)
def _join_three(strip: np.ndarray, roots: np.ndarray, group: _Group) -> None:
    a = load(strip, group.first)
    b, c = _turned(strip, roots, group, 1), _turned(strip, roots, group, 2)
    store(strip, group.first, a + (b + c))
    _store_pair(strip, group, 3, 1, a + (b + c) * _THIRD.real, (b - c) * _THIRD.imag)


@kernel(inline=True)
def _join_five(strip: np.ndarray, roots: np.ndarray, group: _Group) -> None:
    a = load(strip, group.first)
    b, c = _turned(strip, roots, group, 1), _turned(strip, roots, group, 2)
    d, e = _turned(strip, roots, group, 3), _turned(strip, roots, group, 4)
    store(strip, group.first, a + (b + e) + (c + d))
    for k, outer, inner in ((1, _FIFTH, _FIFTH**2), (2, _FIFTH**2, _FIFTH.conjugate())):
        even = a + (b + e) * outer.real + (c + d) * inner.real
        _store_pair(strip, group, 5, k, even, (b - e) * outer.imag + (c - d) * inner.imag)


@kernel(inline=True)
def _join_odd(
    strip: np.ndarray, roots: np.ndarray, group: _Group, radix: int, arc: int, room: np.ndarray
) -> None:
    """Any larger prime. Root number `arc` is 1 / radix of the circle."""
    total = zeroth = load(strip, group.first)
    for j in range(1, radix // 2 + 1):
        a, b = _turned(strip, roots, group, j), _turned(strip, roots, group, radix - j)
        store(room, 2 * j - 2, a + b)
        store(room, 2 * j - 1, a - b)
        total = total + (a + b)
    store(strip, group.first, total)
    for k in range(1, radix // 2 + 1):
        root, power = roots[uint64(k * arc)], k
        even, odd = zeroth + load(room, 0) * root.real, load(room, 1) * root.imag
        for j in range(2, radix // 2 + 1):
            power = power + k - radix if power + k >= radix else power + k
            root = roots[uint64(power * arc)]
            even = even + load(room, 2 * j - 2) * root.real
            odd = odd + load(room, 2 * j - 1) * root.imag
        _store_pair(strip, group, radix, k, even, odd)
