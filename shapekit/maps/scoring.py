"""How good a map is, with no ground truth."""

from weakref import WeakKeyDictionary

import numpy as np

from .. import geometry
from .pair import ProxyMap

RELIEF_WEIGHTS = np.array([0.65, 0.35])
STRETCH_WEIGHT = 1.0
LANDMARK_WEIGHT = 5.0
EVEN_ODDS, SPREAD = 0.2, 0.12  # the score at which maps are as often wrong as right

_scores: WeakKeyDictionary[ProxyMap, float] = WeakKeyDictionary()


def score(found: ProxyMap) -> float:
    """1 for a perfect isometry, and near or below 0 for a wrong map.

    It is the correlation of curvature across the map, less the stretch of edges, both ways,
    less the distance by which landmarks are missed.
    """
    if found not in _scores:
        both_ways = [m.pair.source.areas @ _vertex_scores(m) for m in (found, found.reverse)]
        _scores[found] = float(np.mean(both_ways) - LANDMARK_WEIGHT * landmark_error(found))
    return _scores[found]


def rigidity(found: ProxyMap) -> float:
    """Up to 1: how well one rotation or reflection takes normals to their matches'."""
    source, target = found.pair.source, found.pair.target
    covariance = (target.shape.normals[found.forward].T * source.areas) @ source.shape.normals
    return float(np.sum(geometry.closest_rotation(covariance, found.mirrored) * covariance))


def confidence(found: ProxyMap) -> np.ndarray:
    """From 0 to 1 for each source vertex: the score of its surroundings and of the whole map."""
    source, local = found.pair.source, _vertex_scores(found)
    return quality((source.blur(local, 1e-3) + source.areas @ local) / 2)


def quality(scores: np.ndarray | float) -> np.ndarray:
    """Scores on a scale from 0 to 1, where under 0.5 is poor."""
    return (1 + np.tanh((np.asarray(scores, float) - EVEN_ODDS) / (2 * SPREAD))) / 2


def _vertex_scores(found: ProxyMap) -> np.ndarray:
    source, target = found.pair.source, found.pair.target
    agreement = 1 - (source.relief - target.relief[found.forward]) ** 2 @ RELIEF_WEIGHTS / 2
    # Blurred, so that snapping to vertices does not count as stretch.
    smooth = source.blur(np.hstack([source.points, target.points[found.forward]]), 1e-4)
    tails, heads = geometry.half_edges(source.shape.faces)
    edges = (smooth.take(tails, axis=0) - smooth.take(heads, axis=0)).reshape(-1, 2, 3)
    before, after = np.sqrt(np.einsum("eki,eki->ke", edges, edges))
    stretch = np.bincount(tails, np.abs(after - before)) / (np.bincount(tails, before) + 1e-9)
    return agreement - STRETCH_WEIGHT * stretch


def landmark_error(found: ProxyMap) -> float:
    """The mean geodesic distance by which the landmarks are missed."""
    landed = found.forward[found.pair.anchors[:, 0]]
    if not len(landed):
        return 0.0
    return float(found.pair.anchor_distances[np.arange(len(landed)), landed].mean())
