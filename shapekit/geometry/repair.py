"""A clean copy of a mesh as a file holds it, and the way back."""

from dataclasses import dataclass

import numpy as np
import scipy
from scipy.sparse.csgraph import connected_components

from . import connectivity, welding
from .measures import area_vectors, lengths

SPECK_AREA = 1e-3  # of the largest piece's
SPECK_FACES = 1e-2  # of all faces


@dataclass(frozen=True)
class Repair:
    """The clean mesh, and how its vertices and faces relate to the original's."""

    vertices: np.ndarray
    faces: np.ndarray
    clean_vertex: np.ndarray  # for each original vertex: its clean one, or the nearest if dropped
    kept: np.ndarray  # for each original vertex: False if it is unused, or its piece was dropped
    original_vertex: np.ndarray  # for each clean vertex: the first original one welded into it
    original_face: np.ndarray  # for each clean face
    flipped: np.ndarray  # for each clean face: whether its corners were reversed


def repair_mesh(vertices: np.ndarray, faces: np.ndarray) -> Repair:
    """Weld, face outward, and drop empty and repeated faces, unused vertices, specks and shells."""
    original_face = connectivity.distinct_faces(faces)
    clean = faces.take(original_face, axis=0)
    boundary, pairs = connectivity.pair_half_edges(clean)
    welded = np.arange(len(vertices))
    for rule in (welding.seams, welding.cracks, welding.doubles):
        twins = rule(vertices, clean, boundary)
        if np.any(twins != np.arange(len(vertices))):
            welded = twins[welded]
            original_face = connectivity.distinct_faces(welded[faces])
            clean = welded[faces[original_face]]
            boundary, pairs = connectivity.pair_half_edges(clean)

    piece = connectivity.pieces(clean, len(vertices))[clean[:, 0]]
    flipped = _against_neighbours(clean, pairs)
    vectors = area_vectors(vertices, clean)
    vectors[flipped] *= -1
    areas, sizes = np.bincount(piece, lengths(vectors)), np.bincount(piece)
    flipped ^= _inside_out(vertices.take(clean.T, axis=0).mean(axis=0), vectors, piece, areas)[
        piece
    ]
    clean[flipped] = clean[flipped, ::-1]

    speck = (areas < SPECK_AREA * areas.max(initial=0)) & (sizes < SPECK_FACES * len(clean))
    solid = ~(speck | (areas == 0))[piece]
    if np.count_nonzero(~speck & (areas > 0)) > 1:
        from .enclosure import enclosed_pieces  # most meshes need not wait for numba

        hidden = enclosed_pieces(vertices, clean[solid], piece[solid])[piece[solid]]
        solid[solid] = ~hidden | hidden.all()
    used = np.zeros(len(vertices), bool)
    clean = clean.compress(solid, axis=0)
    used[clean] = True
    numbers, kept = np.cumsum(used) - 1, used[welded]
    clean_vertex = numbers[welded]
    if used.any() and not kept.all():
        clean_vertex[~kept] = scipy.spatial.KDTree(vertices[used]).query(vertices[~kept])[1]
    return Repair(
        vertices=vertices[used],
        faces=numbers[clean],
        clean_vertex=clean_vertex,
        kept=kept,
        original_vertex=np.flatnonzero(used),
        original_face=original_face[solid],
        flipped=flipped[solid],
    )


def _against_neighbours(faces: np.ndarray, pairs: np.ndarray) -> np.ndarray:
    """The fewest faces to reverse so that neighbours agree."""
    count = len(faces)
    clash = np.equal(*faces.ravel()[pairs.T])
    if not clash.any():
        return np.zeros(count, bool)
    # Nodes f and f + count are face f as it is and reversed; edges join the sides that agree.
    left, right = pairs.T // 3
    tails = np.r_[left, left + count]
    heads = np.r_[right + count * clash, right + count * ~clash]
    links = connectivity.graph(tails, heads, (2 * count, 2 * count))
    side_count, sides = connected_components(links, directed=False)
    front, back = sides[:count], sides[count:]
    votes = np.bincount(front, minlength=side_count) + np.arange(side_count) / side_count
    return votes[back] > votes[front]


def _inside_out(
    centroids: np.ndarray, vectors: np.ndarray, piece: np.ndarray, areas: np.ndarray
) -> np.ndarray:
    """Which pieces have negative volume about their centres: an open one faces its convex side."""
    weighted = centroids.T * lengths(vectors)
    moments = np.column_stack([np.bincount(piece, along) for along in weighted])
    centres = (moments / np.where(areas > 0, areas, 1)[:, None]).take(piece, axis=0)
    volumes = np.bincount(piece, np.einsum("ij,ij->i", centroids - centres, vectors))
    return volumes < -1e-6 * areas**1.5  # a flat piece keeps the file's side
