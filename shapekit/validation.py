"""Refuse arrays that are not a mesh."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from . import limits
from .appearance import Polygons
from .cache import frozen
from .errors import ShapekitError


def checked_vertices(vertices: ArrayLike) -> np.ndarray:
    points = _numbers(vertices, "vertices")
    if not points.size:
        raise ShapekitError("there are no vertices; export the mesh again")
    if points.ndim != 2 or points.shape[1] != 3:
        raise ShapekitError(f"the vertices must be an (n, 3) array, not {points.shape}")
    limits.check_counts(vertices=len(points))
    with np.errstate(invalid="ignore"):  # a damaged file may hold a signalling NaN
        points = np.array(points, float, order="C")
    if not (is_sound := np.abs(points) <= limits.COORDINATE).all():
        raise ShapekitError(
            f"vertex {is_sound.all(axis=1).argmin()} has a NaN or infinite coordinate, "
            f"or one over {limits.COORDINATE:g}; mend or remove it"
        )
    return points


def checked_polygons(faces: ArrayLike | Polygons, count: int) -> Polygons:
    if not isinstance(faces, Polygons):
        rows = _numbers(faces, "faces")
        if rows.size and (rows.ndim != 2 or rows.shape[1] < 3):
            raise ShapekitError(f"the faces must be an (m, 3) array, not {rows.shape}")
        faces = Polygons.regular(rows if rows.size else rows.reshape(0, 3))
    limits.check_counts(faces=len(faces.sizes))
    corners = faces.corners
    valid = (corners >= 0) & (corners < count)
    if corners.dtype.kind == "f":
        valid &= corners == np.round(corners)
    if not valid.all():
        raise ShapekitError(
            f"a face uses vertex {corners[valid.argmin()]:.10g}, but counting from 0 the last is "
            f"{count - 1}; export the mesh again"
        )
    return Polygons(frozen(faces.sizes.astype(np.int64)), frozen(corners.astype(np.int64)))


def _numbers(values: Any, what: str) -> np.ndarray:
    try:
        array = np.asarray(values)
    except ValueError:
        array = np.array(None)
    if array.dtype.kind not in "iuf":
        raise ShapekitError(f"the {what} must be an array of numbers, with rows of one length")
    return array
