"""The mean shape and its modes of variation."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

import shapekit
from shapekit.cache import cached
from shapekit.files import PathLike

from ..scenes import Morph, show
from .alignment import Alignment, centroid_size, procrustes, turned_onto
from .evaluation import Evaluation, evaluate
from .spaces import LinearSpace, PoseSpace
from .specimens import Specimens, gathered

SPACES = "linear", "pose"
NEGLIGIBLE = 1e-12  # of the first mode's variance, or of a typical specimen's squared size
REACH = 3  # standard deviations, at the ends of a slider


@dataclass(frozen=True, eq=False, repr=False)
class ShapeModel:
    """(k, d) orthonormal `modes` in the tangent space at the mean, and (s, k) `scores` on them."""

    specimens: Specimens
    alignment: Alignment
    space: LinearSpace | PoseSpace
    modes: np.ndarray
    scores: np.ndarray

    def __repr__(self) -> str:
        return f"<ShapeModel: {len(self.names)} specimens, {len(self.modes)} modes>"

    @property
    def names(self) -> list[str]:
        return self.specimens.names

    @property
    def variances(self) -> np.ndarray:
        return self.scores.var(axis=0, ddof=1)

    @property
    def explained(self) -> np.ndarray:
        """Each mode's share of the variance."""
        return self.variances / self.variances.sum()

    @cached
    def mean(self) -> shapekit.Shape:
        return self.shape_at([])

    @cached
    def evaluation(self) -> Evaluation:
        return evaluate(self.scores)

    def shape_at(self, scores: ArrayLike) -> shapekit.Shape:
        """The shape with these scores on the first modes."""
        scores, template = np.atleast_1d(scores), self.specimens.template
        if len(scores) > len(self.modes):
            raise shapekit.ShapekitError(f"there are {len(self.modes)} modes; ask for no more")
        points = self.space.exp(scores @ self.modes[: len(scores)])
        if (original := self.specimens.original) and not original.is_cloud:
            return shapekit.Shape(original.lift(points), original.polygons, path=template.path)
        return shapekit.Shape(points, template.faces, path=template.path)

    def along(self, mode: int, deviations: float) -> shapekit.Shape:
        """The mean, moved by so many standard deviations along a mode that counts from 0."""
        spreads = self.variances**0.5
        return self.shape_at([0] * mode + [deviations * spreads[min(mode, len(spreads) - 1)]])

    def morphs(self, reach: float = REACH) -> list[Morph]:
        def morph(mode: int) -> Morph:
            return Morph(
                f"mode {mode + 1} ({self.explained[mode]:.0%})",
                lambda time: self.along(mode, reach * (2 * time - 1)),
                lambda time: f"{reach * (2 * time - 1):+.1f} SD",
            )

        return [morph(mode) for mode in range(len(self.modes))]

    def show(self) -> None:
        """Open a window with a slider along each mode."""
        show(self.morphs())

    def save(self, folder: PathLike) -> list[Any]:
        """Write the tables, the mean and the plots. Returns the files."""
        from .reporting import write_model

        return write_model(self, folder)


def shape_model(
    source: Any,
    space: str = "linear",
    *,
    keep_size: bool = False,
    landmarks: bool = False,
    exclude: Iterable[str] = (),
) -> ShapeModel:
    """PCA, or in the `space` "pose" principal geodesic analysis (Fletcher et al. 2004).

    `source` is the output of `match_all`, or a folder or list of meshes in one vertex order.
    """
    if space not in SPACES:
        raise shapekit.ShapekitError(f"no space is named {space!r}; choose from linear, pose")
    if space == "pose" and landmarks:
        raise shapekit.ShapekitError("the pose space needs whole meshes; leave out the landmarks")
    specimens = gathered(source, landmarks, exclude)
    template = specimens.template
    alignment = procrustes(specimens.points, specimens.mirrored, keep_size, template.vertices)
    size = alignment.centroid_sizes.mean()
    rest = turned_onto(template.vertices * size / centroid_size(template.vertices), alignment.mean)
    manifold: LinearSpace | PoseSpace = (
        PoseSpace(alignment.points, rest, template.faces)
        if space == "pose"
        else LinearSpace(alignment.points)
    )
    if alignment.distances.max() ** 2 < NEGLIGIBLE:
        raise shapekit.ShapekitError("the specimens all have one shape; give some that differ")

    tangents = np.array([manifold.log(each) for each in alignment.points])
    tangents -= tangents.mean(axis=0)
    squares, axes = (each[..., ::-1] for each in np.linalg.eigh(tangents @ tangents.T))
    real = squares > NEGLIGIBLE * squares[0]
    axes, lengths = axes[:, real], squares[real] ** 0.5
    axes = axes * np.sign(axes[np.abs(axes).argmax(axis=0), np.arange(len(lengths))])
    return ShapeModel(specimens, alignment, manifold, (axes / lengths).T @ tangents, axes * lengths)
