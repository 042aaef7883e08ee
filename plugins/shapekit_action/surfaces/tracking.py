"""Follow one mesh through a sequence of others."""

from collections import deque
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
from scipy.spatial import KDTree

import shapekit
from shapekit import geometry, maps
from shapekit.cache import uncached
from shapekit.parallel import single_threaded_blas

VERTICES = 2400
FOLLOWING = (3e-3, 6), (4e-4, 6)  # a schedule of registration
MOMENTUM, NORMAL_WEIGHT = 0.7, 0.04
LOST = 0.1  # a fall in the score, from its recent level
AHEAD = 3  # frames that are prepared in advance


def track(first: shapekit.Shape, others: Sequence[Any]) -> Iterator[np.ndarray]:
    """The (n, 3) places of `first`'s vertices on each of the others.

    Each frame starts from the last, but it is always `first` that is bent, so errors do not add
    up. A frame that fits poorly is matched afresh.
    """
    with single_threaded_blas(), uncached(), ThreadPoolExecutor(1) as pool:
        waiting = deque(pool.submit(_prepared, first, each) for each in others[:AHEAD])
        source = maps.prepare(first, VERTICES)
        last, velocity, level = source.shape.vertices, np.zeros(3), None
        for at in range(len(others)):
            waiting.extend(pool.submit(_prepared, first, each) for each in others[at + AHEAD :][:1])
            if isinstance(target := waiting.popleft().result(), np.ndarray):
                yield target
                continue
            pair = maps.Pair(source, target)
            found = _followed(pair, last + MOMENTUM * velocity)
            is_fresh = False
            if level is None or maps.score(found) < level - LOST:
                fresh = shapekit.plugins().create("matcher", "auto")(pair)
                is_fresh = maps.score(fresh) > maps.score(found) and not fresh.mirrored
                found, level = fresh if is_fresh else found, None
            score = maps.score(found)
            level = score if level is None else max(score, 0.9 * level + 0.1 * score)
            places = found.images * found.pair.target.size + found.pair.target.centre
            velocity = source.blur(places - last, 1e-3) * (at == 0 or not is_fresh)
            last = places
            yield _on_surface(found, places)


def _prepared(first: shapekit.Shape, frame: Any) -> maps.Proxy | np.ndarray:
    """A proxy; or the vertices themselves, if the frame has the first's own triangulation."""
    shape = shapekit.load(frame)
    is_alike = shape.vertices.shape == first.vertices.shape and np.array_equal(
        shape.faces, first.faces
    )
    # Every soup has the same faces, whatever its order.
    if is_alike and 0 < len(shape.vertices) < shape.faces.size:
        return shape.vertices
    proxy = maps.prepare(shape, VERTICES)
    _ = proxy.form_slopes, proxy.shape.neighbours, proxy.shape.faces_around
    return proxy


def _followed(pair: maps.Pair, expected: np.ndarray) -> maps.ProxyMap:
    source, target = pair.source, pair.target
    points = (expected - source.areas @ expected) / target.size
    normals = geometry.vertex_normals(points, source.shape.faces)
    here = np.hstack([points, NORMAL_WEIGHT * normals])
    there = np.hstack([target.points, NORMAL_WEIGHT * target.shape.normals])
    ways = KDTree(there).query(here, eps=1)[1], KDTree(here).query(there, eps=1)[1]
    return maps.register(maps.ProxyMap(pair, *ways, deformed=points), FOLLOWING)


def _on_surface(found: maps.ProxyMap, places: np.ndarray) -> np.ndarray:
    source, target = found.pair.source, found.pair.target
    partners = found.forward[source.full.lift(source.home)]
    near = target.full.repair.original_vertex[target.origin[partners]]
    return target.full.point_at(*target.full.closest_points(source.lift(places), near))
