"""Which vertices are one point of the surface. Each rule gives every vertex's first twin."""

import numpy as np
import scipy
from scipy.sparse.csgraph import connected_components

from . import connectivity
from .measures import lengths

SEAM = 1e-7  # of the shape's extent: the rounding of single precision
CRACK = 0.2  # of the shortest boundary edge at either vertex
NEEDLE = 0.05  # of the median boundary edge: a shorter one counts as this long
WIDEST_CRACK = 3e-3  # of the shape's extent


def seams(vertices: np.ndarray, faces: np.ndarray, boundary: np.ndarray) -> np.ndarray:
    """Boundary vertices at one position. Closed sheets that touch stay apart."""
    rim = np.unique(_ends(faces, boundary))
    if not len(rim):
        return np.arange(len(vertices))
    firsts, numbers = connectivity.distinct_rows(vertices[rim])
    places = vertices[rim[firsts]]
    close = scipy.spatial.KDTree(places).query_pairs(SEAM * _extent(places), output_type="ndarray")
    return _joined(len(vertices), *np.hstack([rim[firsts[close.T]], [rim, rim[firsts[numbers]]]]))


def cracks(vertices: np.ndarray, faces: np.ndarray, boundary: np.ndarray) -> np.ndarray:
    """Boundary vertices that are far closer to each other than to their neighbours."""
    ends = _ends(faces, boundary)
    if not ends.size:
        return np.arange(len(vertices))
    rim = np.unique(ends)
    widest = WIDEST_CRACK * _extent(vertices[rim])
    reach = np.full(len(vertices), widest)
    edges = lengths(np.subtract(*vertices[ends]))
    edges = np.maximum(edges, NEEDLE * np.median(edges))
    np.minimum.at(reach, ends.ravel(), np.tile(CRACK * edges, 2))
    gaps, beside = scipy.spatial.KDTree(vertices[rim]).query(
        vertices[rim], 10, distance_upper_bound=widest
    )
    here = np.broadcast_to(rim[:, None], gaps.shape)
    there = rim.take(beside, mode="clip")
    close = gaps < np.minimum(reach[here], reach[there])
    return _joined(len(vertices), here[close], there[close])


def doubles(vertices: np.ndarray, faces: np.ndarray, boundary: np.ndarray) -> np.ndarray:
    """Vertices of pieces that are there twice over, as in a mesh exported with two sides."""
    welded = np.arange(len(vertices))
    shadows = np.sort(vertices @ [1, np.e, np.pi])
    if np.count_nonzero(shadows[1:] == shadows[:-1]) < 3:  # the usual case, and quick to establish
        return welded
    firsts, numbers = connectivity.distinct_rows(vertices)
    kind = connectivity.distinct_rows(np.sort(numbers[faces], axis=1))[1]
    piece = connectivity.pieces(faces, len(vertices))
    has_own_face = np.bincount(piece[faces[:, 0]], np.bincount(kind)[kind] == 1, len(vertices)) > 0
    is_double = ~has_own_face[piece] & (np.bincount(faces.ravel(), minlength=len(vertices)) > 0)
    return np.where(is_double, firsts[numbers], welded)


def _ends(faces: np.ndarray, half_edges: np.ndarray) -> np.ndarray:
    return faces[half_edges // 3, [half_edges % 3, (half_edges + 1) % 3]]


def _extent(points: np.ndarray) -> float:
    return float(np.linalg.norm(np.ptp(points, axis=0)))


def _joined(count: int, here: np.ndarray, there: np.ndarray) -> np.ndarray:
    groups = connected_components(connectivity.graph(here, there, (count, count)), directed=False)
    return np.unique(groups[1], return_index=True)[1][groups[1]]
