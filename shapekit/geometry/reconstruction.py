"""A surface through a point cloud."""

from dataclasses import replace

import numpy as np
from scipy.spatial import KDTree

from .cloud_normals import FLAT, fit_normals, orient_normals, principal_axes
from .connectivity import distinct_rows, pieces
from .gaps import close_gaps
from .measures import lengths, normalised
from .ordering import spatial_order
from .repair import Repair, repair_mesh
from .triangulation import BLOCK, triangulate

GUIDES = 30_000  # the most points at which normals are fitted
GAP = 60  # edges: a longer loop is a boundary, as is a shorter one in a small cloud
SCRAP = 0.01  # of the faces: a smaller piece is an error of the triangulation
LONELY = 1.7  # times its neighbours' spacing: a point with more guides no others
SPARSE = 3  # times the usual spacing: such points must lie flat to be a surface
STRAY = 4  # widths of a neighbourhood: a point farther from the surface is not on it


def reconstruct(points: np.ndarray) -> Repair:
    """A mesh whose vertices are the points, less their noise; with no faces if there is none."""
    firsts, numbers = distinct_rows(points)
    if len(firsts) < 3:
        return repair_mesh(points, np.empty((0, 3), np.int64))
    if len(firsts) > GUIDES:  # its searches are faster in this order
        order, place = spatial_order(points[firsts])
        firsts, numbers = firsts[order], place[numbers]
    centre = points.mean(axis=0)
    guides = _without_outliers(_thinned(points[firsts] - centre))
    normals, beside = fit_normals(guides)
    widths = lengths(guides[beside[:, -1]] - guides)
    normals = orient_normals(guides, normals, beside)
    places, normals, guide = _smoothed(points[firsts] - centre, guides, normals, beside.shape[1])
    width = np.median(widths)
    reach = widths[guide].clip(width, 2 * width)
    near = np.flatnonzero(lengths(places + centre - points[firsts]) < reach)
    # Points on a grid would tie for their triangles.
    shaken = places[near] + np.random.default_rng(0).normal(0, 1e-5 * width, (len(near), 3))
    faces = _mended(places, near[triangulate(shaken, normals[near])])
    repair = repair_mesh(places[numbers] + centre, firsts[faces])
    if not len(repair.faces):
        return repair
    return replace(
        repair,
        kept=lengths(repair.vertices[repair.clean_vertex] - points) <= STRAY * reach[numbers],
        original_face=np.arange(len(repair.faces)),
        flipped=np.zeros(len(repair.faces), bool),
    )


def _mended(places: np.ndarray, faces: np.ndarray) -> np.ndarray:
    """Without scraps, and with its gaps closed."""
    piece = pieces(faces, len(places))[faces[:, 0]]
    faces = faces[np.bincount(piece)[piece] >= SCRAP * len(faces)]
    faces = close_gaps(places, faces, min(GAP, int(len(faces) ** 0.5 / 2)))
    # A face that hung by one corner has been closed by its own reverse.
    numbers = distinct_rows(np.sort(faces, axis=1))[1]
    return faces[np.bincount(numbers)[numbers] == 1]


def _thinned(points: np.ndarray) -> np.ndarray:
    """The means of at most GUIDES clusters."""
    if len(points) <= GUIDES:
        return points
    seeds = np.random.default_rng(0).choice(len(points), GUIDES, replace=False)
    cluster = KDTree(points[seeds]).query(points)[1]
    sums = np.column_stack([np.bincount(cluster, along) for along in points.T])
    return sums / np.bincount(cluster)[:, None]


def _without_outliers(points: np.ndarray) -> np.ndarray:
    """Less lonely points, and sparse ones on no surface. Each round bares more of them."""
    for _ in range(3 if len(points) > 100 else 0):
        gaps, beside = KDTree(points).query(points, 10)
        spacing = gaps.mean(axis=1)
        is_out = spacing > LONELY * np.median(spacing[beside], axis=1)
        sparse = np.flatnonzero(spacing > SPARSE * np.median(spacing))
        across, narrow, _ = principal_axes(points[beside[sparse]])[0].T
        is_out[sparse] |= across > FLAT * narrow
        points = points[~is_out]
    return points


def _smoothed(
    points: np.ndarray, guides: np.ndarray, normals: np.ndarray, count: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The points moved onto the surface that the guides suggest, its normals, the nearest guide."""
    nearest = np.empty(len(points), np.int64)
    tree = KDTree(guides)
    places = np.empty_like(points)
    directions = np.empty_like(points)
    for first in range(0, len(points), BLOCK // 8):
        rows = slice(first, first + BLOCK // 8)
        gaps, beside = tree.query(points[rows], count)
        theirs, nearest[rows] = normals[beside], beside[:, 0]
        alike = np.einsum("nkd,nd->nk", theirs, theirs[:, 0]).clip(0)
        weights = alike * np.exp(-2 * (gaps / gaps[:, -1:]) ** 2)
        own = directions[rows] = normalised(np.einsum("nk,nkd->nd", weights, theirs))
        # A chord is square to the mean of its ends' normals, so a curved surface does not shrink.
        heights = np.einsum(
            "nkd,nkd->nk", points[rows, None] - guides[beside], theirs + own[:, None]
        )
        places[rows] = points[rows] - own * np.average(heights / 2, 1, weights)[:, None]
    return places, directions, nearest
