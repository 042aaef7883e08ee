"""How far a surface stands out from its twin."""

from dataclasses import dataclass

import numpy as np

from .. import geometry, maps

NEIGHBOURHOOD = 6e-4  # a time of heat flow on a shape of unit area: the square of a length
ROUNDS = 4


@dataclass(frozen=True, eq=False)
class Asymmetry:
    """In the target's units."""

    values: np.ndarray  # (n,) positive where a vertex stands out; NaN where it has no twin
    overall: float  # their root mean square over the surface


def measure_asymmetry(found: maps.Correspondence, rigid: bool = False) -> Asymmetry:
    """Lay the source on the target, mirrored if the map is, and measure along the normals.

    Each neighbourhood is laid on its own, so that pose hardly counts; or, if `rigid`, the whole.
    """
    source, target = found.shapes
    proxy = maps.prepare(source)
    samples = source.repair.original_vertex[proxy.origin]
    points = proxy.points * proxy.size
    under, shares = source.closest_points(proxy.shape.vertices, samples)
    goals = geometry.interpolate(found.points, source.faces[under], shares)
    known, near = np.isfinite(goals[:, 0]), np.maximum(found.indices, 0)
    goals, trust = np.nan_to_num(goals), 1.0 * known

    def heights(placed: np.ndarray, near: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        triangles, weights = target.closest_points(placed, near)
        feet = target.point_at(triangles, weights)
        normals = geometry.interpolate(target.normals, target.faces[triangles], weights)
        return feet, np.sum((placed - feet) * geometry.normalised(normals), axis=1)

    for _ in range(ROUNDS):  # bumps are trusted less each time, so that they do not tilt the fit
        motions = _motions(proxy, points, goals, trust + 1e-9, rigid, found.mirrored)
        goals, misses = heights(_moved(points, motions), near[samples])
        usual = np.median(np.abs(misses[known])) + 1e-5 * proxy.size
        trust = known / (1 + (misses / (4 * usual)) ** 2)
    placed = _moved(source.vertices - proxy.centre, proxy.lift(motions.reshape(-1, 12)))
    values, matched = heights(placed, near)[1], found.matched
    overall = np.average(values[matched] ** 2, weights=source.vertex_areas[matched]) ** 0.5
    return Asymmetry(np.where(matched, values, np.nan), float(overall))


def _motions(
    proxy: maps.Proxy,
    points: np.ndarray,
    goals: np.ndarray,
    trust: np.ndarray,
    rigid: bool,
    mirrored: bool,
) -> np.ndarray:
    """(n, 3, 4) the motion that best takes each vertex's neighbourhood to its goals."""
    middle = np.average(goals, 0, trust)  # taken out, since blurring is in single precision
    here, there = (np.insert(each, 3, 1, axis=1) for each in (points, goals - middle))
    moments = trust[:, None, None] * there[:, :, None] * here[:, None]
    if rigid:
        moments = np.broadcast_to(np.tensordot(proxy.areas, moments, 1), moments.shape)
    else:  # twice, or each vertex would count for too much in its own neighbourhood
        moments = proxy.blur(proxy.blur(moments, NEIGHBOURHOOD), NEIGHBOURHOOD).astype(float)
    moments = moments / moments[:, 3:, 3:]
    image, centre = moments[:, :3, 3:], moments[:, 3:, :3]
    turns = geometry.closest_rotation(moments[:, :3, :3] - image * centre, mirrored)
    return np.dstack([turns, middle[:, None] + image - turns @ centre.swapaxes(1, 2)])


def _moved(points: np.ndarray, motions: np.ndarray) -> np.ndarray:
    motions = motions.reshape(-1, 3, 4)
    return np.einsum("nij,nj->ni", motions[:, :, :3], points) + motions[:, :, 3]
