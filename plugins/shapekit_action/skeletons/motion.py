"""A skeleton clip."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from shapekit import ShapekitError
from shapekit.files import PathLike

from ..limits import USUAL_FPS, check_frames
from .layout import Layout, load_layout

MOST_JOINTS = 1000


@dataclass(frozen=True, eq=False, init=False, repr=False)
class Motion:
    """`positions` is (people, frames, joints, 2 or 3), with NaN where a joint was not seen.

    It may be given without the first axis, with each frame as one row, with zeros for NaN, and
    with a confidence after each joint's coordinates.
    """

    positions: np.ndarray
    layout: Layout
    fps: float

    def __init__(
        self, positions: ArrayLike, layout: PathLike | Layout | None = None, fps: float = USUAL_FPS
    ) -> None:
        known = None if layout is None else load_layout(layout)
        points = _as_people(np.asarray(positions), known)
        check_frames(points.shape[1], fps)
        if known and len(known.joints) != points.shape[2]:
            raise ShapekitError(f"it has {points.shape[2]} joints, but the layout is {known}")
        if points.shape[3] == 3 and _ends_with_confidence(points):
            points = np.where(points[..., 2:] > 0, points[..., :2], np.nan)
        points = points[..., :3].copy()
        layout = known or Layout.unknown(points.shape[2])
        points[~np.isfinite(points).all(axis=3)] = np.nan
        points[_zeros_that_are_gaps(points, layout)] = np.nan
        if np.isnan(points).all():
            raise ShapekitError("no joint is seen in any frame; leave this clip out")
        vars(self).update(positions=points, layout=layout, fps=float(fps))

    def __len__(self) -> int:
        return self.positions.shape[1]

    def __getitem__(self, frames: slice) -> "Motion":
        part = object.__new__(Motion)
        vars(part).update(vars(self), positions=self.positions[:, frames])
        return part

    def __repr__(self) -> str:
        return f"<Motion: {len(self)} frames at {self.fps:g} a second, in {self.layout}>"


def _as_people(array: np.ndarray, layout: Layout | None) -> np.ndarray:
    points = array
    if array.ndim == 2 and array.size:
        count = len(layout.joints) if layout else array.shape[1] // 3
        if count and array.shape[1] % count == 0:
            points = array.reshape(len(array), count, -1)
    points = points[None] if points.ndim == 3 else points
    is_usable = points.ndim == 4 and points.dtype.kind in "iuf" and points.size
    if not (is_usable and 2 <= points.shape[3] <= 4 and 2 <= points.shape[2] <= MOST_JOINTS):
        raise ShapekitError(
            f"its array is {array.dtype} {array.shape}; give numbers as frames x joints (2 to "
            f"{MOST_JOINTS:,}) x 2 or 3 coordinates, or name the joints with --layout"
        )
    return points.astype(float)


def _ends_with_confidence(points: np.ndarray) -> bool:
    """Whether the joints are pixels and a score from 0 to 1, as 2D pose estimators give."""
    seen = points[np.isfinite(points).all(axis=3)]
    return bool(seen.size and np.ptp(seen[:, :2]) > 20 and np.all(abs(seen[:, 2] - 0.55) <= 0.55))


def _zeros_that_are_gaps(points: np.ndarray, layout: Layout) -> np.ndarray:
    """(people, frames, joints): all but those of a joint that the others are measured from."""
    zeros = np.count_nonzero(points, axis=3) == 0
    others = points[0][~zeros[0] & ~np.isnan(points[0, ..., 0])]
    always = np.flatnonzero(zeros[0].all(axis=0))
    if len(others) and np.linalg.norm(others.mean(axis=0)) < 2 * np.linalg.norm(others.std(axis=0)):
        central = layout.having("hips", "spine", "neck")
        for origin in [at for at in always if at in central or not central][:1]:
            zeros[0, :, origin] = zeros[0].all(axis=1)
    return zeros
