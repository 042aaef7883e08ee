"""The prepare step: a small, connected stand-in for a shape, and the way back from it."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from .. import geometry
from ..cache import cached
from ..shape import CleanShape, Shape

PROXY_VERTICES = 3000
FEWEST_VERTICES = 700
COARSE_VERTICES = 700
EIGENFUNCTIONS = 100


@dataclass(frozen=True, eq=False)
class Proxy:
    """`shape` stands in for `full`, in the same pose and units.

    The cached quantities are those of a centred copy of unit area, so two proxies' compare.
    """

    full: Shape
    shape: CleanShape
    home: np.ndarray  # for each vertex of full.clean, a proxy vertex close by
    origin: np.ndarray  # for each proxy vertex, a vertex of full.clean at it or close by

    def __len__(self) -> int:
        return len(self.shape.vertices)

    @cached
    def points(self) -> np.ndarray:
        centre = self.areas @ self.shape.vertices
        return (self.shape.vertices - centre) / self.size

    @cached
    def size(self) -> float:
        return self.shape.area**0.5

    @cached
    def areas(self) -> np.ndarray:
        shape = self.shape
        areas = geometry.sum_at_vertices(geometry.face_areas(shape.vertices, shape.faces), shape.faces, len(self))
        return areas / areas.sum()

    @property
    def normals(self) -> np.ndarray:
        return self.shape.normals

    @cached
    def eigenvalues(self) -> np.ndarray:
        return self.shape.spectrum(EIGENFUNCTIONS).values * self.size**2

    @cached
    def basis(self) -> np.ndarray:
        return (self.shape.spectrum(EIGENFUNCTIONS).vectors * self.size).astype(np.float32)

    @cached
    def coarse(self) -> Proxy:
        """A far smaller proxy of this one, for trying many maps quickly."""
        kept, faces, home = geometry.decimate(self.shape.vertices, self.shape.faces, COARSE_VERTICES)
        return _Coarse(self.shape, CleanShape(self.shape.vertices[kept], faces), home, kept, self)


@dataclass(frozen=True, eq=False)
class _Coarse(Proxy):
    fine: Proxy

    @cached
    def points(self) -> np.ndarray:
        return self.fine.points[self.origin]

    @cached
    def size(self) -> float:
        return self.fine.size

    @cached
    def eigenvalues(self) -> np.ndarray:
        return self.fine.eigenvalues

    @cached
    def basis(self) -> np.ndarray:
        return self.fine.basis[self.origin]


def prepare(shape: Shape, vertices: int = PROXY_VERTICES) -> Proxy:
    """A proxy with at most about this many vertices."""
    points, faces = shape.clean.vertices, shape.clean.faces
    home = origin = np.arange(len(points))
    while len(points) < FEWEST_VERTICES:
        points, faces, parents = geometry.subdivide(points, faces)
        origin = origin[parents]
    if len(points) > vertices:
        kept, faces, merged_into = geometry.decimate(points, faces, vertices)
        points, home, origin = points[kept], merged_into[home], origin[kept]
    return Proxy(shape, CleanShape(points, geometry.bridge_pieces(points, faces), path=shape.path), home, origin)
