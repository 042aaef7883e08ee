"""A multifrontal factorisation that solves many right-hand sides in one pass over the factor."""

import numpy as np
import scipy.sparse

from .dissection import PANEL, Dissection, dissect
from .jit import kernel, subroutine
from .lanes import LANES, LINE, add_scaled, aligned_rows, load_row, store_row, zero_row

_WIDE = LINE // 8  # lanes in double precision
_NEGLIGIBLE = 1e-20  # smaller multipliers would lead to denormal numbers, which are slow


class Cholesky:
    """The block L D L' factors of a sparse positive definite matrix.

    They are found in double precision, and kept and applied in single. Matrices with one pattern
    can share its `dissection`.
    """

    def __init__(self, matrix: scipy.sparse.sparray, dissection: Dissection | None = None) -> None:
        matrix = scipy.sparse.csr_array(matrix, dtype=float)
        tree = dissect(matrix) if dissection is None else dissection
        self.order, self.places = tree.order, tree.places
        self._fronts = tree.pivots, tree.starts, tree.rows
        widths, panels = np.diff(tree.starts), tree.pivots // PANEL
        # A panel has a row of the factor for each of its front's, from its own pivots on.
        size = panels @ widths - PANEL * panels @ (panels - 1) // 2
        self._factor = np.empty((size, PANEL), np.float32)
        heights, bases = -(-widths // _WIDE) * _WIDE, np.zeros_like(widths)
        fronts = aligned_rows(_stack_fronts(tree.parents, heights, bases), np.float64)
        multipliers = np.zeros(((heights * panels).max() + PANEL, PANEL))
        pattern = matrix.indptr.astype(np.int32), matrix.indices.astype(np.int32)
        slots, above = np.empty((2, len(self.order) + PANEL), np.int64)
        scratch = fronts, multipliers, slots, above
        _factorise(*pattern, matrix.data.copy(), *tree, heights, bases, *scratch, self._factor)

    def solve(self, right: np.ndarray) -> np.ndarray:
        """The (n, d) solutions for (n, d) right-hand sides."""
        solution, work = np.empty(right.shape, np.float32), aligned_rows(len(right))
        right = np.require(right, np.float32, ["C", "W"])
        for first in range(0, right.shape[1], LANES):
            _permute(self.order, right, first, work, True)
            self.solve_in_place(work)
            _permute(self.order, solution, first, work, False)
        return solution

    def solve_in_place(self, block: np.ndarray) -> None:
        """For `aligned_rows` whose row i belongs to the matrix's row `order[i]`."""
        _substitute(*self._fronts, self._factor, block)


@kernel
def _stack_fronts(parents: np.ndarray, heights: np.ndarray, bases: np.ndarray) -> int:
    """Each front lies after its parent's, since only those on one path are in use at a time.

    It is a square, of which row i and column j is lane j % 8 of line `base + j // 8 * height + i`.
    """
    most = 0
    for cut in range(len(parents)):
        if parents[cut] >= 0:
            bases[cut] = bases[parents[cut]] + heights[parents[cut]] ** 2 // _WIDE
        most = max(most, bases[cut] + heights[cut] ** 2 // _WIDE)
    return most


@kernel
def _factorise(
    entry_starts: np.ndarray,
    columns: np.ndarray,
    entries: np.ndarray,
    order: np.ndarray,
    places: np.ndarray,
    parents: np.ndarray,
    pivots: np.ndarray,
    starts: np.ndarray,
    rows: np.ndarray,
    heights: np.ndarray,
    bases: np.ndarray,
    fronts: np.ndarray,
    multipliers: np.ndarray,
    slots: np.ndarray,
    above: np.ndarray,
    factor: np.ndarray,
) -> None:
    """Assemble each front's upper triangle, eliminate its pivots, and add the rest to its parent's.

    Kernels index with unsigned numbers where that spares numba's test for negative ones.
    """
    done = 0
    for cut in range(len(parents) - 1, -1, -1):
        own = rows[starts[cut] : starts[cut + 1]]
        base, height, count = bases[cut], heights[cut], pivots[cut]
        for i in range(len(own)):
            slots[own[i]] = i
        for row in range(own[0], own[count - 1] + 1):
            for at in range(entry_starts[order[row]], entry_starts[order[row] + 1]):
                if places[columns[at]] >= row and entries[at]:  # a stored zero may have no slot
                    slot = slots[places[columns[at]]]
                    fronts[base + slot // _WIDE * height + slots[row], slot % _WIDE] += entries[at]
        for first in range(0, len(own), PANEL):
            _update(fronts, base, height, first, count, multipliers)
            if first < count:
                _eliminate(fronts, base, height, first, count, multipliers, factor[done:], len(own))
                done += len(own) - first
        parent = max(parents[cut], 0)
        for at in range(starts[parent], starts[parent + 1]):
            slots[rows[at]] = at - starts[parent]
        for j in range(count, len(own)):
            slot = above[j] = slots[own[j]]
            here = np.uint64(base + j // _WIDE * height)
            there = np.uint64(bases[parent] + slot // _WIDE * heights[parent])
            lane, goal = np.uint64(j % _WIDE), np.uint64(slot % _WIDE)
            for i in range(np.uint64(count), np.uint64(j + 1)):
                fronts[there + np.uint64(above[i]), goal] += fronts[here + i, lane]
        for block in range(height // _WIDE):
            for i in range((block + 1) * _WIDE):
                store_row(fronts, base + block * height + i, zero_row(fronts))


@subroutine
def _update(
    fronts: np.ndarray, base: int, height: int, first: int, count: int, multipliers: np.ndarray
) -> None:
    """Apply all earlier pivots to the panel of rows from `first`."""
    own = np.uint64(PANEL + first // PANEL * count)
    for block in range(first // _WIDE, height // _WIDE):
        top = base + block * height
        a, b = load_row(fronts, top + first), load_row(fronts, top + first + 1)
        c, d = load_row(fronts, top + first + 2), load_row(fronts, top + first + 3)
        for pivot in range(min(first, count)):
            row, at = load_row(fronts, top + pivot), own + np.uint64(pivot)
            a, b = add_scaled(a, multipliers[at, 0], row), add_scaled(b, multipliers[at, 1], row)
            c, d = add_scaled(c, multipliers[at, 2], row), add_scaled(d, multipliers[at, 3], row)
        store_row(fronts, top + first, a)
        store_row(fronts, top + first + 1, b)
        store_row(fronts, top + first + 2, c)
        store_row(fronts, top + first + 3, d)


@subroutine
def _eliminate(
    fronts: np.ndarray,
    base: int,
    height: int,
    first: int,
    count: int,
    multipliers: np.ndarray,
    factor: np.ndarray,
    width: int,
) -> None:
    """A panel's part of the factor is the inverse of its own block, and then its multipliers."""
    inverse = multipliers  # whose first rows are spare
    top, lane = base + first // _WIDE * height + first, first % _WIDE
    for i in range(PANEL):
        for j in range(PANEL):
            inverse[i, j] = fronts[top + min(i, j), lane + max(i, j)]
    for pivot in range(PANEL):  # Gauss-Jordan; a repeated pivot's row is zero
        scale = 1 / inverse[pivot, pivot] if inverse[pivot, pivot] else 0.0
        inverse[pivot, pivot] = 1
        for j in range(PANEL):
            inverse[pivot, j] *= scale
        for i in range(PANEL):
            if i != pivot:
                share, inverse[i, pivot] = inverse[i, pivot], 0.0
                for j in range(PANEL):
                    inverse[i, j] -= share * inverse[pivot, j]
    for i in range(PANEL):
        for j in range(PANEL):
            factor[i, j] = inverse[i, j]
    for j in range(np.uint32(first + PANEL), np.uint32(width)):
        top = base + j // _WIDE * height + first
        for i in range(PANEL):
            total = 0.0
            for k in range(PANEL):
                total -= inverse[i, k] * fronts[np.uint64(top + k), j % _WIDE]
            total = total if abs(total) > _NEGLIGIBLE else 0.0
            factor[np.uint64(j - first), i] = total
            multipliers[np.uint64(PANEL + j // PANEL * count + first + i), j % PANEL] = total


@kernel
def _permute(
    order: np.ndarray, outer: np.ndarray, first: int, work: np.ndarray, inward: bool
) -> None:
    for i in range(len(order)):
        row = np.uint64(order[i])
        for lane in range(np.uint64(min(LANES, outer.shape[1] - first))):
            if inward:
                work[i, lane] = outer[row, np.uint64(first) + lane]
            else:
                outer[row, np.uint64(first) + lane] = work[i, lane]


@kernel
def _substitute(
    pivots: np.ndarray, starts: np.ndarray, rows: np.ndarray, factor: np.ndarray, block: np.ndarray
) -> None:
    done = 0
    for cut in range(len(pivots) - 1, -1, -1):
        for first in range(starts[cut], starts[cut] + pivots[cut], PANEL):
            a, b = load_row(block, rows[first]), load_row(block, rows[first + 1])
            c, d = load_row(block, rows[first + 2]), load_row(block, rows[first + 3])
            for step in range(PANEL, starts[cut + 1] - first):
                at, goal = np.uint64(done + step), rows[np.uint64(first + step)]
                row = add_scaled(load_row(block, goal), factor[at, 0], a)
                row = add_scaled(add_scaled(row, factor[at, 1], b), factor[at, 2], c)
                store_row(block, goal, add_scaled(row, factor[at, 3], d))
            done += starts[cut + 1] - first
    for cut in range(len(pivots)):
        for first in range(starts[cut] + pivots[cut] - PANEL, starts[cut] - 1, -PANEL):
            done -= starts[cut + 1] - first
            a = b = c = d = zero_row(block)
            for step in range(starts[cut + 1] - first):
                at, row = np.uint64(done + step), load_row(block, rows[np.uint64(first + step)])
                a, b = add_scaled(a, factor[at, 0], row), add_scaled(b, factor[at, 1], row)
                c, d = add_scaled(c, factor[at, 2], row), add_scaled(d, factor[at, 3], row)
            store_row(block, rows[first], a)
            store_row(block, rows[first + 1], b)
            store_row(block, rows[first + 2], c)
            store_row(block, rows[first + 3], d)
