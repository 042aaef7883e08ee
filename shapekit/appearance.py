"""What a mesh file holds besides positions and triangles, kept for writing it back."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

GREY = 190  # where there is no match


class Polygons(NamedTuple):
    """Faces of any size: `sizes[i]` vertex indices each, laid end to end in `corners`."""

    sizes: np.ndarray
    corners: np.ndarray

    @classmethod
    def regular(cls, faces: np.ndarray) -> "Polygons":
        """From (m, size) faces."""
        return cls(np.full(len(faces), faces.shape[1]), faces.ravel())

    def fans(self) -> np.ndarray:
        """(m, 3) positions in `corners`: each polygon as a fan of triangles, in order."""
        if np.all(self.sizes == 3):
            return np.arange(len(self.corners)).reshape(-1, 3)
        counts = np.maximum(self.sizes - 2, 0)
        hubs = np.repeat(np.cumsum(self.sizes) - self.sizes, counts)
        steps = np.arange(counts.sum()) - np.repeat(np.cumsum(counts) - counts, counts)
        return np.column_stack([hubs, hubs + steps + 1, hubs + steps + 2])

    def unstripped(self) -> "Polygons":
        """The triangles of these read as strips, which a corner of -1 also ends."""
        corners = np.insert(self.corners.astype(float), np.cumsum(self.sizes, dtype=int), -1)
        positions = np.arange(len(corners))
        along = positions - np.maximum.accumulate(np.where(corners < 0, positions, -1))
        backwards = along[:-2] % 2 == 0
        a, b, c = corners[:-2], corners[1:-1], corners[2:]
        faces = np.column_stack([np.where(backwards, b, a), np.where(backwards, a, b), c])
        return self.regular(faces[~np.any(faces == -1, axis=1) & (a != b) & (b != c) & (c != a)])


@dataclass(frozen=True)
class Material:
    """A surface's colour, from 0 to 1, and its image: a file, or the encoded bytes of one."""

    name: str
    color: tuple[float, ...] | None = None
    texture: Path | bytes | None = None


@dataclass(frozen=True, eq=False)
class Appearance:
    """Whatever a file does not have is None."""

    colors: np.ndarray | None = None  # (n, 3) uint8, for each vertex
    uvs: np.ndarray | None = None  # (corners, 2), for each polygon corner; v points up
    materials: tuple[Material, ...] = ()
    polygon_materials: np.ndarray | None = None  # for each polygon, an index in materials or -1

    def without_missing_textures(self) -> "Appearance":
        """Meshes often travel without their images."""
        gone = [m for m in self.materials if isinstance(m.texture, Path) and not m.texture.exists()]
        materials = (replace(m, texture=None) if m in gone else m for m in self.materials)
        return replace(self, materials=tuple(materials))


def with_grey(colors: np.ndarray) -> np.ndarray:
    """uint8 colours from ones that run to 255, with NaN where there is no match."""
    return np.nan_to_num(colors, nan=GREY).round().astype(np.uint8)


def as_bytes(colors: np.ndarray) -> np.ndarray:
    """(n, 3) uint8 colours from (n, 3 or 4) ones that run to 1, to 255 or, as uint16, to 65535."""
    colors = np.nan_to_num(colors[:, :3])
    is_share = colors.dtype.kind == "f" and colors.max(initial=0) <= 1
    full = 1 if is_share else 65535 if colors.dtype == np.uint16 else 255
    return np.round(colors.astype(float).clip(0, full) * (255 / full)).astype(np.uint8)
