"""The dynamic programme that reparameterises square-root velocities, for many pairs at once."""

import numba
import numpy as np

from shapekit.geometry import kernel, subroutine

LANES = 64  # pairs that share vector instructions
MOVES = np.array([(1, 1), (1, 2), (2, 1), (1, 3), (3, 1), (2, 3), (3, 2)])
_HALF, _THIRD, _SIXTH = np.float32(2**-0.5), np.float32(3**-0.5), np.float32(6**-0.5)
_PAD = 3


def best_products(one: np.ndarray, others: np.ndarray, band: int) -> np.ndarray:
    """For (n, d) and (m, n, d) piecewise constant functions, each (m,) greatest inner product
    over warps that stray at most `band` pieces from the identity.
    """
    return _solve(_plain(one), _plain(others), band, False)[0]


def best_warps(one: np.ndarray, others: np.ndarray, band: int) -> np.ndarray:
    """(m, n + 1) where those warps take each of `one`'s knots, counted in pieces."""
    return _solve(_plain(one), _plain(others), band, True)[1]


def warped(functions: np.ndarray, warps: np.ndarray) -> np.ndarray:
    """(m, n, d) square-root velocities after these warps, averaged over each piece."""
    sums = np.cumsum(functions, axis=1) - functions
    rows = np.arange(len(warps))[:, None]
    pieces = np.minimum(warps.astype(int), warps.shape[1] - 2)
    integrals = sums[rows, pieces] + (warps - pieces)[..., None] * functions[rows, pieces]
    return np.diff(integrals, axis=1) / np.sqrt(np.diff(warps, axis=1))[..., None]


def _plain(array: np.ndarray) -> np.ndarray:
    return np.require(array, np.float32, ["C", "W"])


@kernel
def _solve(
    one: np.ndarray, others: np.ndarray, band: int, traced: bool
) -> tuple[np.ndarray, np.ndarray]:
    size = len(one) + _PAD + 1
    totals = np.empty(len(others))
    warps = np.empty((len(others) * traced, len(one) + 1))
    # Tables are skewed: row i holds only the columns within the band of it.
    scores = np.full((size, 2 * (band + _PAD) + 1, LANES), -1e30, np.float32)
    products = np.zeros(scores.shape, np.float32)
    lanes = np.zeros((size, one.shape[1], LANES), np.float32)
    best, middle = np.empty(LANES, np.float32), band + _PAD
    scores[_PAD, middle] = 0
    for first in range(0, len(others), LANES):
        count = min(LANES, len(others) - first)
        for lane in range(count):
            for j in range(len(one)):
                for axis in range(one.shape[1]):
                    lanes[j + _PAD + 1, axis, lane] = others[first + lane, j, axis]
        for i in range(_PAD + 1, size):
            for j in range(max(i - band - 1, _PAD + 1), min(i + band + 2, size)):
                best[:] = 0
                for axis in range(one.shape[1]):
                    value = one[i - _PAD - 1, axis]
                    for lane in range(LANES):
                        best[lane] += value * lanes[j, axis, lane]
                for lane in range(LANES):
                    products[i, j - i + middle, lane] = best[lane]
            for j in range(max(i - band, _PAD + 1), min(i + band + 1, size)):
                at = j - i + middle
                for lane in range(LANES):
                    a, b, c, d, e, f, g = _arrivals(scores, products, i, at, lane)
                    best[lane] = max(max(max(a, b), max(c, d)), max(max(e, f), g))
                for lane in range(LANES):
                    scores[i, at, lane] = best[lane]
        for lane in range(count):
            totals[first + lane] = scores[size - 1, middle, lane]
            if traced:
                _trace(scores, products, lane, warps[first + lane])
    return totals, warps


@numba.njit(inline="always")
def _arrivals(scores: np.ndarray, products: np.ndarray, i: int, at: int, lane: int) -> tuple:
    """The score of reaching a knot by each of `MOVES`."""
    i, j, back = np.uint64(i), np.uint64(at), np.uint64  # type: ignore[assignment]
    up, up2, up3 = i - back(1), i - back(2), i - back(3)
    less = j - back(1)
    less2 = j - back(2)
    more = j + back(1)
    more2 = j + back(2)
    here, diagonal = products[i, j, lane], products[up, j, lane]
    wide, tall = here + products[i, less, lane], here + products[up, more, lane]
    return (
        scores[up, j, lane] + here,
        scores[up, less, lane] + _HALF * wide,
        scores[up2, more, lane] + _HALF * tall,
        scores[up, less2, lane] + _THIRD * (wide + products[i, less2, lane]),
        scores[up3, more2, lane] + _THIRD * (tall + products[up2, more2, lane]),
        scores[up2, less, lane]
        + _SIXTH * (wide + here + diagonal + products[up, less, lane] + products[up, less, lane]),
        scores[up3, more, lane]
        + _SIXTH * (tall + here + diagonal + products[up2, more, lane] + products[up2, more, lane]),
    )


@subroutine
def _trace(scores: np.ndarray, products: np.ndarray, lane: int, warp: np.ndarray) -> None:
    i = j = len(warp) - 1
    warp[0] = 0
    while i > 0:
        arrivals = _arrivals(scores, products, i + _PAD, j - i + scores.shape[1] // 2, lane)
        move = 0
        for other in range(1, len(MOVES)):
            move = other if arrivals[other] > arrivals[move] else move
        down, across = MOVES[move, 0], MOVES[move, 1]
        for step in range(down):
            warp[i - step] = j - step * across / down
        i, j = i - down, j - across
