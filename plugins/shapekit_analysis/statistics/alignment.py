"""Generalised Procrustes analysis (Gower 1975)."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from shapekit import ShapekitError, geometry

ROUNDS, TOLERANCE = 100, 1e-10


@dataclass(frozen=True, eq=False)
class Alignment:
    """(s, n, 3) `points` laid on their `mean`, and each specimen's size before that."""

    points: np.ndarray
    mean: np.ndarray
    centroid_sizes: np.ndarray  # in the units given

    @property
    def distances(self) -> np.ndarray:
        """(s,) Procrustes distances to the mean, as shares of the mean centroid size."""
        return centroid_size(self.points - self.mean) / centroid_size(self.points).mean()


def centroid_size(points: np.ndarray) -> np.ndarray:
    """The root of the summed squared distances of (..., n, 3) points from their centroid."""
    return np.linalg.norm(points - points.mean(axis=-2, keepdims=True), axis=(-2, -1))


def procrustes(
    points: ArrayLike,
    mirrored: ArrayLike = False,
    keep_size: bool = False,
    pose: np.ndarray | None = None,
) -> Alignment:
    """Align (s, n, 3) points, reflecting the specimens that are `mirrored`.

    All are scaled to the mean centroid size, unless `keep_size`. The mean stands about as the
    (n, 3) points `pose` do, or else as the first specimen does.
    """
    points = np.array(points, float)
    if points.ndim != 3 or points.shape[2] != 3 or not np.isfinite(points).all():
        raise ShapekitError("give (specimens, points, 3) coordinates, with none missing")
    points -= points.mean(axis=1, keepdims=True)
    sizes = centroid_size(points)
    if not sizes.all():
        raise ShapekitError(f"the points of specimen {sizes.argmin()} all coincide; leave it out")
    points[np.broadcast_to(np.asarray(mirrored, bool), len(points)), :, 0] *= -1
    if not keep_size:
        points *= (sizes.mean() / sizes)[:, None, None]
    mean = points[0] if pose is None else pose - pose.mean(axis=0)
    for _ in range(ROUNDS):
        points = turned_onto(points, mean)
        mean, previous = points.mean(axis=0), mean
        if centroid_size(mean - previous) < TOLERANCE * sizes.mean():
            break
    return Alignment(points, mean, sizes)


def turned_onto(points: np.ndarray, goal: np.ndarray) -> np.ndarray:
    """(..., n, 3) points, moved rigidly to lie closest to an (n, 3) goal."""
    centred = points - points.mean(axis=-2, keepdims=True)
    return centred @ geometry.closest_rotation(centred.swapaxes(-1, -2) @ goal) + goal.mean(axis=0)
