"""The lowest eigenpairs of the Laplace-Beltrami operator, by shift-invert block Lanczos."""

from collections.abc import Callable
from contextlib import suppress

import numpy as np
import scipy.linalg
import scipy.sparse
from scipy.sparse.csgraph import connected_components

from ..errors import ShapekitError
from ..parallel import single_threaded_blas
from .cholesky import Cholesky
from .lanes import LANES, aligned_rows
from .measures import lengths

RESIDUAL = 6e-3  # relative, in the iterated operator; an eigenvalue's error is under its square
SHIFT = 0.16  # of the last eigenvalue, as Weyl's law estimates it
SOLVES = 2  # in a step: a second one costs less than the longer basis that it spares
MAX_BLOCK = 256


def solve_spectrum(
    laplacian: scipy.sparse.sparray, areas: np.ndarray, count: int
) -> tuple[np.ndarray, np.ndarray]:
    """The `count` lowest solutions of `laplacian @ x = value * areas * x`.

    Returns the (count,) ascending values and (n, count) area-orthonormal float32 vectors.
    Each connected piece is solved alone, so that identical pieces never hide an eigenvalue.
    """
    laplacian = scipy.sparse.csr_array(laplacian)
    piece_count, labels = connected_components(laplacian, directed=False)
    if piece_count == 1:
        return _solve_connected(laplacian, areas, count)
    order = np.argsort(labels, kind="stable")
    ends = np.cumsum(np.bincount(labels))
    grouped = laplacian[order][:, order]
    wanted = max(count - piece_count + 1, 1)  # the others' zero eigenvalues come first
    found = []
    for piece in map(slice, np.r_[0, ends[:-1]], ends):
        members = order[piece]
        solved = _solve_connected(grouped[piece, piece], areas[members], min(wanted, len(members)))
        found += [
            (value, members, vector) for value, vector in zip(solved[0], solved[1].T, strict=True)
        ]
    found = sorted(found, key=lambda pair: (pair[0], -len(pair[1])))[:count]
    vectors = np.zeros((len(areas), count), np.float32)
    for column, (_, members, vector) in enumerate(found):
        vectors[members, column] = vector
    return np.array([value for value, _, _ in found]), vectors


def _solve_connected(
    laplacian: scipy.sparse.csr_array, areas: np.ndarray, count: int
) -> tuple[np.ndarray, np.ndarray]:
    total = areas.sum()
    shares = areas / total
    block, solved = LANES, None
    while solved is None and len(areas) > 4 * count + 12 * block:
        if block > MAX_BLOCK:
            raise ShapekitError("the spectrum did not converge; remesh the shape more evenly")
        with suppress(np.linalg.LinAlgError):  # the Krylov space ran out
            solved = _solve_sparse(laplacian, shares, count, block)
        block *= 2
    values, vectors = solved or _solve_dense(laplacian, shares, count)
    vectors *= (1 / np.sqrt(areas)).astype(np.float32)[:, None]
    values[0], vectors[:, 0] = 0, total**-0.5
    return values / total, vectors


def _solve_dense(
    laplacian: scipy.sparse.csr_array, areas: np.ndarray, count: int
) -> tuple[np.ndarray, np.ndarray]:
    scale = 1 / np.sqrt(areas)
    symmetric = scale[:, None] * laplacian.toarray() * scale
    values, vectors = scipy.linalg.eigh(symmetric, subset_by_index=(0, count - 1))
    return values, np.ascontiguousarray(vectors, np.float32)


def _solve_sparse(
    laplacian: scipy.sparse.csr_array, areas: np.ndarray, count: int, block: int
) -> tuple[np.ndarray, np.ndarray] | None:
    """Eigenpairs of the symmetrised problem, or None if this block size can't be trusted."""
    shift = SHIFT * 4 * np.pi * count
    system = laplacian + scipy.sparse.diags_array(shift * areas)
    scale = 1 / np.sqrt(shift * areas)
    system.data *= np.repeat(scale, np.diff(system.indptr)) * scale[system.indices]
    solver, work = Cholesky(system), aligned_rows(len(areas))

    def invert(columns: np.ndarray, times: int = SOLVES) -> np.ndarray:
        """In place, on rows in the solver's order."""
        for first in range(0, columns.shape[1], LANES):
            part = columns[:, first : first + LANES]
            work[:, : part.shape[1]] = part
            for _ in range(times):
                solver.solve_in_place(work)
            part[:] = work[:, : part.shape[1]]
        return columns

    start = np.random.default_rng(0).random((len(areas), block), np.float32) - 0.5
    start *= np.sqrt(areas[solver.order], dtype=np.float32)[:, None]
    if not (found := _block_lanczos(invert, invert(start), count)):
        return None
    inverted, vectors = found[0].astype(float) ** (1 / SOLVES), found[1]
    values = shift * (1 / inverted - 1)
    # A block finds no more copies of an eigenvalue than it has columns.
    if np.any(values[: 1 - block] > 0.999 * values[block - 1 :]):
        return None
    # Rounding noise weighs most on the smoothest vectors. One more inversion damps it.
    invert(vectors[:, : 2 * LANES], 1)[:] /= inverted[: 2 * LANES]
    if not np.allclose(
        vectors[:, :LANES].T @ vectors, np.eye(count)[:LANES], atol=3e-5 if block == LANES else 1e-3
    ):
        return None
    return values, vectors.take(solver.places, axis=0)


def _block_lanczos(
    apply: Callable[[np.ndarray], np.ndarray], start: np.ndarray, count: int
) -> tuple[np.ndarray, np.ndarray] | None:
    """The largest eigenpairs of a symmetric operator, or None if their residuals stay high."""
    size, block = start.shape
    capacity = min(5 * count + 16 * block, size - 2 * block) // block * block
    basis = np.empty((capacity + block, size), np.float32)  # pages are only taken once written
    projected = np.zeros((capacity, capacity), np.float32)
    step, spare = start, np.empty_like(start)
    _orthonormalise(step, basis[:block], spare)
    check_at = 1.7 * count + 4 * block  # nearly always enough
    for end in range(block, capacity + 1, block):
        last, following = slice(end - block, end), basis[end : end + block]
        step, spare = apply(spare), step
        # Against the two blocks that the recurrence needs; then against all, which a first
        # attempt risks doing only every other time.
        is_full = end // block % 2 == 0 or end >= check_at or block > LANES
        for first in (max(end - 2 * block, 0), 0)[: 1 + is_full]:
            overlap = basis[first:end] @ step
            step -= np.matmul(basis[first:end].T, overlap, out=spare)
            projected[last, first:end] += overlap.T
        coupling = _orthonormalise(step, following, spare)
        if lengths(coupling).min() < 1e-3:  # normalising so little has magnified its rounding
            step[:] = spare - basis[:end].T @ (basis[:end] @ spare)
            coupling = _orthonormalise(step, following, spare) @ coupling
        if end < check_at:
            continue
        with single_threaded_blas():
            values, mixtures = scipy.linalg.eigh(projected[:end, :end], driver="evd")
        values = values[: -count - 1 : -1]
        mixtures = mixtures[:, : -count - 1 : -1]
        residuals = coupling @ mixtures[last] / values
        if np.linalg.norm(residuals, axis=0).max() < RESIDUAL:
            # Adding the residuals applies the operator once more, for free.
            return values, basis[: end + block].T @ np.vstack(
                [mixtures, residuals], dtype=np.float32
            )
        check_at = 1.05 * end
    return None


def _orthonormalise(columns: np.ndarray, as_rows: np.ndarray, q: np.ndarray) -> np.ndarray:
    """Fill `q` with orthonormal columns, and return the square `r` of `columns = q @ r`."""
    squares, axes = np.linalg.eigh(columns.T @ columns)
    if squares[-1] > 30 * squares[0]:  # too close to dependent for single precision
        precise = columns.astype(float)
        squares, axes = np.linalg.eigh(precise.T @ precise)
    if not squares[0] > 0:
        raise np.linalg.LinAlgError
    whitening = (axes / np.sqrt(squares)).astype(np.float32)
    np.matmul(columns, whitening, out=q)
    np.matmul(whitening.T, columns.T, out=as_rows)  # faster than transposing `q`
    return (axes * np.sqrt(squares)).T
