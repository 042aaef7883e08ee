"""Curvature as a descriptor."""

from dataclasses import dataclass

import numpy as np

import shapekit
from shapekit import geometry
from shapekit.options import require_at_least


@dataclass(frozen=True)
class CurvatureFeatures:
    """Mean and Gaussian curvature, shape index and curvedness, at each of several scales.

    Four channels a scale, for a copy of unit area. The first scale is not smoothed; the next
    blur over 1%, 3%, 9% and so on of the square root of the area.
    """

    name = "curvature"
    invariant_to = ("rigid motion", "scale")
    scales: int = 3

    def __post_init__(self) -> None:
        require_at_least(self, scales=1)

    def __call__(self, shape: shapekit.Shape) -> np.ndarray:
        principal = np.column_stack(shape.curvatures) * shape.area**0.5
        levels = [principal]
        for radius in 0.01 * 3.0 ** np.arange(self.scales - 1):
            heat = geometry.Cholesky(shape.mass / shape.area + radius**2 * shape.laplacian)
            levels.append(heat.solve(shape.mass @ principal / shape.area))
        return np.hstack([_features(*level.T) for level in levels])


def _features(low: np.ndarray, high: np.ndarray) -> np.ndarray:
    # The small constant keeps a flat region's shape index at 0, whatever the rounding.
    shape_index = 2 / np.pi * np.arctan2(low + high, high - low + 1e-3)
    return np.column_stack(
        [(low + high) / 2, low * high, shape_index, np.hypot(low, high) / 2**0.5]
    )
