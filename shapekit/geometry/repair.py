"""A clean copy of a mesh as a file holds it, and the way back."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse.csgraph import connected_components
from scipy.spatial import KDTree

from . import connectivity
from .measures import area_vectors, lengths

WELD_DISTANCE = 1e-7  # of the shape's extent: the rounding of single precision
SPECK_AREA = 1e-3  # of the largest piece's
SPECK_FACES = 1e-2  # of all faces


@dataclass(frozen=True)
class Repair:
    """The clean mesh, and how its vertices and faces relate to the original's."""

    vertices: np.ndarray
    faces: np.ndarray
    clean_vertex: np.ndarray  # for each original vertex: its clean one, or the nearest if dropped
    kept: np.ndarray  # for each original vertex: False if it is unused or on a speck
    original_vertex: np.ndarray  # for each clean vertex: the first original one welded into it
    original_face: np.ndarray  # for each clean face
    flipped: np.ndarray  # for each clean face: whether its corners were reversed


def repair_mesh(vertices: np.ndarray, faces: np.ndarray) -> Repair:
    """Weld seams, drop empty and repeated faces, unused vertices and specks, and face outward."""
    original_face = connectivity.distinct_faces(faces)
    clean = faces.take(original_face, axis=0)
    boundary, pairs = connectivity.pair_half_edges(clean)
    welded = _weld(vertices, clean, boundary)
    if np.any(welded != np.arange(len(vertices))):
        original_face = connectivity.distinct_faces(welded[faces])
        clean = welded[faces[original_face]]
        pairs = connectivity.pair_half_edges(clean)[1]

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
    used = np.zeros(len(vertices), bool)
    clean = clean.compress(solid, axis=0)
    used[clean] = True
    numbers, kept = np.cumsum(used) - 1, used[welded]
    clean_vertex = numbers[welded]
    if used.any() and not kept.all():
        clean_vertex[~kept] = KDTree(vertices[used]).query(vertices[~kept])[1]
    return Repair(
        vertices=vertices[used],
        faces=numbers[clean],
        clean_vertex=clean_vertex,
        kept=kept,
        original_vertex=np.flatnonzero(used),
        original_face=original_face[solid],
        flipped=flipped[solid],
    )


def _weld(vertices: np.ndarray, faces: np.ndarray, boundary: np.ndarray) -> np.ndarray:
    """Each vertex's first twin. Only boundary vertices have twins: closed sheets stay apart."""
    welded = np.arange(len(vertices))
    rim = np.unique(np.concatenate([ends[boundary] for ends in connectivity.half_edges(faces)]))
    if len(rim):
        firsts, numbers = connectivity.distinct_rows(vertices[rim])
        places = vertices[rim[firsts]]
        reach = WELD_DISTANCE * np.linalg.norm(np.ptp(places, axis=0))
        close = KDTree(places).query_pairs(reach, output_type="ndarray")
        links = connectivity.graph(close[:, 0], close[:, 1], (len(places),) * 2)
        groups = connected_components(links, directed=False)[1]
        leaders = np.unique(groups, return_index=True)[1]
        welded[rim] = rim[firsts[leaders[groups[numbers]]]]
    return welded


def _against_neighbours(faces: np.ndarray, pairs: np.ndarray) -> np.ndarray:
    """The fewest faces to reverse so that neighbours agree."""
    count = len(faces)
    clash = np.equal(*faces.ravel()[pairs.T])
    if not clash.any():
        return np.zeros(count, bool)
    # Nodes f and f + count are face f as it is and reversed; edges join the sides that agree.
    left, right = pairs.T // 3
    tails, heads = np.r_[left, left + count], np.r_[right + count * clash, right + count * ~clash]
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
