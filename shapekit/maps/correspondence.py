"""The result of a match, on the files' own vertices."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from .. import geometry
from ..errors import ShapekitError
from ..files import PathLike, check_output
from ..io import StoredMap, write_map
from ..shape import Shape


@dataclass(frozen=True, eq=False, repr=False)
class Correspondence:
    """For each vertex of the source, its place on the target.

    `source` and `target` are None for a map that was loaded without its shapes.
    """

    stored: StoredMap
    source: Shape | None = None
    target: Shape | None = None

    def __repr__(self) -> str:
        matched = f"{self.matched.sum()} of {len(self.indices)} source vertices"
        return f"<Correspondence: {matched}, quality {self.quality:.2f}>"

    @property
    def indices(self) -> np.ndarray:
        """(n,) the nearest target vertex, or -1."""
        return self.stored.forward.indices

    @property
    def matched(self) -> np.ndarray:
        return self.indices >= 0

    @property
    def triangles(self) -> np.ndarray:
        """(n,) the row of `target.surface.faces` that holds the exact place, or -1."""
        return self.stored.forward.triangles

    @property
    def weights(self) -> np.ndarray:
        """(n, 3) that triangle's barycentric weights, or NaN."""
        return self.stored.forward.weights

    @property
    def points(self) -> np.ndarray:
        """(n, 3) the exact place, in the target's coordinates, or NaN."""
        return self.stored.forward.points

    @property
    def confidence(self) -> np.ndarray:
        """(n,) from 0 to 1. NaN for a map from a text file, which does not say."""
        return self.stored.forward.confidence

    @property
    def quality(self) -> float:
        """From 0 to 1 for the whole pair, and under 0.5 for a poor match."""
        return self.stored.quality

    @property
    def mirrored(self) -> bool:
        """Whether the map is a reflection, as from a left bone to a right one."""
        return self.stored.mirrored

    @property
    def reverse(self) -> Correspondence:
        """The map from the target back to the source."""
        stored = self.stored
        if stored.backward is None:
            raise ShapekitError("this map runs one way; load it with its source and target")
        back = replace(stored, forward=stored.backward, backward=stored.forward)
        return Correspondence(back, self.target, self.source)

    def pull(self, values: ArrayLike, labels: bool = False) -> np.ndarray:
        """Values given for each target vertex, on the source. NaN where there is no match.

        Labels are never interpolated, and are -1 (or empty text) where there is no match.
        """
        values, forward = np.asarray(values), self.stored.forward
        count = len(self.stored.backward.indices) if self.stored.backward else None
        given = len(values) if values.ndim else 0
        if given != (count or max(given, self.indices.max() + 1)):
            raise ShapekitError(
                f"pull takes a value for each of the target's {count or 'many'} vertices, not "
                f"{given}; for values on the source, use .reverse.pull"
            )
        if labels or values.dtype.kind not in "biufc":
            return _pull_labels(values, self.indices)
        pulled = geometry.interpolate(values, forward.corners, forward.weights)
        # A NaN at a corner with no weight must not spread.
        exact = np.flatnonzero(forward.weights.max(axis=1) == 1)
        pulled[exact] = values[self.indices[exact]]
        return pulled

    @property
    def shapes(self) -> tuple[Shape, Shape]:
        """The source's and the target's `surface`, for work that cannot do without them."""
        if self.source is None or self.target is None:
            raise ShapekitError("this needs the map's shapes; use load_map(path, source, target)")
        return self.source.surface, self.target.surface

    def show(self, **options: Any) -> Any:
        """View both shapes side by side. See `shapekit.view`."""
        from ..viewer import view

        return view(self, **options)

    def save(self, path: PathLike, one_based: bool = False) -> None:
        """Write `.npz` with everything in it, or else `indices`: as `.npy`, or a line each.

        `one_based` applies to those two; an `.npz` always counts from 0.
        """
        check_output(path, [shape.path for shape in (self.source, self.target) if shape])
        write_map(path, self.stored, one_based)


def _pull_labels(labels: np.ndarray, indices: np.ndarray) -> np.ndarray:
    pulled, missing = labels[indices], indices < 0
    if missing.any():
        if pulled.dtype.kind in "bu":
            pulled = pulled.astype(np.int64)
        pulled[missing] = -1 if pulled.dtype.kind in "ifc" else ""
    return pulled
