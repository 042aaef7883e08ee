"""Which faces and vertices touch which."""

from typing import NamedTuple

import numpy as np
import scipy.sparse
from scipy.sparse.csgraph import connected_components


class Lists(NamedTuple):
    """A list for each vertex or edge: the i-th is `items[starts[i] : starts[i + 1]]`."""

    starts: np.ndarray
    items: np.ndarray


def graph(tails: np.ndarray, heads: np.ndarray, shape: tuple[int, int]) -> scipy.sparse.csr_array:
    return scipy.sparse.csr_array((np.ones(len(tails), bool), (tails, heads)), shape=shape)


def _lists(matrix: scipy.sparse.csr_array) -> Lists:
    return Lists(matrix.indptr.astype(np.int64), matrix.indices.astype(np.int64))


def half_edges(faces: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """(3m,) tails and heads. Half-edge i belongs to face i // 3."""
    return faces.ravel(), faces[:, [1, 2, 0]].ravel()


def incidence(faces: np.ndarray, count: int) -> scipy.sparse.csc_array:
    """The (count, m) matrix that is true where a vertex is a corner of a face."""
    columns = np.ones(faces.size, bool), faces.ravel(), np.arange(0, faces.size + 1, 3)
    return scipy.sparse.csc_array(columns, shape=(count, len(faces)))


def faces_around(faces: np.ndarray, count: int) -> Lists:
    """The faces at each of `count` vertices."""
    return _lists(incidence(faces, count).tocsr())


def neighbours(faces: np.ndarray, count: int) -> Lists:
    """The vertices that share an edge with each of `count` vertices."""
    edges = graph(*half_edges(faces), (count, count))
    return _lists(edges + edges.T)


def edge_graph(vertices: np.ndarray, faces: np.ndarray) -> scipy.sparse.csr_array:
    """The (n, n) symmetric matrix of edge lengths."""
    starts, heads = neighbours(faces, len(vertices))
    lengths = np.linalg.norm(np.repeat(vertices, np.diff(starts), axis=0) - vertices[heads], axis=1)
    indices = heads.astype(np.int32), starts.astype(np.int32)
    return scipy.sparse.csr_array((lengths, *indices), shape=(len(vertices),) * 2)


def pieces(faces: np.ndarray, count: int) -> np.ndarray:
    """(count,) labels of the connected pieces, from 0. An unused vertex is its own piece."""
    edges = graph(faces[:, :2].ravel(), faces[:, 1:].ravel(), (count, count))
    return connected_components(edges, directed=False)[1]


def group_half_edges(faces: np.ndarray) -> Lists:
    """The half-edges on each edge."""
    tails, heads = half_edges(faces)
    keys = np.minimum(tails, heads) << 32 | np.maximum(tails, heads)
    order = np.argsort(keys)
    return Lists(np.flatnonzero(np.diff(keys[order], prepend=-1, append=-1)), order)


def pair_half_edges(faces: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The (b,) half-edges on a boundary, and the (e, 2) pairs on edges with exactly two faces."""
    starts, order = group_half_edges(faces)
    sizes, starts = np.diff(starts), starts[:-1]
    return order[starts[sizes == 1]], order[starts[sizes == 2][:, None] + [0, 1]]


def rim_edges(faces: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The (b,) tails and heads of the half-edges that have no other face."""
    lone = pair_half_edges(faces)[0]
    tails, heads = half_edges(faces)
    return tails[lone], heads[lone]


def boundary_vertices(faces: np.ndarray) -> np.ndarray:
    """The sorted vertices of those edges."""
    return np.unique(rim_edges(faces))


def distinct_rows(rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Where each distinct row first occurs, in order, and each row's number among those."""
    if not len(rows):
        return np.empty(0, np.int64), np.empty(0, np.int64)

    def changes(order: np.ndarray) -> np.ndarray:
        ordered = rows.take(order, axis=0)
        return np.r_[True, (ordered[1:] != ordered[:-1]) @ np.ones(rows.shape[1], bool)]

    # One key sorts several times faster than many, and nearly always tells the rows apart.
    with np.errstate(all="ignore"):
        keys = sum(column * np.sqrt(np.pi + at) for at, column in enumerate(rows.T))
    order = np.argsort(keys)
    is_first, keys = changes(order), np.take(keys, order)
    if np.any(is_first[1:] & ~(keys[1:] > keys[:-1])):
        order = np.lexsort(rows.T)
        is_first = changes(order)
    firsts = np.minimum.reduceat(order, np.flatnonzero(is_first))
    by_position = np.argsort(firsts)
    numbers = np.empty(len(rows), np.int64)
    numbers[order] = np.argsort(by_position)[np.cumsum(is_first) - 1]
    return firsts[by_position], numbers


def distinct_faces(faces: np.ndarray) -> np.ndarray:
    """The indices of the faces that have three different corners and repeat no earlier face."""
    a, b, c = faces.T
    low, high = np.minimum(np.minimum(a, b), c), np.maximum(np.maximum(a, b), c)
    middle = a + b + c - low - high
    proper = np.flatnonzero((low < middle) & (middle < high))
    hashes = np.sort((low << 42 ^ middle << 21 ^ high)[proper])
    if np.all(hashes[1:] != hashes[:-1]):  # the usual case, and ten times quicker to establish
        return proper
    return proper[distinct_rows(np.column_stack([low, middle, high])[proper])[0]]
