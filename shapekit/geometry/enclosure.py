"""Which pieces of a mesh lie inside the others, as the inner shells of marching cubes do."""

import numpy as np

from .jit import kernel
from .vectors import area_from_above, vector, weights_from_above

PROBES = 64  # faces of each piece, from which rays start
HIDDEN = 0.9  # the share of them that must be inside


def enclosed_pieces(vertices: np.ndarray, faces: np.ndarray, piece: np.ndarray) -> np.ndarray:
    """A mask over the labels in `piece`, which has one for each outward-facing face."""
    sizes = np.bincount(piece)
    firsts, labels = np.cumsum(sizes) - sizes, np.flatnonzero(sizes)
    spread = firsts[labels, None] + sizes[labels, None] * np.arange(PROBES) // PROBES
    probes = np.argsort(piece, kind="stable")[np.unique(spread)]
    # Uneven weights keep the rays off the edges of a regular mesh.
    points = np.array([0.271, 0.335, 0.394]) @ vertices[faces[probes]]
    is_inside = np.ones(len(probes), bool)
    for axes in ([0, 1, 2], [1, 2, 0], [2, 0, 1]):
        order = np.argsort(points[:, axes[0]])
        rays = points[order].T[axes], piece[probes[order]]
        is_inside[order] &= _exits(vertices.take(axes, axis=1), faces, piece, *rays).min(axis=1) > 0
    owners = piece[probes]
    return np.bincount(owners, is_inside) > HIDDEN * np.bincount(owners)


@kernel
def _exits(
    vertices: np.ndarray, faces: np.ndarray, piece: np.ndarray, rays: np.ndarray, owners: np.ndarray
) -> np.ndarray:
    """(p, 2) how many more times the rays down and up from (3, p) points leave than enter."""
    exits, xs = np.zeros((len(owners), 2), np.int64), rays[0].copy()
    for face in range(len(faces)):
        i, j, k = faces[face, 0], faces[face, 1], faces[face, 2]
        a, b, c = vector(vertices, i), vector(vertices, j), vector(vertices, k)
        faces_up = area_from_above(a, b, c) > 0
        ray = np.searchsorted(xs, min(a[0], b[0], c[0]))
        while ray < len(xs) and xs[ray] <= max(a[0], b[0], c[0]):
            u, v, w = weights_from_above(a, b, c, xs[ray], rays[1, ray])
            if u >= 0 and v >= 0 and w >= 0 and owners[ray] != piece[face]:
                is_above = u * a[2] + v * b[2] + w * c[2] > rays[2, ray]
                exits[ray, int(is_above)] += 1 if is_above == faces_up else -1
            ray += 1
    return exits
