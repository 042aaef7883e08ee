"""The measures of the literature, for one pair. None needs all-pairs distances."""

import numpy as np
from scipy.sparse.csgraph import dijkstra

from shapekit import Shape, geometry

UNMATCHED_COST = 25.0
PROBES, PROBES_IF_LARGE, LARGE = 500, 200, 20_000  # points scored on a pair; LARGE in vertices
APART = 0.05  # of the root of the area: points at least this far apart make a negative pair
_BLOCK = 2**22  # distances held at once


def probe_rows(known: int, target: Shape, count: int | None) -> np.ndarray:
    """Which of the `known` correspondences to score: this many, evenly spread through them."""
    count = count or (PROBES if len(target.vertices) < LARGE else PROBES_IF_LARGE)
    return np.linspace(0, known - 1, min(count, known)).astype(int)


def path_errors(target: Shape, found: np.ndarray, true: np.ndarray) -> np.ndarray:
    """Shortest paths along edges, in hundredths of the root of the area."""
    clean, welded = target.clean, target.repair.clean_vertex
    edges = geometry.edge_graph(clean.vertices * 100 / target.area**0.5, clean.faces)
    errors = np.full(len(true), np.inf)
    step = max(_BLOCK // len(clean.vertices), 1)
    for limit in (5, 20, np.inf):  # most searches can stop early
        left = np.flatnonzero(np.isinf(errors) & (found >= 0))
        for rows in (left[at : at + step] for at in range(0, len(left), step)):
            paths = dijkstra(edges, indices=welded[true[rows]], limit=limit)
            errors[rows] = paths[np.arange(len(rows)), welded[found[rows]]]
    return np.where(np.isinf(errors), UNMATCHED_COST, errors)


def coverage(target: Shape, indices: np.ndarray) -> float:
    """The share of the target's area that belongs to vertices which the map reaches."""
    clean = target.clean
    areas = geometry.face_areas(clean.vertices, clean.faces)
    areas = geometry.sum_at_vertices(areas, clean.faces, len(clean.vertices))
    reached = np.unique(target.repair.clean_vertex[indices[indices >= 0]])
    return float(areas[reached].sum() / areas.sum())


def dirichlet_energy(source: Shape, target: Shape, indices: np.ndarray) -> float:
    """Of the map between copies of unit area: 1 for an isometry, and more the rougher it is."""
    clean = source.clean
    images = indices[source.repair.original_vertex][clean.faces]
    hats, areas = geometry.hat_gradients(clean.vertices, clean.faces)
    areas = np.maximum(areas, 0.01 * areas.mean())  # or one sliver would outweigh the rest
    squares = np.sum((hats.swapaxes(1, 2) @ target.vertices[images]) ** 2, axis=(1, 2))
    return float((squares / areas)[images.min(axis=1) >= 0].sum() / target.area / 2)


def descriptor_statistics(
    on_source: np.ndarray, on_target: np.ndarray, target: Shape, true: np.ndarray
) -> dict[str, np.ndarray]:
    """For the CMC curve, the share of the target that each probe prefers to its true match.

    For the ROC curve, its descriptor's distance to that match, and to a random point elsewhere.
    """
    from scipy.spatial.distance import cdist

    random, step = np.random.default_rng(0), max(_BLOCK // len(on_target), 1)
    blocks = (slice(at, at + step) for at in range(0, len(true), step))
    ranks = []
    for rows in blocks:
        gaps = cdist(on_source[rows], on_target)
        own = gaps[np.arange(len(gaps)), true[rows], None]
        # Ties count half, so that a constant descriptor does no better than chance.
        ranks.append(((gaps < own).sum(axis=1) + (gaps <= own).sum(axis=1) - 1) / 2)
    others = random.integers(len(on_target), size=len(true))
    far = (
        geometry.lengths(target.vertices[others] - target.vertices[true]) > APART * target.area**0.5
    )
    return {
        "ranks": np.concatenate(ranks) / len(on_target),
        "positives": geometry.lengths(on_source - on_target[true]),
        "negatives": geometry.lengths(on_source - on_target[others])[far],
    }
