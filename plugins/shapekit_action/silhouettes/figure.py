"""Put silhouettes in one form: curves in shape space, charted about the training clips' mean."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..parts.timing import thinned
from ..spaces.curves import ClosedCurves
from ..trajectory import Trajectory, frames_kept
from .contours import Silhouettes

SPACE = ClosedCurves()
GOING = 0.3  # heights travelled, from which a figure has a direction


@dataclass(frozen=True, eq=False)
class Figure:
    """What a model knows of its training clips' silhouettes."""

    mean: np.ndarray

    @classmethod
    def of(cls, clips: Sequence[Silhouettes]) -> "Figure":
        few = [clips[at] for at in thinned(np.arange(len(clips)), 60)]
        return cls(
            SPACE.mean(np.vstack([SPACE.from_outlines(thinned(c.outlines, 3)) for c in few]))
        )

    def trajectory(self, clip: Silhouettes) -> Trajectory:
        """One that goes left is mirrored, and its `extras` say so."""
        shown = np.flatnonzero(clip.seen)
        clip = clip[shown[0] : shown[-1] + 1] if len(shown) else clip
        frames = frames_kept(len(clip), clip.fps) if len(clip) > 1 else [0, 0]
        travel = (clip.centres[frames] - clip.centres[0]) / clip.height
        way = int(np.sign(travel[-1, 0]) * (abs(travel[-1, 0]) > GOING))
        flip = np.array([way or 1, 1])
        points = SPACE.from_outlines(clip.outlines[frames] * flip)
        extras = {
            "pictures": clip.pictures[frames, :, :: flip[0]],
            "way": np.full(len(points), way),
        }
        travel = np.pad(travel * flip, [(0, 0), (0, 1)])
        return Trajectory(SPACE, points, SPACE.log(self.mean, points), travel, extras)
