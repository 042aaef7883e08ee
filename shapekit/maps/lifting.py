"""The lift step: from a map between proxies to one between the files' own vertices."""

import numpy as np

from .. import geometry
from ..io import OneWay, StoredMap
from ..parallel import in_parallel
from ..shape import Shape
from .correspondence import Correspondence
from .pair import ProxyMap
from .scoring import confidence, quality, score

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
    stored = StoredMap(both[0], both[1], float(quality(score(found))), found.mirrored)
    return Correspondence(stored, source.full, target.full)


def _place_on(
    target: Shape, source: Shape, points: np.ndarray, near: np.ndarray, certainty: np.ndarray
) -> OneWay:
    """A map from a point by the target, and a vertex near it, for each vertex of `source.clean`."""
    clean, repair = target.clean, target.repair
    faces, weights = geometry.closest_points(points, near, clean.vertices, clean.faces, clean.faces_around)
    flipped = repair.flipped[faces]
    weights[flipped] = weights[flipped, ::-1]
    triangles = repair.original_face[faces]
    corners = target.faces.take(triangles, axis=0)
    around = target.vertices.take(corners, axis=0)
    points = np.einsum("pc,pci->pi", weights, around)
    indices = geometry.heaviest_corner(corners, -geometry.lengths(around - points[:, None]))

    def lifted(values: np.ndarray, missing: float) -> np.ndarray:
        values = source.lift(values)
        values[~source.repair.kept] = missing
        return values

    arrays = [lifted(each, -1) for each in (indices, triangles, corners)]
    arrays += [lifted(weights, np.nan), lifted(points, np.nan), lifted(certainty, 0)]
    return OneWay(source.hash, *arrays)


Places = tuple[np.ndarray, np.ndarray]  # (n, 3) corners on a proxy, and their weights


def _at_vertices(indices: np.ndarray) -> Places:
    return np.tile(indices[:, None], 3), np.tile([1.0, 0, 0], (len(indices), 1))


def _one_way(found: ProxyMap, landing: Places, pins: np.ndarray) -> OneWay:
    source, target = found.pair.source, found.pair.target
    vertices = source.full.clean.vertices
    corners, weights = source.locate(vertices, source.home, source.shape.vertices)
    # The height above the proxy travels too, so that detail finer than it finds its twin.
    foot = geometry.interpolate(np.hstack([source.shape.vertices, source.shape.normals]), corners, weights)
    heights = np.einsum("ij,ij->i", vertices - foot[:, :3], foot[:, 3:]) * target.size / source.size

    images = geometry.interpolate(np.hstack([target.shape.vertices, target.shape.normals]), *landing)
    main = geometry.heaviest_corner(corners, weights)
    _mend_tears(found, images[:, :3] / target.size, corners, weights, main)
    carried = geometry.interpolate(np.column_stack([images, confidence(found)]), corners, weights)
    points, certainty = carried[:, :3] + heights[:, None] * carried[:, 3:6], carried[:, 6].clip(0, 1)
    near = target.origin[geometry.heaviest_corner(*landing)[main]]

    pinned, goals = source.full.repair.clean_vertex[pins[:, 0]], target.full.repair.clean_vertex[pins[:, 1]]
    points[pinned], near[pinned], certainty[pinned] = target.full.clean.vertices[goals], goals, 1
    return _place_on(target.full, source.full, points, near, certainty)


def _mend_tears(
    found: ProxyMap, images: np.ndarray, corners: np.ndarray, weights: np.ndarray, main: np.ndarray
) -> None:
    """Zero the weights of corners that land far from the main one: midway is nowhere."""
    source = found.pair.source
    tails, heads = geometry.half_edges(source.shape.faces)
    reach = np.full(len(source), len(found.pair.target) ** -0.5)
    np.maximum.at(reach, tails, geometry.lengths(source.points[tails] - source.points[heads]))
    spans = geometry.lengths(images.take(corners, axis=0) - images.take(main, axis=0)[:, None])
    weights *= spans <= TEAR * reach[main, None]
    weights /= (weights @ np.ones(3))[:, None]
