"""Shape-difference operators (Rustamov et al. 2013): what a map does to areas and to angles."""

from dataclasses import dataclass

import numpy as np

import shapekit
from shapekit import geometry, maps
from shapekit.api.loading import ShapeLike
from shapekit.files import PathLike
from shapekit.viewer.figures import draw_shape, panels

VERTICES = 6000
HEADROOM = 3  # a function of the source needs more of the target's eigenfunctions than of its own
DECAY = 3.0  # of the last eigenfunction, in the bumps that probe each place


@dataclass(frozen=True, eq=False)
class ShapeDifferences:
    """Two (k, k) operators on the source's eigenfunctions, which an isometry leaves as identities.

    For each source vertex, `area_change` and `conformal_change` are the base-2 logarithms of the
    factor by which the map changes the mass, and the Dirichlet energy, of a bump around it.
    """

    source: shapekit.Shape
    area: np.ndarray
    conformal: np.ndarray
    area_change: np.ndarray
    conformal_change: np.ndarray

    def plot(self, path: PathLike) -> None:
        with panels(path, 1, 2, (4.2, 3.6)) as ((left, right),):
            draw_shape(left, self.source, self.area_change, "area (log2 of the ratio)")
            draw_shape(right, self.source, self.conformal_change, "angles (log2 of the energy)")


def shape_differences(
    source: ShapeLike | shapekit.Correspondence,
    target: ShapeLike = None,
    eigenfunctions: int = 60,
    keep_size: bool = False,
) -> ShapeDifferences:
    """How the target differs from the source, given both shapes or the map between them.

    Both are taken to have the same area, unless `keep_size`.
    """
    if not 2 <= eigenfunctions <= 200:
        raise shapekit.ShapekitError(f"ask for 2 to 200 eigenfunctions, not {eigenfunctions}")
    found = source if target is None else shapekit.match(source, target)
    first, second = found.shapes
    back = found.reverse
    here = maps.prepare(first, VERTICES, eigenfunctions)
    there = maps.prepare(second, VERTICES, HEADROOM * eigenfunctions)
    basis = here.lift(here.basis)

    # The proxy's vertices need not be the file's: a tiny mesh is subdivided.
    triangles, weights = second.closest_points(
        there.shape.vertices, second.repair.original_vertex[there.origin]
    )
    carried = geometry.interpolate(back.pull(basis), second.faces[triangles], weights)
    functional = (there.basis.T * there.areas) @ np.nan_to_num(carried)

    area = functional.T @ functional * (second.area / first.area if keep_size else 1)
    energy = (functional.T * there.eigenvalues) @ functional
    conformal = np.eye(eigenfunctions)  # the constant function has no energy to change
    conformal[1:, 1:] = energy[1:, 1:] / here.eigenvalues[1:, None]

    bumps = here.basis * np.exp(-DECAY * here.eigenvalues / here.eigenvalues[-1])
    after = np.column_stack([np.sum(bumps @ each * bumps, axis=1) for each in (area, energy)])
    before = bumps**2 @ np.column_stack([np.ones(eigenfunctions), here.eigenvalues])
    changes = here.lift(np.log2(np.maximum(after / before, 1e-6)))
    return ShapeDifferences(first, area, conformal, *changes.T)
