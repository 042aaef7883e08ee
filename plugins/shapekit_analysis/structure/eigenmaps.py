"""Laplacian eigenmaps (Belkin and Niyogi 2003) of one surface, and of a collection."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import scipy.linalg
from scipy.sparse.csgraph import minimum_spanning_tree

import shapekit
from shapekit import maps
from shapekit.api.loading import ShapeLike
from shapekit.files import PathLike
from shapekit.viewer.figures import draw_mesh, panels, plot
from shapekit.viewer.palette import smooth_colors
from shapekit.viewer.posing import posed

from ..retrieval.search import ShapeIndex, retrieve
from ..scatter import scatter

VERTICES = 20_000
FAINTEST = 1e-3  # a weight, so that the graph stays in one piece


@dataclass(frozen=True, eq=False)
class ShapeEigenmap:
    """(n, d) `coordinates` for the vertices of `shape`, which its pose and size do not change."""

    shape: shapekit.Shape
    coordinates: np.ndarray

    def plot(self, path: PathLike) -> None:
        """The shape beside its first three coordinates, in like colours."""
        clean, kept = self.shape.clean, self.shape.repair.original_vertex
        image = np.column_stack([self.coordinates[kept], np.zeros((len(kept), 2))])[:, :3]
        colors = smooth_colors(clean)
        with panels(path, 1, 3) as ((left, *views),):
            draw_mesh(left, posed(self.shape)[kept], clean.faces, colors, "shape")
            for up, axes in enumerate(views, 1):
                axes.scatter(image[:, 0], image[:, up], 3, colors / 255, rasterized=True)
                axes.set(xlabel="coordinate 1", ylabel=f"coordinate {up + 1}")


@dataclass(frozen=True, eq=False)
class CollectionEigenmap:
    """A row of `coordinates` for each name. Shapes that are alike lie close together."""

    names: list[str]
    labels: list[str | None]
    coordinates: np.ndarray

    def plot(self, path: PathLike) -> None:
        with plot(path, 6, 4.5) as axes:
            scatter(axes, self.coordinates, self.names, self.labels)
            axes.set(xlabel="coordinate 1", ylabel="coordinate 2")


def shape_eigenmap(shape: ShapeLike, dimensions: int = 3) -> ShapeEigenmap:
    """The first Laplace-Beltrami eigenfunctions after the constant, at unit area."""
    shape = shapekit.load(shape).surface
    _check(dimensions, 500)
    proxy = maps.prepare(shape, VERTICES, dimensions + 1)
    return ShapeEigenmap(shape, _signed(proxy.lift(proxy.basis[:, 1:]).astype(float)))


def collection_eigenmap(
    source: PathLike | ShapeIndex, dimensions: int = 2, neighbours: int = 8, **options: Any
) -> CollectionEigenmap:
    """Of the graph that joins each shape to its nearest by a global descriptor.

    A spanning tree is added to it, so that groups far apart still have places. Other keywords
    go to `retrieve`.
    """
    index = source if isinstance(source, ShapeIndex) else retrieve(source, **options)
    if (count := len(index.specimens)) < 3 or neighbours < 1:
        raise shapekit.ShapekitError(f"{index.folder}: give 3 meshes or more, and some neighbours")
    _check(dimensions, count - 1)
    gaps = index.distances(index.vectors) + 1e-12  # to a spanning tree, 0 means no edge
    reaches = np.sort(gaps)[:, min(neighbours, count - 1)]
    joined = (gaps <= reaches) | (minimum_spanning_tree(gaps).toarray() > 0)
    weights = np.maximum(np.exp(-(gaps**2) / np.outer(reaches, reaches)), FAINTEST)
    weights *= (joined | joined.T) & ~np.eye(count, dtype=bool)
    degrees = np.diag(weights.sum(axis=1))
    vectors = scipy.linalg.eigh(degrees - weights, degrees, subset_by_index=[1, dimensions])[1]
    names, labels = [s.name for s in index.specimens], [s.label for s in index.specimens]
    return CollectionEigenmap(names, labels, _signed(vectors))


def _check(dimensions: int, most: int) -> None:
    if not 1 <= dimensions <= most:
        raise shapekit.ShapekitError(f"ask for 1 to {most} dimensions, not {dimensions}")


def _signed(vectors: np.ndarray) -> np.ndarray:
    return vectors * np.where(vectors.max(axis=0) < -vectors.min(axis=0), -1, 1)
