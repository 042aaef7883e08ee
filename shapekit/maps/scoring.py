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
AGREEMENT_WEIGHT = 0.35
EVEN_ODDS, SPREAD = 0.15, 0.1  # the evidence under which a map is poor, with room for caution
CHANCE_FIT = 0.3  # the score that a small part gains by being free to lie anywhere
RISK_WEIGHTS = np.array([1.8, 0.3, 0.9])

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
    areas = found.shared_areas()[0]
    covariance = (
        target.shape.normals[found.forward].T * areas / areas.sum()
    ) @ source.shape.normals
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
        here, there = way.guiding_features()
        points = way.pair.target.points
        areas = way.shared_areas()[0]
        few = np.flatnonzero(areas)[::SPARSELY]
        gaps = points[geometry.nearest(here[few], there)] - points[way.forward[few]]
        return float(np.average(geometry.lengths(gaps) < NEARBY, weights=areas[few]))

    if found not in _agreements:
        _agreements[found] = (one_way(found) + one_way(found.reverse)) / 2
    return _agreements[found]


def confidence(found: ProxyMap) -> np.ndarray:
    """From 0 to 1 for each source vertex: the map's quality, less where it shows signs of error.

    Those are stretch, and differences in broad form and in the guiding features.
    """
    source, target = found.pair.source, found.pair.target
    here, there = found.guiding_features()
    signs = (
        _stretches(source, found.images),
        (source.relief[:, 1] - target.relief[found.forward, 1]) ** 2,
        geometry.lengths(here - there[found.forward]),
    )
    risk = source.blur(RISK_WEIGHTS @ signs, 1e-3).astype(float)
    return quality(found) / (1 + risk**2)


def quality(found: ProxyMap) -> float:
    """From 0 to 1, where under 0.5 is poor: the score, and how well a guide was borne out."""
    evidence = score(found) + AGREEMENT_WEIGHT * agreement(found)
    evidence -= CHANCE_FIT * (1 - min(found.shares))
    return float(1 + np.tanh((evidence - EVEN_ODDS) / (2 * SPREAD))) / 2


def _mean(found: ProxyMap, values: np.ndarray) -> float:
    return float(np.average(values, weights=found.shared_areas()[0]))


def _vertex_scores(found: ProxyMap) -> np.ndarray:
    source, target = found.pair.source, found.pair.target
    alike = 1 - (source.relief - target.relief[found.forward]) ** 2 @ RELIEF_WEIGHTS / 2
    return alike - STRETCH_WEIGHT * _stretches(source, target.points[found.forward])


def _stretches(source: Proxy, images: np.ndarray) -> np.ndarray:
    # Blurred, so that snapping to vertices does not count as stretch.
    smooth = source.blur(np.hstack([source.points, images]), 1e-4)
    tails, heads = source.edges
    edges = (smooth.take(tails, axis=0) - smooth.take(heads, axis=0)).reshape(-1, 2, 3)
    before, after = np.sqrt(np.einsum("eki,eki->ke", edges, edges))
    change, length = (np.bincount(tails, v, len(source)) for v in (np.abs(after - before), before))
    return change / (length + 1e-9)


def landmark_error(found: ProxyMap) -> float:
    """The mean geodesic distance by which the landmarks are missed."""
    landed = found.forward[found.pair.anchors[:, 0]]
    if not len(landed):
        return 0.0
    return float(found.pair.anchor_distances[np.arange(len(landed)), landed].mean())
