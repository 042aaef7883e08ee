"""The closest point on a mesh, found by walking, so that it never jumps to a limb nearby."""

import numpy as np
import scipy

from .connectivity import Lists
from .jit import kernel, read_only, subroutine
from .measures import lengths
from .vectors import Vector, dot, minus, vector


def closest_points(
    points: np.ndarray, near: np.ndarray, vertices: np.ndarray, faces: np.ndarray, around: Lists
) -> tuple[np.ndarray, np.ndarray]:
    """The (p,) faces and (p, 3) corner weights of the surface's locally closest points.

    Each search starts at its vertex in `near`. `around` is `faces_around(faces, n)`.
    """
    triangles = np.empty(len(points), np.int64)
    weights = np.empty((len(points), 3))
    points, near = np.array(points, float, order="C"), np.array(near, np.int64)
    vertices, faces = read_only(vertices, faces)
    _walk(np.argsort(near), points, near, vertices, faces, *around, triangles, weights)
    return triangles, weights


def starting_vertices(points: np.ndarray, vertices: np.ndarray, faces: np.ndarray) -> np.ndarray:
    """(p, k) vertices from which some walk reaches each point's globally closest place."""
    starts = []
    # Beside a large triangle, the closest vertex may belong to another part.
    centroids = vertices.take(faces.T, axis=0).mean(axis=0)
    for places, owners in ((vertices, np.arange(len(vertices))), (centroids, faces[:, 0])):
        tree = scipy.spatial.KDTree(places, balanced_tree=False, compact_nodes=False)
        starts.append(owners[tree.query(points, np.arange(min(8, len(places))) + 1)[1]])
    return np.hstack(starts)


def interpolate(values: np.ndarray, corners: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """(n, ...) per-vertex values at the points that have (p, 3) corners and weights."""
    return np.einsum("pc,pc...->p...", weights, values.take(corners, axis=0))


def heaviest_corner(corners: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """The (p,) vertex with the most weight in each point."""
    return corners[np.arange(len(corners)), weights.argmax(axis=1)]


def nearest_corner(vertices: np.ndarray, corners: np.ndarray, points: np.ndarray) -> np.ndarray:
    """The (p,) vertex among each point's corners that is closest to it."""
    return heaviest_corner(corners, -lengths(vertices.take(corners, axis=0) - points[:, None]))


def without_tears(
    images: np.ndarray, corners: np.ndarray, weights: np.ndarray, reach: np.ndarray
) -> np.ndarray:
    """The weights, less those of corners whose image is out of reach of the heaviest one's.

    Where a map tears a triangle apart, a blend of its corners' images is nowhere.
    """
    main = images.take(heaviest_corner(corners, weights), axis=0)
    weights = weights * ~(lengths(images.take(corners, axis=0) - main[:, None]) > reach[:, None])
    return weights / (weights @ np.ones(3))[:, None]


@kernel
def _walk(
    order: np.ndarray,
    points: np.ndarray,
    near: np.ndarray,
    vertices: np.ndarray,
    faces: np.ndarray,
    starts: np.ndarray,
    around: np.ndarray,
    triangles: np.ndarray,
    weights: np.ndarray,
) -> None:
    for i in order:  # searches that start together find their data in the cache
        point, pivot, previous = vector(points, i), near[i], -1
        offset = minus(point, vector(vertices, pivot))
        best = dot(offset, offset)
        while pivot != previous:  # most of the way is covered faster from vertex to vertex
            previous = pivot
            for at in range(starts[previous], starts[previous + 1]):
                a, b, c = faces[around[at], 0], faces[around[at], 1], faces[around[at], 2]
                ahead = b if a == previous else c if b == previous else a
                offset = minus(point, vector(vertices, ahead))
                if dot(offset, offset) < best:
                    best, pivot = dot(offset, offset), ahead
        best, pivots = np.inf, (pivot, -1, -1)
        while max(pivots) >= 0:
            searched, pivots = pivots, (-1, -1, -1)
            for pivot in searched:
                for at in range(starts[max(pivot, 0)], starts[pivot + 1]):
                    a, b, c = faces[around[at], 0], faces[around[at], 1], faces[around[at], 2]
                    corners = vector(vertices, a), vector(vertices, b), vector(vertices, c)
                    gap, v, w = _on_triangle(point, *corners)
                    if gap < best:
                        u = max(1 - v - w, 0.0)
                        best, triangles[i] = gap, around[at]
                        weights[i, 0], weights[i, 1], weights[i, 2] = u, v, w
                        # Only a point on the far edge may have a closer one beyond it.
                        on_far_edge = (u if a == pivot else v if b == pivot else w) < 1e-9
                        pivots = (a, b, c) if on_far_edge else (-1, -1, -1)


@subroutine
def _on_triangle(point: Vector, a: Vector, b: Vector, c: Vector) -> Vector:
    """The squared distance to triangle abc, and the closest point's weights on b and c."""
    to_b, to_c, to_point = minus(b, a), minus(c, a), minus(point, a)
    bb, bc, cc = dot(to_b, to_b), dot(to_b, to_c), dot(to_c, to_c)
    pb, pc, pp = dot(to_point, to_b), dot(to_point, to_c), dot(to_point, to_point)
    determinant = bb * cc - bc * bc
    v, w = (cc * pb - bc * pc) / determinant, (bb * pc - bc * pb) / determinant
    if v >= 0 and w >= 0 and v + w <= 1 and determinant > 1e-12 * bb * cc:
        return pp - v * pb - w * pc, v, w
    along = _clamped(pc - pb + bb - bc, bb - 2 * bc + cc)
    best = (np.inf, 0.0, 0.0)
    for v, w in ((_clamped(pb, bb), 0.0), (0.0, _clamped(pc, cc)), (1 - along, along)):
        gap = pp - 2 * (v * pb + w * pc) + v * v * bb + 2 * v * w * bc + w * w * cc
        if gap < best[0]:
            best = (gap, v, w)
    return best


@subroutine
def _clamped(part: float, whole: float) -> float:
    return 0.0 if part <= 0 else 1.0 if part >= whole else part / whole
