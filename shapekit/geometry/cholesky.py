"""A sparse factorisation that solves many right-hand sides in one pass over the factor."""

from typing import Any

import numpy as np
import scipy.sparse
from llvmlite import ir
from numba import types
from numba.extending import intrinsic
from scipy.sparse.csgraph import reverse_cuthill_mckee
from scipy.sparse.linalg import splu

from .jit import kernel

LANES = 16  # right-hand sides a pass: one cache line of float32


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
        self._order = banded[np.argsort(factors.perm_c)].astype(np.uint32)
        self._starts = lower.indptr.astype(np.int64)
        self._rows = lower.indices.astype(np.uint32)
        self._entries = lower.data.astype(np.float32)
        columns = np.repeat(np.arange(len(banded), dtype=np.uint32), np.diff(lower.indptr))
        self._entries[self._rows == columns] = 0
        self._inverse_pivots = (1 / factors.U.diagonal()).astype(np.float32)

    def solve(self, right: np.ndarray) -> np.ndarray:
        """The (n, d) solutions for (n, d) right-hand sides."""
        right = np.ascontiguousarray(right, np.float32)
        solution = np.empty_like(right)
        padded = np.zeros((len(right) + 1) * LANES, np.float32)
        aligned = -padded.ctypes.data % 64 // 4
        work = padded[aligned : aligned + len(right) * LANES].reshape(-1, LANES)
        factor = self._order, self._starts, self._rows, self._entries, self._inverse_pivots
        for first in range(0, right.shape[1], LANES):
            _substitute(*factor, right, first, work, solution)
        return solution


@kernel
def _substitute(
    order: np.ndarray,
    starts: np.ndarray,
    rows: np.ndarray,
    entries: np.ndarray,
    inverse_pivots: np.ndarray,
    right: np.ndarray,
    first: int,
    work: np.ndarray,
    solution: np.ndarray,
) -> None:
    count, width = len(order), min(LANES, right.shape[1] - first)
    for i in range(count):
        for lane in range(width):
            work[i, lane] = right[order[i], first + lane]
    for i in range(count):
        for at in range(starts[i], starts[i + 1]):
            _subtract_row(work, rows[at], i, entries[at])
    for i in range(count - 1, -1, -1):
        for lane in range(LANES):
            work[i, lane] *= inverse_pivots[i]
        for at in range(starts[i], starts[i + 1]):
            _subtract_row(work, i, rows[at], entries[at])
        for lane in range(width):
            solution[order[i], first + lane] = work[i, lane]


@intrinsic
def _subtract_row(context: Any, work: Any, changed: Any, other: Any, scale: Any) -> Any:
    """`work[changed] -= scale * work[other]` as one vector instruction, which numba won't find."""

    def generate(target: Any, builder: Any, signature: Any, arguments: Any) -> None:
        vector = ir.VectorType(ir.FloatType(), LANES)
        data = target.make_array(work)(target, builder, arguments[0]).data
        rows = builder.bitcast(data, vector.as_pointer())
        to, taken = (builder.gep(rows, [index]) for index in arguments[1:3])
        scales = ir.Constant(vector, None)
        for lane in range(LANES):
            scales = builder.insert_element(scales, arguments[3], ir.IntType(32)(lane))
        product = builder.fmul(scales, builder.load(taken, align=4), flags=["contract"])
        difference = builder.fsub(builder.load(to, align=4), product, flags=["contract"])
        builder.store(difference, to, align=4)

    return types.void(work, types.intp, types.intp, types.float32), generate
