"""Points anywhere on the source, and landmark files."""

import re
from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from .. import geometry, maps
from ..errors import ShapekitError
from ..io import Landmarks
from ..shape import Shape

ON_SURFACE = 0.1  # the farthest that a landmark may lie from its mesh, over the root of its area
_OTHER_SPACE = np.array([-1, -1, 1])  # RAS to LPS, and back


def carry_points(found: maps.Correspondence, points: ArrayLike) -> np.ndarray:
    """(p, 3) points on or near the source, on the target. NaN where there is no match."""
    source, target = found.shapes
    points = np.asarray(points, float).reshape(-1, 3)
    carried = np.full_like(points, np.nan)
    given = np.flatnonzero(np.isfinite(points).all(axis=1))
    triangles, weights = source.closest_points(points[given])
    matched, *places = carry_places(found, source.faces[triangles], weights)
    carried[given[matched]] = target.point_at(*places)
    return carried


def carry_places(
    found: maps.Correspondence, corners: np.ndarray, weights: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Which of these places on the source have a match, and those ones' triangles and weights."""
    source, target = found.shapes
    main = geometry.heaviest_corner(corners, weights)
    matched = found.matched[main]
    main, corners, weights = main[matched], corners[matched], weights[matched]
    corners = np.where(found.matched[corners], corners, main[:, None])
    edges = geometry.lengths(source.vertices[corners] - source.vertices[main, None]).max(axis=1)
    spacing = (target.area / len(target.clean.vertices)) ** 0.5
    reach = maps.TEAR * np.maximum(edges * (target.area / source.area) ** 0.5, spacing)
    weights = geometry.without_tears(found.points, corners, weights, reach)
    images = geometry.interpolate(found.points, corners, weights)
    return matched, *target.closest_points(images, found.indices[main])


def locate_landmarks(landmarks: Landmarks, shape: Shape, first: int = 0) -> tuple[np.ndarray, str]:
    """The (l, 3) points in the shape's own coordinates, and Slicer's name for those.

    Vertex numbers count from `first`. Points that do not lie on the shape are refused.
    """
    space, values = _declared_space(shape), landmarks.values
    placed = np.isfinite(values).all(axis=1)
    if values.shape[1] == 1:
        points = np.full((len(values), 3), np.nan)
        points[placed] = shape.vertices[shape.checked_indices(values[placed, 0], "point", first)]
        return points, space or "LPS"

    def gaps(in_space: str) -> np.ndarray:
        points = _converted(values[placed], landmarks.space, in_space)
        return geometry.lengths(shape.point_at(*shape.closest_points(points)) - points)

    # Slicer takes a mesh that does not say to be LPS, but it wrote RAS until version 4.11.
    if space is None:
        is_older = landmarks.space and 3 * gaps("RAS").mean() < gaps("LPS").mean()
        space = "RAS" if is_older else "LPS"
    off = gaps(space)
    if off.max() > ON_SURFACE * shape.area**0.5:
        worst = np.flatnonzero(placed)[off.argmax()]
        name = repr(landmarks.names[worst]) if landmarks.names else worst + 1
        raise ShapekitError(
            f"point {name} lies {off.max():.3g} from {shape.name}; check that the points were "
            "placed on that mesh, in its units"
        )
    return _converted(values, landmarks.space, space), space


def carry_landmarks(
    found: maps.Correspondence, landmarks: Landmarks, for_slicer: bool = False, first: int = 0
) -> Landmarks:
    """The same landmarks on the target: as they came, or as coordinates that Slicer can read."""
    source, target = found.shapes
    points, source_space = locate_landmarks(landmarks, source, first)
    if landmarks.values.shape[1] == 3:
        carried = carry_points(found, points)
    else:
        placed = np.isfinite(landmarks.values[:, 0])
        vertices = np.where(placed, landmarks.values[:, 0] - first, 0).astype(int)
        if not for_slicer:
            numbers = np.where(placed, found.indices[vertices] + first, np.nan)
            return replace(landmarks, values=numbers[:, None])
        carried = np.where(placed[:, None], found.points[vertices], np.nan)
    if not for_slicer and not (landmarks.table and landmarks.space):
        return replace(landmarks, values=carried, space=None)
    target_space = _declared_space(target) or source_space
    space = landmarks.space or target_space
    return replace(landmarks, values=_converted(carried, target_space, space), space=space)


def _converted(points: np.ndarray, space: str | None, to: str) -> np.ndarray:
    return points if space in (None, to) else points * _OTHER_SPACE


def _declared_space(shape: Shape) -> str | None:
    """Slicer notes the coordinate system at the top of the meshes that it writes."""
    if shape.path is None or not shape.path.is_file():
        return None
    with shape.path.open("rb") as file:
        note = re.search(rb"SPACE=(RAS|LPS)", file.read(1024))
    return note[1].decode() if note else None
