"""The lift step: from a map between proxies to one between the files' own vertices."""

import numpy as np

from .. import geometry
from ..io import OneWay, StoredMap
from ..parallel import in_parallel
from ..shape import Shape
from .correspondence import Correspondence
from .pair import Pair, ProxyMap
from .proxy import Places, Proxy, prepare
from .scoring import confidence, quality

TEAR = 4  # a triangle's image is torn once an edge grows this many times


def lift(found: ProxyMap, landmarks: np.ndarray | None = None) -> Correspondence:
    """Both directions at full resolution. (l, 2) file vertices in `landmarks` are met exactly."""
    source, target = found.pair.source, found.pair.target
    pins = np.empty((0, 2), int) if landmarks is None else landmarks
    if found.deformed is None:
        there, back = (_at_vertices(each) for each in (found.forward, found.backward))
    else:
        there = target.locate(found.deformed, found.forward)
        back = source.locate(target.points, found.backward, found.deformed)
    both = in_parallel(_one_way, (found, found.reverse), (there, back), (pins, pins[:, ::-1]))
    stored = StoredMap(both[0], both[1], quality(found), found.mirrored)
    return Correspondence(stored, source.full, target.full)


def lower(found: Correspondence, vertices: int) -> ProxyMap:
    """The opposite of `lift`: the map between new proxies of this size, to refine it further."""
    source, target = in_parallel(lambda shape: prepare(shape, vertices), found.shapes)

    def between(here: Proxy, there: Proxy, way: Correspondence) -> np.ndarray:
        senders = here.full.repair.original_vertex[here.origin]
        if not (matched := way.matched[senders]).all():  # a gap is spanned from its sides
            senders = senders[matched][geometry.nearest(here.points, here.points[matched])]
        return there.home_of(way.indices[senders])

    both = between(source, target, found), between(target, source, found.reverse)
    return ProxyMap(Pair(source, target), *both, found.mirrored)


def _place_on(
    target: Shape, source: Shape, points: np.ndarray, near: np.ndarray, certainty: np.ndarray
) -> OneWay:
    """A map from a point by the target, and a vertex near it, for each vertex of `source.clean`.

    Those with a negative certainty are left unmatched.
    """
    triangles, weights = target.closest_points(points, target.repair.original_vertex[near])
    corners = target.faces.take(triangles, axis=0)
    points = geometry.interpolate(target.vertices, corners, weights)
    indices = geometry.nearest_corner(target.vertices, corners, points)
    unmatched = ~source.repair.kept | source.lift(certainty < 0)

    def lifted(values: np.ndarray, missing: float) -> np.ndarray:
        values = source.lift(values)
        values[unmatched] = missing
        return values

    arrays = [lifted(each, -1) for each in (indices, triangles, corners)]
    arrays += [lifted(weights, np.nan), lifted(points, np.nan), lifted(certainty, 0)]
    return OneWay(source.hash, *arrays)


def _at_vertices(indices: np.ndarray) -> Places:
    return np.tile(indices[:, None], 3), np.tile([1.0, 0, 0], (len(indices), 1))


def _one_way(found: ProxyMap, landing: Places, pins: np.ndarray) -> OneWay:
    source, target = found.pair.source, found.pair.target
    vertices = source.full.clean.vertices
    corners, weights = source.footing
    # The height above the proxy travels too, so that detail finer than it finds its twin.
    foot = geometry.interpolate(
        np.hstack([source.shape.vertices, source.shape.normals]), corners, weights
    )
    heights = np.einsum("ij,ij->i", vertices - foot[:, :3], foot[:, 3:]) * target.size / source.size

    images = geometry.interpolate(
        np.hstack([target.shape.vertices, target.shape.normals]), *landing
    )
    main = geometry.heaviest_corner(corners, weights)
    weights = geometry.without_tears(
        images[:, :3].copy(), corners, weights, _reach(found.pair)[main]
    )
    carried = geometry.interpolate(np.column_stack([images, confidence(found)]), corners, weights)
    points = carried[:, :3] + heights[:, None] * carried[:, 3:6]
    certainty = carried[:, 6].clip(0, 1)
    certainty[found.shared_areas()[0][main] == 0] = -1
    near = target.origin[geometry.heaviest_corner(*landing)[main]]

    pinned = source.full.repair.clean_vertex[pins[:, 0]]
    goals = target.full.repair.clean_vertex[pins[:, 1]]
    points[pinned], near[pinned], certainty[pinned] = target.full.clean.vertices[goals], goals, 1
    return _place_on(target.full, source.full, points, near, certainty)


def _reach(pair: Pair) -> np.ndarray:
    """For each source vertex, how far from its image a neighbour's may lie, in target units."""
    source = pair.source
    tails, heads = geometry.half_edges(source.shape.faces)
    longest = np.full(len(source), len(pair.target) ** -0.5)
    np.maximum.at(longest, tails, geometry.lengths(source.points[tails] - source.points[heads]))
    return TEAR * longest * pair.target.size
