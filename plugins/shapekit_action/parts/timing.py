"""Resample sequences, and align them by dynamic time warping."""

from collections.abc import Sequence

import numpy as np

from shapekit.geometry import kernel
from shapekit.parallel import in_parallel

from ..spaces.space import Space

_BLOCK = 16  # sequences whose costs stay in the cache


def at_times(frames: np.ndarray, times: np.ndarray) -> np.ndarray:
    """Linear interpolation between the frames."""
    before = np.minimum(times.astype(int), len(frames) - 1)
    shares = (times - before).reshape(-1, *[1] * (frames.ndim - 1))
    return frames[before] + shares * (
        frames[np.minimum(before + 1, len(frames) - 1)] - frames[before]
    )


def resampled(frames: np.ndarray, count: int) -> np.ndarray:
    return at_times(frames, np.linspace(0, len(frames) - 1, count))


def thinned(frames: np.ndarray, most: int) -> np.ndarray:
    """At most this many of the frames themselves, since points of a curved space do not blend."""
    return frames[np.linspace(0, len(frames) - 1, min(most, len(frames))).round().astype(int)]


def warp(costs: np.ndarray, cyclic: bool = False) -> tuple[float, np.ndarray]:
    """The mean cost of the best alignment of (a, b) costs, and its (steps, 2) pairs of frames.

    If `cyclic`, each of the first's frames gets one of the second's, which it may enter anywhere
    and go round again, at a price.
    """
    costs = np.require(costs, float, ["C", "W"])
    return _cycle(costs) if cyclic else _warp(costs)


def dtw_distances(sequences: Sequence[np.ndarray]) -> np.ndarray:
    """(m, m) roots of the least summed squared distance, between (frames, d) sequences."""
    lengths = np.array(list(map(len, sequences)))
    frames = np.vstack([np.reshape(each, (len(each), -1)) for each in sequences]).astype(float)
    frames -= frames.mean(axis=0)
    norms, starts = np.sum(frames**2, axis=1), np.append(0, np.cumsum(lengths))
    totals = np.zeros((len(lengths), len(lengths)))

    def fill(at: int) -> None:
        own = slice(starts[at], starts[at + 1])
        for first in range(0, at, _BLOCK):
            bounds = starts[first : min(first + _BLOCK, at) + 1]
            those = slice(bounds[0], bounds[-1])
            products = frames[those] @ frames[own].T
            _totals(products, norms[those], norms[own], bounds - bounds[0], totals[at, first:])

    in_parallel(fill, range(len(lengths)))
    return np.sqrt(np.maximum(totals + totals.T, 0))


def template(
    space: Space,
    sequences: Sequence[np.ndarray],
    start: np.ndarray,
    rounds: int,
    cyclic: bool = False,
) -> np.ndarray:
    """The mean sequence: align each to `start`, average what meets each frame, and repeat."""
    for _ in range(rounds):
        paths = [warp(space.distances(start, each).T ** 2, cyclic)[1] for each in sequences]
        met = np.concatenate(
            [each[path[:, 0]] for each, path in zip(sequences, paths, strict=True)]
        )
        meets = np.concatenate(paths)[:, 1]
        start = np.array(
            [
                space.mean(met[meets == at], start[at], 1) if at in meets else start[at]
                for at in range(len(start))
            ]
        )
    return start


@kernel
def _totals(
    products: np.ndarray, down: np.ndarray, across: np.ndarray, bounds: np.ndarray, out: np.ndarray
) -> None:
    row = np.empty(len(across))
    for number in range(len(bounds) - 1):
        row[:] = 1e300
        for i in range(bounds[number], bounds[number + 1]):
            both, back = 0.0 if i == bounds[number] else 1e300, 1e300
            for j in range(len(across)):
                back = down[i] + across[j] - 2 * products[i, j] + min(min(both, row[j]), back)
                both, row[j] = row[j], back
        out[number] = row[-1]


@kernel
def _warp(costs: np.ndarray) -> tuple[float, np.ndarray]:
    rows, columns = costs.shape
    totals = np.full((rows + 1, columns + 1), 1e300)
    totals[0, 0] = 0
    for i in range(rows):
        for j in range(columns):
            totals[i + 1, j + 1] = costs[i, j] + min(
                totals[i, j], totals[i, j + 1], totals[i + 1, j]
            )
    path, steps = np.empty((rows + columns, 2), np.int64), 0
    i, j = rows, columns
    while i > 0 and j > 0:
        steps += 1
        path[-steps, 0], path[-steps, 1] = i - 1, j - 1
        both = totals[i - 1, j - 1]
        up = totals[i - 1, j]
        back = totals[i, j - 1]
        i, j = (i - 1, j - 1) if both <= min(up, back) else (i - 1, j) if up <= back else (i, j - 1)
    return float(totals[rows, columns]) / steps, path[-steps:]


@kernel
def _cycle(costs: np.ndarray) -> tuple[float, np.ndarray]:
    rows, columns = costs.shape
    totals, came = costs.copy(), np.zeros((rows, columns), np.int64)
    for i in range(1, rows):
        unit, best = costs[i].min(), totals[i - 1].argmin()
        for j in range(columns):
            lowest, came[i, j] = totals[i - 1, best] + 3 * unit, best
            for step in range(min(j, 2) + 1):
                total = totals[i - 1, j - step] + (0.5, 0.0, 0.15)[step] * unit
                if total < lowest:
                    lowest, came[i, j] = total, j - step
            totals[i, j] += lowest
    path, j = np.empty((rows, 2), np.int64), totals[-1].argmin()
    for i in range(rows - 1, -1, -1):
        path[i, 0], path[i, 1], j = i, j, came[i, j]
    return totals[-1].min() / rows, path
