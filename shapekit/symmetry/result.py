"""A shape's symmetry, on the file's own vertices."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from .. import maps
from ..cache import cached
from ..errors import ShapekitError
from ..files import PathLike
from ..io import OneWay, StoredMap
from ..parallel import single_threaded_blas
from ..shape import Shape
from .asymmetry import Asymmetry, measure_asymmetry
from .composition import MOST_SYMMETRIES, coarsened, kind_and_order
from .midline import side_field, zero_curves
from .motion import EXACT, Motion, axes_of_revolution, rigid_motion


class Line(NamedTuple):
    """An axis, or a plane by its normal, in the file's coordinates."""

    point: np.ndarray
    direction: np.ndarray


@dataclass(frozen=True, eq=False, repr=False)
class Symmetry:
    """A map of a shape onto itself: the first of `detected`. Each property is found on demand."""

    pair: maps.Pair
    detected: list[maps.ProxyMap]

    def __repr__(self) -> str:
        return f"<Symmetry of {self.shape.name}: {self.kind}>"

    @property
    def shape(self) -> Shape:
        return self.pair.source.full

    @property
    def found(self) -> bool:
        return bool(self.detected)

    @cached
    def map(self) -> maps.Correspondence:
        """The shape's correspondence with itself. With no symmetry, nothing in it is matched."""
        if not self.found:
            count = len(self.shape.vertices)
            nothing = OneWay.of_indices(np.full(count, -1))
            nothing = replace(nothing, hash=self.shape.hash, confidence=np.zeros(count))
            return maps.Correspondence(StoredMap(nothing, nothing, 0.0), self.shape, self.shape)
        with single_threaded_blas():
            return maps.lift(self._fine)

    @property
    def indices(self) -> np.ndarray:
        """(n,) each vertex's twin, or -1."""
        return self.map.indices

    @property
    def confidence(self) -> np.ndarray:
        return self.map.confidence

    @property
    def quality(self) -> float:
        return self.map.quality

    @property
    def extent(self) -> float:
        """The share of the area that has a twin: under 1 for a partial symmetry."""
        return 1 - float(self.shape.vertex_areas[~self.map.matched].sum() / self.shape.mass.trace())

    @property
    def kind(self) -> str:
        """One of reflection, rotation, rotoreflection and none."""
        return self._kind_and_order[0]

    @property
    def order(self) -> int:
        """How many times over it makes the identity."""
        return self._kind_and_order[1]

    @cached
    def continuous(self) -> str | None:
        """If every turn is a symmetry, about what: an "axis", or as for a sphere, a "point"."""
        if len(self._revolution):
            return "axis" if len(self._revolution) == 1 else "point"
        return "axis" if len(self.detected) > MOST_SYMMETRIES else None

    @cached
    def others(self) -> list[Symmetry]:
        """The shape's further symmetries, unless they are continuous."""
        further = self.detected[1:]
        return [Symmetry(self.pair, [each]) for each in further if not self.continuous]

    @property
    def plane(self) -> Line | None:
        """The mirror, if it is a rigid reflection."""
        if self._motion and self.kind == "reflection":
            return self._line(self._motion.centre, self._motion.direction)
        return None

    @property
    def axis(self) -> Line | None:
        """The axis of revolution, or that of a rigid rotation or rotoreflection."""
        if len(self._revolution) == 1 and (self.plane or not self._motion):
            return self._line(np.zeros(3), self._revolution[0])
        if self._motion and self.kind != "reflection":
            return self._line(self._motion.centre, self._motion.direction)
        return None

    @cached
    def sides(self) -> np.ndarray:
        """(n,) 0 or 1. Side 1 is the higher along the file's axis in which they differ most."""
        return (self._side_field > 0).astype(np.int64)

    @cached
    def midline(self) -> list[np.ndarray]:
        """The (p, 3) curves between the sides, the longest first."""
        return zero_curves(self.shape, self._side_field[self.shape.repair.original_vertex])

    def asymmetry(self, rigid: bool = False) -> Asymmetry:
        """How far each vertex stands out from its twin. See `measure_asymmetry`."""
        self._require("measure asymmetry", self.found)
        return measure_asymmetry(self.map, rigid)

    def mirror_labels(self, labels: ArrayLike, side: int | None = None) -> np.ndarray:
        """(n,) labels, with those of one side copied to the other.

        By default that is the side with less of the commonest label, taken as the background.
        """
        labels, sides = np.asarray(labels), self.sides
        twins = self.map.pull(labels, labels=True)
        if side is None:
            _, numbers, counts = np.unique(labels, axis=0, return_inverse=True, return_counts=True)
            marked = self.shape.vertex_areas * (numbers.ravel() != counts.argmax())
            side = int(np.bincount(sides, marked).argmax())
        if side not in (0, 1):
            raise ShapekitError(f"the side is 0 or 1, not {side!r}")
        return np.where((sides != side) & self.map.matched, twins.T, labels.T).T.astype(
            labels.dtype
        )

    def save(self, path: PathLike, one_based: bool = False) -> None:
        self.map.save(path, one_based)

    def show(self, **options: Any) -> Any:
        """View it. See `shapekit.view`."""
        from ..viewer import view

        return view(self, **options)

    @cached
    def _coarse(self) -> maps.ProxyMap:
        return coarsened(self.detected[0])

    @cached
    def _fine(self) -> maps.ProxyMap:
        if self.detected[0].pair is self.pair:
            return self.detected[0]
        if self._motion and self._motion.residual < EXACT:
            return replace(self._motion.as_map(self.pair), overlap=self._coarse.overlap)
        return maps.register_both_ways(self._coarse.on(self.pair))

    @cached
    def _kind_and_order(self) -> tuple[str, int]:
        return kind_and_order(self._coarse) if self.found else ("none", 1)

    @cached
    def _motion(self) -> Motion | None:
        return rigid_motion(self._coarse, self.pair.source) if self.found else None

    @cached
    def _revolution(self) -> np.ndarray:
        return axes_of_revolution(self.pair.source) if self.found else np.empty((0, 3))

    @cached
    def _side_field(self) -> np.ndarray:
        self._require("tell sides apart", self.kind == "reflection", "reflection")
        return self.pair.source.lift(side_field(self._fine))

    def _line(self, point: np.ndarray, direction: np.ndarray) -> Line:
        return Line(self.pair.source.centre + self.pair.source.size * point, direction)

    def _require(self, purpose: str, holds: bool, needed: str = "symmetry") -> None:
        if not holds:
            raise ShapekitError(f"{self.shape.name}: it has no {needed} by which to {purpose}")
