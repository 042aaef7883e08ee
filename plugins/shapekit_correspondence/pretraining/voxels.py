"""Between surfaces and grids of voxels."""

from dataclasses import dataclass

import numpy as np
import pyvista

from shapekit import geometry
from shapekit.geometry.vectors import area_from_above, vector, weights_from_above


@dataclass(frozen=True)
class Grid:
    corner: np.ndarray
    step: float
    counts: tuple[int, ...]

    @classmethod
    def around(cls, points: np.ndarray, step: float) -> "Grid":
        corner = points.min(axis=0) - 4 * step
        return cls(corner, step, tuple(((points.max(axis=0) - corner) / step + 5).astype(int)))

    def filled(self, vertices: np.ndarray, faces: np.ndarray) -> np.ndarray:
        """How much of each voxel is inside a closed mesh, which may pass through itself."""
        crossings = np.zeros(self.counts, np.float32)
        _cross((vertices[faces] - self.corner) / self.step, crossings)
        return np.cumsum(crossings, axis=2).clip(0, 1)

    def surface(self, inside: np.ndarray, level: float) -> tuple[np.ndarray, np.ndarray]:
        """The vertices and outward faces around where `inside` is over `level`."""
        image = pyvista.ImageData(dimensions=self.counts[::-1])
        image["inside"] = inside.ravel()
        mesh = image.contour([level], method="flying_edges")
        vertices = self.corner + self.step * np.asarray(mesh.points, float)[:, ::-1]
        faces = np.array(mesh.regular_faces, np.int64)
        volume = np.sum(geometry.area_vectors(vertices, faces) * vertices[faces[:, 0]])
        return vertices, faces if volume > 0 else faces[:, ::-1].copy()


@geometry.kernel
def _cross(triangles: np.ndarray, crossings: np.ndarray) -> None:
    """Note where each ray along the last axis enters and leaves."""
    for corners in triangles:
        a, b, c = vector(corners, 0), vector(corners, 1), vector(corners, 2)
        side = np.sign(area_from_above(a, b, c))
        for x in range(int(min(a[0], b[0], c[0])) + 1, int(max(a[0], b[0], c[0])) + 1):
            for y in range(int(min(a[1], b[1], c[1])) + 1, int(max(a[1], b[1], c[1])) + 1):
                u, v, w = weights_from_above(a, b, c, x + 1e-7, y + 2e-7)  # never on an edge
                if u >= 0 and v >= 0 and w >= 0:
                    depth = u * a[2] + v * b[2] + w * c[2] + 0.5
                    crossings[x, y, int(depth)] -= side * (1 - depth % 1)
                    crossings[x, y, int(depth) + 1] -= side * (depth % 1)
