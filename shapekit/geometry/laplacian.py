"""The Laplace-Beltrami operator of Sharp and Crane (2020), which any triangle mesh has.

It is the cotangent operator on the intrinsic Delaunay triangulation of a closed double cover.
Around a non-manifold edge the sheets are joined in an arbitrary order, and not by angle.
"""

import numpy as np
import scipy.sparse

from .connectivity import group_half_edges, half_edges
from .jit import kernel, subroutine
from .measures import lengths

MOLLIFY = 1e-5  # of the mean edge: the least by which two sides of a triangle exceed the third
FLIP = -1e-6  # an edge with a lower weight is not Delaunay


def laplace_beltrami(
    vertices: np.ndarray, faces: np.ndarray
) -> tuple[scipy.sparse.csr_array, np.ndarray]:
    """The (n, n) positive semi-definite stiffness matrix and the (n,) vertex areas."""
    count = len(vertices)
    tails, heads = half_edges(faces)
    sides = lengths(vertices.take(tails, axis=0) - vertices.take(heads, axis=0)).reshape(-1, 3)
    slack = (sides @ np.ones(3))[:, None] - 2 * sides
    sides += max(MOLLIFY * sides.mean() - slack.min(), 0)
    covering, sides, twins = _closed_cover(faces, sides)
    weights, areas = _flip_and_weigh(covering.ravel(), sides.ravel(), twins)
    share = len(faces) / len(covering)
    edges = scipy.sparse.csr_array((share * weights, half_edges(covering)), (count, count))
    edges += edges.T
    stiffness = scipy.sparse.diags_array(edges.sum(axis=1), format="csr") - edges
    return stiffness, np.bincount(covering.ravel(), np.repeat(share / 3 * areas, 3), count)


def _closed_cover(faces: np.ndarray, sides: np.ndarray) -> tuple[np.ndarray, ...]:
    """Its faces, their sides' lengths, and each half-edge's twin. A closed mesh is its own."""
    tails, heads = half_edges(faces)
    starts, order = group_half_edges(faces)
    following = np.roll(order, -1)  # the next face around the same edge
    following[starts[1:] - 1] = order[starts[:-1]]
    if np.all(np.diff(starts) == 2) and np.array_equal(tails[order], heads[following]):
        twins = np.empty_like(order)
        twins[order] = following
        return np.array(faces, np.int32), sides, twins
    # Each face gets a back, and each edge joins a side of one face to a side of the next.
    front = np.arange(faces.size)
    back = faces.size + front - front % 3 + 2 - front % 3
    rising, falling = np.where(tails < heads, [front, back], [back, front])
    twins = np.empty(2 * faces.size, np.int64)
    twins[rising[order]], twins[falling[following]] = falling[following], rising[order]
    both = np.vstack([faces, faces[:, [0, 2, 1]]]).astype(np.int32, order="C")
    return both, np.vstack([sides, sides[:, ::-1]]), twins


@kernel
def _flip_and_weigh(
    tails: np.ndarray, sides: np.ndarray, twins: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Flip edges in place until all are Delaunay. Returns half-edges' weights and faces' areas."""
    weights, areas = np.empty(len(sides)), np.empty(len(sides) // 3)
    for face in range(len(areas)):
        _weigh(sides, face, weights, areas)
    doubtful, allowed = [0], 100 * len(sides)  # rounding could flip a needle for ever
    for first in range(len(sides)):
        doubtful.append(first)
        while doubtful and allowed:
            here = doubtful.pop()
            there = twins[here]
            if not weights[here] + weights[there] < FLIP or here // 3 == there // 3:
                continue
            # Triangles a b c and b a d become d c a and c d b.
            bc, ad = _next(here), _next(there)
            ca, db = _next(bc), _next(ad)
            base, allowed = sides[here], allowed - 1
            along = (sides[ca] ** 2 - sides[bc] ** 2 - sides[ad] ** 2 + sides[db] ** 2) / (2 * base)
            across = 2 * (areas[here // 3] + areas[there // 3]) / base
            sides[here] = sides[there] = np.sqrt(along**2 + across**2)
            tails[here], tails[there] = tails[db], tails[ca]
            for i, j in ((bc, ca), (ca, ad), (ad, db)):  # each outer side moves on by one place
                _swap(tails, sides, twins, i, j)
            _weigh(sides, here // 3, weights, areas)
            _weigh(sides, there // 3, weights, areas)
            for outer in (bc, ca, ad, db):
                doubtful.append(outer)
    return weights, areas


@subroutine
def _next(half_edge: int) -> int:
    return half_edge + 1 if half_edge % 3 < 2 else half_edge - 2


@subroutine
def _swap(tails: np.ndarray, sides: np.ndarray, twins: np.ndarray, i: int, j: int) -> None:
    tails[i], tails[j], sides[i], sides[j] = tails[j], tails[i], sides[j], sides[i]
    if twins[i] != j:
        twins[i], twins[j] = twins[j], twins[i]
        twins[twins[i]], twins[twins[j]] = i, j


@subroutine
def _weigh(sides: np.ndarray, face: int, weights: np.ndarray, areas: np.ndarray) -> None:
    """A half-edge weighs half the cotangent of the angle opposite it."""
    a, b, c = sides[3 * face], sides[3 * face + 1], sides[3 * face + 2]
    areas[face] = np.sqrt((a + b + c) * (b + c - a) * (c + a - b) * (a + b - c)) / 4
    for i in range(3 * face, 3 * face + 3):
        weights[i] = (a * a + b * b + c * c - 2 * sides[i] ** 2) / (8 * areas[face])
