"""Shapes between two poses."""

from dataclasses import dataclass

import numpy as np

import shapekit
from shapekit.api.loading import ShapeLike
from shapekit.files import PathLike

from ..scenes import Morph, plot_morphs, show
from .spaces import PoseSpace


@dataclass(frozen=True, eq=False, repr=False)
class Interpolation:
    """Call it with a time: 0 gives the source, and 1 its mesh in the target's form and size."""

    source: shapekit.Shape
    space: PoseSpace
    ends: np.ndarray  # two tangents
    growth: float  # apart from the pose, since the files may not share their units

    def __call__(self, time: float) -> shapekit.Shape:
        source, centre = self.source, self.space.mean.mean(axis=0)
        points = self.space.exp(np.array([1 - time, time]) @ self.ends)
        points = centre + self.growth**time * (points - centre)
        return shapekit.Shape(source.lift(points), source.polygons, source.appearance, source.path)

    def plot(self, path: PathLike) -> None:
        plot_morphs(path, self._morphs, np.linspace(0, 1, 5))

    def show(self) -> None:
        """Open a window with a slider."""
        show(self._morphs)

    @property
    def _morphs(self) -> list[Morph]:
        return [Morph("interpolation", self, lambda time: f"{time:.0%}")]


def interpolate(
    source: ShapeLike | shapekit.Correspondence, target: ShapeLike = None, same_order: bool = False
) -> Interpolation:
    """The geodesic from one pose to another, along which limbs swing and keep their length.

    The shapes are matched first, unless they have the `same_order` of vertices or `source` is a
    map. Every frame stands where the source does.
    """
    if same_order:
        start, end = (shapekit.load(each).surface for each in (source, target))
        if len(start.vertices) != len(end.vertices):
            raise shapekit.ShapekitError(
                f"{start.name} and {end.name} differ in their numbers of vertices; let them be "
                "matched instead"
            )
        goal = end.vertices
    else:
        found = source if target is None else shapekit.match(source, target)
        start, end = found.shapes
        if not found.matched[start.repair.kept].all():
            raise shapekit.ShapekitError(
                f"{end.name}: part of {start.name} has no match on it; give two whole shapes"
            )
        goal = shapekit.transfer.wrap(found).vertices * [-1 if found.mirrored else 1, 1, 1]
    growth = (end.area / start.area) ** 0.5
    ends = np.array([start.clean.vertices, goal[start.repair.original_vertex] / growth])
    space = PoseSpace(ends, ends[0], start.clean.faces)
    return Interpolation(start, space, np.array([space.log(each) for each in ends]), growth)
