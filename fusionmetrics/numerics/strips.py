"""Images cut into strips of eight columns, so that a row of a strip is one vector.

An image in strips is strips × layers × rows × `LANES`. A complex image has two layers, the real
and the imaginary part. Both of its sides are padded with zeros to a multiple of `LANES`.
"""

from collections.abc import Callable
from math import prod

import numpy as np
from numpy import uint64

from fusionmetrics._support.jit import kernel
from fusionmetrics._support.lanes import LANES, load_transposed, prefetch, store
from fusionmetrics._support.threads import thread_count, thread_map
from fusionmetrics.numerics.elementary import smaller
from fusionmetrics.numerics.tiles import Shape, spans


def padded(length: int) -> int:
    return -(-length // LANES) * LANES


def empty_aligned(*shape: int) -> np.ndarray:
    """It starts on a cache line, since a vector that lies across two is slow to load."""
    room = np.empty(prod(shape) + LANES)
    return room[-room.ctypes.data // room.itemsize % LANES :][: prod(shape)].reshape(shape)


def empty_strips(shape: Shape, layers: int) -> np.ndarray:
    rows, columns = map(padded, shape)
    return empty_aligned(columns // LANES, layers, rows, LANES)


def share_strips(work: Callable[[int, int], None], count: int) -> None:
    """Each thread does `work(start, stop)` on its share of so many strips."""
    thread_map(lambda span: work(span[0], sum(span)), spans(count, -(-count // thread_count())))


@kernel
def cut_strip(image: np.ndarray, number: int, places: np.ndarray, out: np.ndarray) -> None:
    """One strip of a real image, as a complex strip with its rows at these `places`."""
    rows, columns = image.shape
    out.fill(0)
    for i in range(rows):
        for lane in range(smaller(LANES, columns - number * LANES)):
            out[0, uint64(places[i]), lane] = image[i, uint64(number * LANES + lane)]


@kernel
def transposed_strip(strips: np.ndarray, number: int, places: np.ndarray, out: np.ndarray) -> None:
    """One strip of the transpose of a complex image, with its rows at these `places`."""
    for source in range(len(strips)):
        rows = load_transposed(strips[source], number * LANES)
        for lane in range(LANES):
            store(out, places[uint64(source * LANES + lane)], rows[lane])
            # The processor cannot foresee reads that are so far apart.
            prefetch(strips[source], (number + 1) * LANES + lane)


@kernel
def paste_strip(strip: np.ndarray, number: int, out: np.ndarray) -> None:
    """Write the strip with this number into an array of layers × rows × columns."""
    layers, rows, columns = out.shape
    for layer in range(layers):
        for i in range(rows):
            for lane in range(smaller(LANES, columns - number * LANES)):
                out[layer, i, uint64(number * LANES + lane)] = strip[layer, i, lane]
