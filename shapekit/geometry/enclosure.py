"""Which pieces of a mesh lie inside the others, as the inner shells of marching cubes do."""

import numpy as np

from .jit import kernel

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
        a, b, c = vertices[faces[face, 0]], vertices[faces[face, 1]], vertices[faces[face, 2]]
        area = (b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0])
        ray = np.searchsorted(xs, min(a[0], b[0], c[0]))
        while ray < len(xs) and xs[ray] <= max(a[0], b[0], c[0]):
            x, y = xs[ray] - a[0], rays[1, ray] - a[1]
            v = (x * (c[1] - a[1]) - y * (c[0] - a[0])) / area
            w = (y * (b[0] - a[0]) - x * (b[1] - a[1])) / area
            if v >= 0 and w >= 0 and v + w <= 1 and owners[ray] != piece[face]:
                is_above = a[2] + v * (b[2] - a[2]) + w * (c[2] - a[2]) > rays[2, ray]
                exits[ray, int(is_above)] += 1 if is_above == (area > 0) else -1
            ray += 1
    return exits
