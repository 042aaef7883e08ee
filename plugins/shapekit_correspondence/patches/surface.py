"""A target on which a point finds its partner in constant time."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from shapekit import geometry, maps
from shapekit.geometry.vectors import Vector

CELL, MOST_CELLS = 0.012, 500_000  # on a shape of unit area
REACH = 4  # in cells
FACING = 0.3  # the least cosine between a normal and an axis whose grid holds it


class Surface(NamedTuple):
    points: np.ndarray  # (n, 3)
    normals: np.ndarray  # (n, 3)
    turning: np.ndarray  # (3n, 3) gradients of the normals' coordinates
    on_rim: np.ndarray  # (n,)
    grids: np.ndarray  # (6, x, y, z) the closest vertex that faces along each half axis, or -1
    corner: np.ndarray
    cell: float

    @classmethod
    def of(cls, proxy: maps.Proxy) -> Surface:
        points, normals = proxy.points.copy(), smooth_normals(proxy)
        turning = geometry.vertex_gradients(points, proxy.shape.faces, normals).reshape(-1, 3)
        extent = np.ptp(points, axis=0)
        cell = max(CELL, float(np.prod(extent + CELL) / MOST_CELLS) ** (1 / 3))
        corner = points.min(axis=0) - (REACH + 1) * cell
        grids = np.full((6, *(extent / cell + 2 * REACH + 3).astype(int)), -1, np.int32)
        for grid, cosines in zip(grids, np.vstack([normals.T, -normals.T]), strict=True):
            _fill(grid, (points - corner) / cell, np.flatnonzero(cosines > FACING))
        return cls(points, normals, turning, proxy.on_rim.copy(), grids, corner, cell)


def smooth_normals(proxy: maps.Proxy) -> np.ndarray:
    return geometry.normalised(proxy.blur(proxy.shape.normals, 1e-5)).astype(float)


@geometry.subroutine
def partner(
    grids: np.ndarray, corner: np.ndarray, cell: float, point: Vector, normal: Vector
) -> int:
    """A vertex close to the point that faces about the same way, or -1."""
    x = (point[0] - corner[0]) / cell
    y = (point[1] - corner[1]) / cell
    z = (point[2] - corner[2]) / cell
    if not (0 <= x < grids.shape[1] and 0 <= y < grids.shape[2] and 0 <= z < grids.shape[3]):
        return -1
    a, b, c = abs(normal[0]), abs(normal[1]), abs(normal[2])
    axis = 0 if a >= max(b, c) else 1 if b >= c else 2
    return grids[axis + 3 * (normal[axis] < 0), int(x), int(y), int(z)]


@geometry.kernel
def _fill(grid: np.ndarray, places: np.ndarray, vertices: np.ndarray) -> None:
    closest = np.full(grid.shape, np.float32(REACH**2))
    for vertex in vertices:
        a, b, c = places[vertex, 0], places[vertex, 1], places[vertex, 2]
        for x in range(int(a) - REACH, int(a) + REACH + 1):
            for y in range(int(b) - REACH, int(b) + REACH + 1):
                for z in range(int(c) - REACH, int(c) + REACH + 1):
                    gap = (x + 0.5 - a) ** 2 + (y + 0.5 - b) ** 2 + (z + 0.5 - c) ** 2
                    if gap < closest[x, y, z]:
                        closest[x, y, z], grid[x, y, z] = gap, vertex
