"""The lowest eigenpairs of the Laplace-Beltrami operator, by shift-invert block Lanczos."""

from contextlib import suppress

import numpy as np
import scipy.linalg
import scipy.sparse
from scipy.sparse.csgraph import connected_components

from ..errors import ShapekitError
from ..parallel import single_threaded_blas
from .cholesky import LANES, Cholesky

RESIDUAL = 4e-3  # relative, in the inverted operator; an eigenvalue's error is about its square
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
    order, ends = np.argsort(labels, kind="stable"), np.cumsum(np.bincount(labels))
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
            solved = _block_lanczos(laplacian, shares, count, block)
        block *= 2
    values, vectors = solved or _solve_dense(laplacian, shares, count)
    vectors *= (1 / np.sqrt(areas)).astype(np.float32)[:, None]
    values[0], vectors[:, 0] = 0, total**-0.5
    return values / total, vectors


def _shift(count: int) -> float:
    return 0.04 * 4 * np.pi * count  # a share of the last eigenvalue, by Weyl's law


def _solve_dense(
    laplacian: scipy.sparse.csr_array, areas: np.ndarray, count: int
) -> tuple[np.ndarray, np.ndarray]:
    scale = 1 / np.sqrt(areas)
    symmetric = scale[:, None] * laplacian.toarray() * scale
    values, vectors = scipy.linalg.eigh(symmetric, subset_by_index=(0, count - 1))
    return values, np.ascontiguousarray(vectors, np.float32)


def _block_lanczos(
    laplacian: scipy.sparse.csr_array, areas: np.ndarray, count: int, block: int
) -> tuple[np.ndarray, np.ndarray] | None:
    """Eigenpairs of the symmetrised problem, or None if this block size can't be trusted."""
    size, shift = len(areas), _shift(count)
    unscale = scipy.sparse.diags_array(1 / np.sqrt(areas))
    solver = Cholesky(unscale @ laplacian @ unscale / shift + scipy.sparse.eye_array(size))
    capacity = min(5 * count + 16 * block, size - 2 * block) // block * block
    basis = np.empty((capacity + block, size), np.float32)  # pages are only taken once written
    projected = np.zeros((capacity, capacity), np.float32)
    start = np.random.default_rng(0).random((size, block), np.float32) - 0.5
    basis[:block] = _orthonormalise(solver.solve(start * np.sqrt(areas)[:, None]).T)[0]
    check_at = 2.45 * count + 4 * block
    for end in range(block, capacity + 1, block):
        last, following = slice(end - block, end), slice(end, end + block)
        step = np.ascontiguousarray(solver.solve(basis[last].T).T)
        # Once against the two blocks that the recurrence needs, then against rounding in all.
        for first in (max(end - 2 * block, 0), 0):
            overlap = step @ basis[first:end].T
            step -= overlap @ basis[first:end]
            projected[last, first:end] += overlap
        basis[following], coupling = _orthonormalise(step)
        if end < check_at:
            continue
        with single_threaded_blas():
            inverted, mixtures = scipy.linalg.eigh(projected[:end, :end], driver="evd")
        inverted, mixtures = inverted[: -count - 1 : -1], mixtures[:, : -count - 1 : -1]
        residuals = coupling @ mixtures[last] / inverted
        if np.linalg.norm(residuals, axis=0).max() < RESIDUAL:
            break
        check_at = 1.05 * end
    else:
        return None
    values = shift * (1 / inverted.astype(float) - 1)
    # A block finds no more copies of an eigenvalue than it has columns.
    if np.any(values[: 1 - block] > 0.999 * values[block - 1 :]):
        return None
    # Adding the residuals is a free step of inverse iteration, which damps high frequencies.
    return values, basis[: end + block].T @ np.vstack([mixtures, residuals], dtype=np.float32)


def _orthonormalise(rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Orthonormal rows `q` and a square `r` with `rows = r.T @ q`."""
    rows = rows.astype(float)
    factor = np.linalg.cholesky(rows @ rows.T)
    return np.linalg.inv(factor) @ rows, factor.T
