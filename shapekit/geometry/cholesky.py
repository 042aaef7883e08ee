"""A sparse factorisation that solves many right-hand sides in one pass over the factor."""

import numpy as np
import scipy.sparse
from scipy.sparse.csgraph import reverse_cuthill_mckee
from scipy.sparse.linalg import splu

from .jit import kernel
from .lanes import LANES, add_scaled, load_row, store_row, zero_row


class Cholesky:
    """The L D L' factors of a sparse positive definite matrix, applied in single precision."""

    def __init__(self, matrix: scipy.sparse.sparray) -> None:
        matrix = scipy.sparse.csr_array(matrix)
        # Minimum degree is ten times slower on a subdivided mesh without this first ordering.
        banded = reverse_cuthill_mckee(matrix, symmetric_mode=True)
        factors = splu(
            matrix[banded][:, banded].T,
            permc_spec="MMD_AT_PLUS_A",
            diag_pivot_thresh=0.0,
            relax=1,
            panel_size=1 if matrix.shape[0] < 20_000 else 4,
            options={"SymmetricMode": True},
        )
        lower = factors.L
        self.order = banded[np.argsort(factors.perm_c)].astype(np.int64)
        self._inverse_pivots = (1 / factors.U.diagonal()).astype(np.float32)
        columns = np.repeat(np.arange(len(banded)), np.diff(lower.indptr))
        below = lower.indices != columns
        self._starts = lower.indptr - np.arange(len(banded) + 1)
        self._rows = lower.indices[below]
        self._entries = lower.data[below].astype(np.float32)

    def solve(self, right: np.ndarray) -> np.ndarray:
        """The (n, d) solutions for (n, d) right-hand sides."""
        solution = np.empty(right.shape, np.float32)
        work = aligned_block(len(right))
        right = np.require(right, np.float32, ["C", "W"])
        for first in range(0, right.shape[1], LANES):
            _permute(self.order, right, first, work, True)
            self.solve_in_place(work)
            _permute(self.order, solution, first, work, False)
        return solution

    def solve_in_place(self, block: np.ndarray) -> None:
        """For an `aligned_block` whose row i belongs to the matrix's row `order[i]`."""
        _substitute(self._starts, self._rows, self._entries, self._inverse_pivots, block)


def aligned_block(count: int) -> np.ndarray:
    """(count, LANES) float32 zeros, each row on one cache line."""
    padded = np.zeros((count + 1) * LANES, np.float32)
    first = -padded.ctypes.data % 64 // 4
    return padded[first : first + count * LANES].reshape(count, LANES)


@kernel
def _permute(
    order: np.ndarray, outer: np.ndarray, first: int, work: np.ndarray, inward: bool
) -> None:
    for i in range(len(order)):
        for lane in range(min(LANES, outer.shape[1] - first)):
            if inward:
                work[i, lane] = outer[order[i], first + lane]
            else:
                outer[order[i], first + lane] = work[i, lane]


@kernel
def _substitute(
    starts: np.ndarray,
    rows: np.ndarray,
    entries: np.ndarray,
    inverse_pivots: np.ndarray,
    block: np.ndarray,
) -> None:
    for i in range(len(block)):
        row = load_row(block, i)
        for at in range(np.uint64(starts[i]), np.uint64(starts[i + 1])):
            store_row(block, rows[at], add_scaled(load_row(block, rows[at]), -entries[at], row))
        store_row(block, i, add_scaled(zero_row(), inverse_pivots[i], row))
    for i in range(len(block) - 1, -1, -1):
        row = load_row(block, i)
        for at in range(np.uint64(starts[i]), np.uint64(starts[i + 1])):
            row = add_scaled(row, -entries[at], load_row(block, rows[at]))
        store_row(block, i, row)
