"""Kendall's shape space: labelled points in 3D, whatever their place, size and rotation."""

from dataclasses import dataclass

import numpy as np

from shapekit import geometry

from .space import Sphere


@dataclass(frozen=True)
class Kendall(Sphere):
    def from_points(self, points: np.ndarray) -> np.ndarray:
        """A row for each of (m, p, 3) configurations."""
        rows = (points - points.mean(axis=1, keepdims=True)).reshape(len(points), -1)
        return rows / np.linalg.norm(rows, axis=1, keepdims=True)

    def aligned(self, base: np.ndarray, points: np.ndarray) -> np.ndarray:
        each = points.reshape(len(points), -1, 3)
        turns = geometry.closest_rotation(base.reshape(-1, 3).T @ each)
        return (each @ turns.swapaxes(1, 2)).reshape(points.shape)
