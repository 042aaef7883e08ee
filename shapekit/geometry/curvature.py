"""Curvatures, from how the normals turn across the surface."""

from typing import NamedTuple

import numpy as np

from .measures import vertex_gradients, vertex_normals


class Curvatures(NamedTuple):
    """(n,) principal curvatures, positive where the surface is convex."""

    minimum: np.ndarray
    maximum: np.ndarray

    @property
    def mean(self) -> np.ndarray:
        return (self.minimum + self.maximum) / 2

    @property
    def gaussian(self) -> np.ndarray:
        return self.minimum * self.maximum


def principal_curvatures(vertices: np.ndarray, faces: np.ndarray) -> Curvatures:
    """The eigenvalues of the shape operator, which is the gradient of the vertex normals."""
    normals = vertex_normals(vertices, faces)
    tangent = np.eye(3) - normals[:, :, None] * normals[:, None, :]
    operator = tangent @ vertex_gradients(vertices, faces, normals) @ tangent
    operator = (operator + operator.swapaxes(1, 2)) / 2
    mean = np.einsum("nii->n", operator) / 2
    spread = np.sqrt(np.maximum(np.einsum("nij,nij->n", operator, operator) / 2 - mean**2, 0))
    return Curvatures(mean - spread, mean + spread)
