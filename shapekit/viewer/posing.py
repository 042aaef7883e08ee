"""Place shapes for viewing: centred, about 1 across, with x to the right and y up."""

import numpy as np

from .. import geometry, maps
from ..errors import ShapekitError
from ..shape import Shape

_AXES = {"x": (1, 0, 0), "y": (0, 1, 0), "z": (0, 0, 1)}


def posed(shape: Shape, up: str | None = None, turn: float = 0) -> np.ndarray:
    """The (n, 3) vertices, seen from the shape's broad side, then turned by degrees about `up`."""
    solid = shape.clean.vertices if len(shape.faces) else shape.vertices
    extents = solid.std(axis=0) * [1.4, 1, 1]  # a view from the side has to be clearly better
    if up is None and shape.path and shape.path.suffix.lower() in (".glb", ".gltf"):
        up = "y"  # by its specification
    if up is None:
        # Files have y or z up. An animal is longer than it is tall, but not by very much.
        thinnest = extents.argmin()
        lower, higher = 1 + np.argsort(extents[1:])
        upright = thinnest > 0 or extents[higher] > 2.5 * extents[lower]
        up = "xyz"[3 - thinnest if thinnest else higher if upright else lower]
    if up.lower().removeprefix("-") not in _AXES:
        raise ShapekitError(f"up must be x, y, z, -x, -y or -z, not {up!r}")
    above = np.array(_AXES[up[-1].lower()]) * (-1 if up[0] == "-" else 1)
    toward = np.eye(3)[np.where(above, np.inf, extents).argmin()] * [1, -1, 1]
    if len(shape.faces):  # an open surface, such as a tooth's crown, is seen from outside
        facing = geometry.area_vectors(solid, shape.clean.faces).sum(axis=0) @ toward
        toward = -toward if facing < -0.1 * shape.area else toward
    angle = np.radians(turn)
    toward = np.cos(angle) * toward - np.sin(angle) * np.cross(above, toward)
    frame = np.array([np.cross(above, toward), above, toward]).T
    low, high = (solid @ frame).min(axis=0), (solid @ frame).max(axis=0)
    return (shape.vertices @ frame - (low + high) / 2) / ((high - low).max() or 1)


def facing_alike(found: maps.Correspondence, target_points: np.ndarray) -> np.ndarray:
    """The source's vertices, turned and scaled to stand as the posed target does.

    A mirror image stands as its reflection would.
    """
    source, target = found.shapes
    goals = found.pull(target_points)
    matched = found.matched & source.repair.kept
    scale = (geometry.face_areas(target_points, target.faces).sum() / source.area) ** 0.5
    points = scale * (source.vertices - source.clean.vertices.mean(axis=0))
    areas = geometry.sum_at_vertices(
        geometry.face_areas(points, source.faces), source.faces, len(points)
    )
    here = points[matched]
    there = goals[matched]
    weights = areas[matched] + 1e-12
    here, there = (each - np.average(each, axis=0, weights=weights) for each in (here, there))
    trust = weights
    for _ in range(5):  # so that the trunk decides, and not limbs that moved
        turn = geometry.closest_rotation((there.T * trust) @ here, found.mirrored)
        trust = weights / (0.05**2 + np.sum((here @ turn.T - there) ** 2, axis=1))
    points = points @ turn.T * [-1 if found.mirrored else 1, 1, 1]
    solid = points[source.repair.kept]
    return points - (solid.min(axis=0) + solid.max(axis=0)) / 2
