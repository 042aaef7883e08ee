"""Triangles through oriented points, from each one's Voronoi cell in its tangent plane.

The idea is Boltcheva and Levy's (2017). Here points that face apart never join, so that limbs
which touch stay separate.
"""

import numpy as np
from scipy.spatial import KDTree

from .connectivity import distinct_rows, faces_around
from .jit import kernel, subroutine
from .measures import lengths, tangent_frames
from .vectors import dot, minus, vector

NEIGHBOURS = 28
FACING_APART = -0.3  # a cosine
BLOCK = 2**16  # points at a time


def triangulate(points: np.ndarray, normals: np.ndarray) -> np.ndarray:
    """(m, 3) faces that do not overlap, wound about the normals. Small gaps remain."""
    tree = KDTree(points)
    xs, ys = tangent_frames(normals)
    proposed = []
    for first in range(0, len(points), BLOCK):
        beside = tree.query(points[first : first + BLOCK], min(NEIGHBOURS, len(points)))[1]
        proposed.append(_stars(points, normals, xs, ys, first, beside))
    faces = np.vstack(proposed)
    faces = np.take_along_axis(faces, (faces.argmin(axis=1)[:, None] + [0, 1, 2]) % 3, axis=1)
    firsts, numbers = distinct_rows(faces)
    faces, votes = faces[firsts], np.bincount(numbers)
    # The faces on which all three corners agree cannot overlap. The others must fit in.
    chosen, doubtful = votes == 3, np.flatnonzero(votes < 3)
    corners = points[faces[doubtful]]
    sizes = lengths(corners - corners[:, [1, 2, 0]]).sum(axis=1)
    order = doubtful[np.lexsort([sizes, -votes[doubtful]])]
    _fit_in(order, chosen, points, xs, ys, faces, *faces_around(faces, len(points)))
    return faces[chosen]


@kernel
def _stars(
    points: np.ndarray,
    normals: np.ndarray,
    xs: np.ndarray,
    ys: np.ndarray,
    first: int,
    beside: np.ndarray,
) -> np.ndarray:
    """A face for each corner of each point's cell, of those within its neighbours' reach."""
    each = beside.shape[1]
    faces, count = np.empty((beside.size, 3), np.int64), 0
    x, y, level = np.empty(each), np.empty(each), np.empty(each)
    for row in range(len(beside)):
        i = first + row
        for j in range(each):  # the cell is where (x, y) . place <= level, for each neighbour
            offset = minus(vector(points, beside[row, j]), vector(points, i))
            joins = dot(vector(normals, i), vector(normals, beside[row, j])) > FACING_APART
            x[j], y[j] = dot(offset, vector(xs, i)) * joins, dot(offset, vector(ys, i)) * joins
            level[j] = dot(offset, offset) / 2
        for j in range(each):
            square = x[j] ** 2 + y[j] ** 2
            low, high, ahead = -np.inf, np.inf, j
            for k in range(each if square > 0 else 0):
                turn = x[j] * y[k] - y[j] * x[k]
                slack = level[k] - level[j] * (x[j] * x[k] + y[j] * y[k]) / square
                if k != j and turn > 0 and slack < high * turn:
                    high, ahead = slack / turn, k
                elif k != j and turn < 0:
                    low = max(low, slack / turn)
            if low < high and level[j] ** 2 / square + high**2 * square < 2 * level[each - 1]:
                faces[count, 0], faces[count, 1] = i, beside[row, j]
                faces[count, 2], count = beside[row, ahead], count + 1
    return faces[:count]


@kernel
def _fit_in(
    order: np.ndarray,
    chosen: np.ndarray,
    points: np.ndarray,
    xs: np.ndarray,
    ys: np.ndarray,
    faces: np.ndarray,
    starts: np.ndarray,
    around: np.ndarray,
) -> None:
    """Choose each face, in `order`, whose angles are still free at all three corners."""
    for face in order:
        is_free = True
        for corner in range(3):
            i = faces[face, corner]
            start, width = _angle(points, xs, ys, faces, face, i)
            is_free &= width < np.pi
            for at in range(starts[i], starts[i + 1]):
                if is_free and chosen[around[at]]:
                    other, its_width = _angle(points, xs, ys, faces, around[at], i)
                    lead = (other - start) % (2 * np.pi)
                    is_free = width - 1e-9 < lead < 2 * np.pi - its_width + 1e-9
        chosen[face] = is_free


@subroutine
def _angle(
    points: np.ndarray, xs: np.ndarray, ys: np.ndarray, faces: np.ndarray, face: int, i: int
) -> tuple[float, float]:
    """Where a face starts in the tangent plane of its corner i, and how far it turns."""
    a, b, c = faces[face, 0], faces[face, 1], faces[face, 2]
    b, c = (b, c) if a == i else (c, a) if b == i else (a, b)
    u, v = minus(vector(points, b), vector(points, i)), minus(vector(points, c), vector(points, i))
    start = np.arctan2(dot(u, vector(ys, i)), dot(u, vector(xs, i)))
    end = np.arctan2(dot(v, vector(ys, i)), dot(v, vector(xs, i)))
    return start, (end - start) % (2 * np.pi)
