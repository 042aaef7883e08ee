"""Maps where only a part of each shape has a counterpart, and where the source may tear."""

from dataclasses import replace

import numpy as np
from scipy.sparse.csgraph import connected_components, dijkstra

from .. import geometry
from .pair import Pair, ProxyMap
from .portion import Portion
from .proxy import Proxy
from .registration import register

SCHEDULE = (5e-4, 6), (1.5e-4, 8)
NORMAL_WEIGHT = 0.02
ADJOINING = 0.06  # on a shape of unit area
NEGLIGIBLE = 0.06  # of the area: scans of one whole differ by this much
CAPPED = 0.35  # of the area: more than merged limbs can hide


def register_partly(
    pair: Pair, placed: np.ndarray, present: np.ndarray, scale: float, mirrored: bool = False
) -> ProxyMap:
    """The map, with its `overlap`, that lays the source on the target from a rough start.

    `placed` is the source's (n, 6) points and normals among `target.points`, where its lengths are
    `scale` times those of `source.points`. Only the `present` vertices may have a counterpart.
    The result's pair is of `Portion`s.
    """
    target, weights = pair.target, np.repeat([1, NORMAL_WEIGHT], 3)
    on_target = np.hstack([target.points, target.shape.normals])
    forward = geometry.nearest(placed * weights, on_target * weights)
    rough = _overlapping(pair, forward, placed[:, :3].copy(), present, scale)
    found = register(replace(rough, mirrored=mirrored), SCHEDULE)
    return replace(
        _overlapping(pair, found.forward, found.images, present, scale), mirrored=mirrored
    )


def turned_round(found: ProxyMap) -> ProxyMap:
    """The `reverse` of a registered map, with places between vertices."""
    source, target = found.pair.source, found.pair.target
    places = source.locate(target.points, found.backward, found.images)
    gaps = geometry.lengths(geometry.interpolate(found.images, *places) - target.points)
    feet, normals = (
        geometry.interpolate(v, *places) for v in (source.points, source.shape.normals)
    )
    # What is not covered stands off the surface, or the way back could lead to it.
    heights = gaps * (found.shared_areas()[1] == 0)
    return replace(found.reverse, deformed=feet + heights[:, None] * normals)


def without_hidden_gaps(found: ProxyMap) -> ProxyMap:
    """This map, leaving unmatched only what the other shape really lacks.

    A gap that adjoins none of its rims is only hidden by a merge, or was missed.
    """

    def matched(way: ProxyMap) -> np.ndarray:
        here, missing = way.pair.source, way.shared_areas()[0] == 0
        if np.average(missing, weights=here.areas) < CAPPED:
            edges = here.edge_graph
            gaps = connected_components(edges[missing][:, missing])[1]
            at_rim = edges @ (way.pair.target.on_rim[way.forward] & ~missing) > 0
            missing[missing] = np.isin(gaps, gaps[at_rim[missing]])
        return ~missing | (np.average(missing, weights=here.areas) < NEGLIGIBLE)

    overlap = matched(found), matched(found.reverse)
    return replace(found, overlap=None if all(map(np.all, overlap)) else overlap)


def _overlapping(
    pair: Pair, forward: np.ndarray, images: np.ndarray, present: np.ndarray, scale: float
) -> ProxyMap:
    source, target = pair.source, pair.target
    spacing = max(len(target) ** -0.5, scale * len(source) ** -0.5)
    gaps, past_rim, _ = _landing(images, target, forward, target.points)
    landed = present & ~(past_rim & (gaps > spacing / 2))
    landed = landed if landed.any() else present

    # The way back starts from the image that is closest along the target, not through the air.
    hit, first = np.unique(forward[landed], return_index=True)
    away, _, closest = dijkstra(
        target.edge_graph, indices=hit, min_only=True, return_predecessors=True
    )
    senders = np.flatnonzero(landed)[first][np.searchsorted(hit, closest)]
    gaps, past_rim, nearer = _landing(target.points, source, senders, images)
    covered = (away == 0) | ((gaps < np.where(past_rim, 0.3, 2) * spacing) & (away < ADJOINING))
    backward = np.where(covered, nearer, senders)

    here = Portion.of(source, landed, images, scale)
    there = Portion.of(target, covered, here.points[backward])
    portions = replace(pair, source=here, target=there)
    return ProxyMap(portions, forward, backward, deformed=images, overlap=(landed, covered))


def _landing(
    queries: np.ndarray, proxy: Proxy, near: np.ndarray, points: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """How far each query is from the proxy laid at `points`, whether past its rim, and where."""
    places = proxy.locate(queries, near, points)
    gaps = geometry.lengths(geometry.interpolate(points, *places) - queries)
    past_rim = geometry.interpolate(1.0 * proxy.on_rim, *places) > 0.99
    return gaps, past_rim, geometry.heaviest_corner(*places)
