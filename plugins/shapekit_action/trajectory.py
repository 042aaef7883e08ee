"""What every kind of clip becomes, and every recognizer reads."""

from dataclasses import dataclass, field, replace
from typing import cast

import numpy as np

from .spaces.space import Poses, Space

MOST_POINTS, FASTEST = 300, 30  # in a trajectory, and in a second of one


@dataclass(frozen=True, eq=False)
class Trajectory:
    """A path through a space of poses or shapes, with a row a frame in each array."""

    space: Space
    points: np.ndarray
    vectors: np.ndarray  # the points in one flat chart that all of a model's clips share
    travel: np.ndarray  # where the body is, in its own size, from where it started
    extras: dict[str, np.ndarray] = field(default_factory=dict)  # what the points leave out

    def __len__(self) -> int:
        return len(self.points)

    @property
    def skeleton(self) -> Poses:
        """`space`, where a recognizer reads only skeletons."""
        return cast(Poses, self.space)

    @property
    def poses(self) -> np.ndarray:
        """(frames, joints, 3), for a skeleton."""
        return self.points.reshape(len(self), -1, 3)

    def moved_to(self, poses: np.ndarray, travel: np.ndarray) -> "Trajectory":
        """The same skeleton, doing something else."""
        points = poses.reshape(len(poses), -1)
        return replace(self, points=points, vectors=points, travel=travel)


def frames_kept(count: int, fps: float) -> np.ndarray:
    """Which of a clip's frames its trajectory has."""
    kept = min(max(round(count * min(FASTEST / fps, 1)), min(count, 8)), MOST_POINTS)
    return np.linspace(0, count - 1, kept).round().astype(int)
