"""How good a map is, with no ground truth."""

from weakref import WeakKeyDictionary

import numpy as np

from .. import geometry
from .pair import ProxyMap
from .proxy import Proxy

RELIEF_WEIGHTS = np.array([0.65, 0.35])
STRETCH_WEIGHT = 1.0
LANDMARK_WEIGHT = 5.0
NEARBY = 0.04  # on a shape of unit area
SPARSELY = 4  # one vertex in this many is enough to measure agreement
EVEN_ODDS, SPREAD = 0.2, 0.12  # the score at which maps are as often wrong as right

_scores: WeakKeyDictionary[ProxyMap, float] = WeakKeyDictionary()
_agreements: WeakKeyDictionary[ProxyMap, float] = WeakKeyDictionary()


def score(found: ProxyMap) -> float:
    """1 for a perfect isometry, and near or below 0 for a wrong map.

    It is the correlation of curvature across the map, less the stretch of edges, both ways,
    less the distance by which landmarks are missed.
    """
    if found not in _scores:
        both_ways = [_mean(m, _vertex_scores(m)) for m in (found, found.reverse)]
        _scores[found] = float(np.mean(both_ways) - LANDMARK_WEIGHT * landmark_error(found))
    return _scores[found]


def rigidity(found: ProxyMap) -> float:
    """Up to 1: how well one rotation or reflection takes normals to their matches'."""
    source, target = found.pair.source, found.pair.target
    covariance = (target.shape.normals[found.forward].T * source.areas) @ source.shape.normals
    return float(np.sum(geometry.closest_rotation(covariance, found.mirrored) * covariance))


def likeness(found: ProxyMap) -> float:
    """Up to 1: the correlation of broad form across the map, which noise and pose hardly touch."""
    source, target = found.pair.source, found.pair.target
    return 1 - _mean(found, (source.relief[:, 1] - target.relief[found.forward, 1]) ** 2) / 2


def stretch(found: ProxyMap) -> float:
    """The mean share by which edges change in length."""
    return _mean(found, _stretches(found.pair.source, found.images))


def agreement(found: ProxyMap) -> float:
    """The share of the area where the guide's own nearest neighbour lies by the match."""
    if found.guide is None:
        return 0.0

    def one_way(way: ProxyMap) -> float:
        (here, there), points = way.guiding_features(), way.pair.target.points
        areas = way.shared_areas()[0]
        few = np.flatnonzero(areas)[::SPARSELY]
        gaps = points[geometry.nearest(here[few], there)] - points[way.forward[few]]
        return float(np.average(geometry.lengths(gaps) < NEARBY, weights=areas[few]))

    if found not in _agreements:
        _agreements[found] = (one_way(found) + one_way(found.reverse)) / 2
    return _agreements[found]


def confidence(found: ProxyMap) -> np.ndarray:
    """From 0 to 1 for each source vertex: the score of its surroundings and of the whole map."""
    source, local = found.pair.source, _vertex_scores(found)
    return quality((source.blur(local, 1e-3) + _mean(found, local)) / 2)


def quality(scores: np.ndarray | float) -> np.ndarray:
    """Scores on a scale from 0 to 1, where under 0.5 is poor."""
    return (1 + np.tanh((np.asarray(scores, float) - EVEN_ODDS) / (2 * SPREAD))) / 2


def _mean(found: ProxyMap, values: np.ndarray) -> float:
    return float(np.average(values, weights=found.shared_areas()[0]))


def _vertex_scores(found: ProxyMap) -> np.ndarray:
    source, target = found.pair.source, found.pair.target
    alike = 1 - (source.relief - target.relief[found.forward]) ** 2 @ RELIEF_WEIGHTS / 2
    return alike - STRETCH_WEIGHT * _stretches(source, target.points[found.forward])


def _stretches(source: Proxy, images: np.ndarray) -> np.ndarray:
    # Blurred, so that snapping to vertices does not count as stretch.
    smooth = source.blur(np.hstack([source.points, images]), 1e-4)
    tails, heads = geometry.half_edges(source.shape.faces)
    edges = (smooth.take(tails, axis=0) - smooth.take(heads, axis=0)).reshape(-1, 2, 3)
    before, after = np.sqrt(np.einsum("eki,eki->ke", edges, edges))
    return np.bincount(tails, np.abs(after - before)) / (np.bincount(tails, before) + 1e-9)


def landmark_error(found: ProxyMap) -> float:
    """The mean geodesic distance by which the landmarks are missed."""
    landed = found.forward[found.pair.anchors[:, 0]]
    if not len(landed):
        return 0.0
    return float(found.pair.anchor_distances[np.arange(len(landed)), landed].mean())
