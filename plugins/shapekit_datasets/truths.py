"""The forms that ground truth comes in."""

from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

import shapekit
from shapekit import io
from shapekit.cache import content_hash
from shapekit.files import reading

from .dataset import Specimen, Truth, same_order
from .listing import Listing


def with_vts(specimens: list[Specimen], listing: Listing) -> list[Specimen] | None:
    """With the truth of their `.vts` files, or None if there are none."""
    files = [listing.companion(each.path, ".vts") for each in specimens]
    if not any(files):
        return None
    completed = []
    for specimen, file in zip(specimens, files, strict=True):
        if file is None:
            raise shapekit.ShapekitError(
                f"{specimen.path}: it has no {specimen.path.stem}.vts, as the other meshes do; "
                "add that file or move the mesh away"
            )
        mirror = listing.companion(specimen.path, ".sym.vts")
        twins = partial(_vts_twins, file, mirror) if mirror else None
        completed.append(replace(specimen, truth=partial(_vts, file), twins=twins))
    return completed


def by_shared_order(specimens: list[Specimen]) -> list[Specimen]:
    """With a truth for those that have the same triangles as another, and so its vertex order."""
    keys = [_connectivity(each.load()) for each in specimens]
    return [
        replace(each, truth=same_order, template=specimens[keys.index(key)].name)
        if keys.count(key) > 1
        else each
        for each, key in zip(specimens, keys, strict=True)
    ]


def vertex_columns(path: Path, shape: shapekit.Shape, columns: int = 1) -> np.ndarray:
    """A table that counts from 1, as (columns, rows) indices. The first column is `shape`'s."""
    table = io.read_table(path)
    with reading(path):
        values = table.values(table.without_row_numbers() if columns == 1 else None)
        if values.shape[1] != columns:
            raise shapekit.ShapekitError(f"it has {values.shape[1]} columns; give {columns}")
        shape.checked_indices(values[:, 0], "entry", first=1)
    return values.astype(np.int64).T - 1


def landmark_truth(path: Path, names: list[str], shape: shapekit.Shape) -> Truth:
    """The vertices nearest to a file's points. Given `names`, they are numbered in that order."""
    from scipy.spatial import KDTree

    landmarks = io.read_landmarks(path)
    with reading(path):
        points = shapekit.transfer.locate_landmarks(landmarks, shape)[0]
    numbers = np.array([names.index(n) for n in landmarks.names] if names else range(len(points)))
    placed = np.isfinite(points).all(axis=1)
    kept = np.flatnonzero(shape.repair.kept)
    return Truth(kept[KDTree(shape.vertices[kept]).query(points[placed])[1]], numbers[placed])


def _vts(path: Path, shape: shapekit.Shape) -> Truth:
    (vertices,) = vertex_columns(path, shape)
    return Truth(vertices, np.arange(len(vertices)))


def _vts_twins(path: Path, mirror: Path, shape: shapekit.Shape) -> tuple[np.ndarray, np.ndarray]:
    return _vts(path, shape).paired_with(_vts(mirror, shape))


def _connectivity(shape: shapekit.Shape) -> str:
    corners = np.sort(shape.faces, axis=1)
    return content_hash(corners[np.lexsort(corners.T)], np.array([len(shape.vertices)]))
