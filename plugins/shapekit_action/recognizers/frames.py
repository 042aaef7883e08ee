"""Recognizers that compare single frames with those of the training clips."""

from collections.abc import Sequence

import numpy as np

from shapekit.parallel import in_parallel

from ..parts.classifiers import State, least_by_class, principal_axes, squared_distances
from ..parts.features import smoothed
from ..trajectory import Trajectory
from .estimator import Estimator

FRAMES = 40
BUILD = 0.5  # the share of a clip's mean pose that is put down to its actor
STILL = 0.1  # below this, a rate is not scaled up to unit length
VELOCITY, ACCELERATION, TIME = 1.5, 0.8, 1.5  # weights beside the pose


class MovingPose(Estimator):
    """Each frame's neighbours vote, as strongly as their own neighbours agreed with them."""

    def learn(self, paths: Sequence[Trajectory], classes: np.ndarray) -> State:
        each = [_moving_pose(path) for path in paths]
        frames = np.vstack(each)
        clips = np.repeat(np.arange(len(paths)), list(map(len, each)))

        def trust(clip: int) -> np.ndarray:
            costs = squared_distances(each[clip], frames)
            costs[:, clips == clip] = np.inf
            return np.mean(classes[clips[self._neighbours(costs)]] == classes[clip], axis=1)

        trusts = np.concatenate(in_parallel(trust, range(len(paths))))
        return {"frames": frames, "classes": classes[clips], "trusts": trusts + 0.01}

    def scores(self, paths: Sequence[Trajectory]) -> np.ndarray:
        frames, classes, trusts = (self.state_[name] for name in ("frames", "classes", "trusts"))

        def votes(path: Trajectory) -> np.ndarray:
            near = self._neighbours(squared_distances(_moving_pose(path), frames)).ravel()
            return np.bincount(classes[near], trusts[near], len(self.classes_)) / trusts[near].sum()

        return np.array(in_parallel(votes, paths))

    def _neighbours(self, costs: np.ndarray) -> np.ndarray:
        count = min(self.options.neighbours, costs.shape[1] - 1)
        return np.argpartition(costs, count, axis=1)[:, :count]


def _moving_pose(path: Trajectory) -> np.ndarray:
    pose = np.pad(smoothed(path.vectors, FRAMES), [(2, 2), (0, 0)], "edge")
    now = pose[2:-2]
    rates = [pose[3:-1] - pose[1:-3], pose[4:] + pose[:-4] - 2 * pose[2:-2]]
    velocity, acceleration = (r / (np.linalg.norm(r, axis=1, keepdims=True) + STILL) for r in rates)
    times = TIME * np.linspace(0, 1, len(now))[:, None]
    parts = [
        now - BUILD * now.mean(axis=0),
        VELOCITY * velocity,
        ACCELERATION * acceleration,
        times,
    ]
    return np.hstack(parts, dtype=np.float32)


class EigenJoints(Estimator):
    """Naive-Bayes nearest neighbour: the sum of each frame's distance to a class's closest."""

    def learn(self, paths: Sequence[Trajectory], classes: np.ndarray) -> State:
        sample = np.vstack([_differences(path)[::4] for path in paths[:: -(-len(paths) // 300)]])
        axes = principal_axes(sample, self.options.components)
        each = [_differences(path) @ axes for path in paths]
        return {
            "axes": axes,
            "frames": np.vstack(each),
            "classes": np.repeat(classes, list(map(len, each))),
        }

    def scores(self, paths: Sequence[Trajectory]) -> np.ndarray:
        axes, frames, classes = (self.state_[name] for name in ("axes", "frames", "classes"))

        def cost(path: Trajectory) -> np.ndarray:
            costs = squared_distances(_differences(path) @ axes, frames)
            return least_by_class(costs, classes).mean(axis=0)

        return -np.log(np.array(in_parallel(cost, paths)) + 1e-9)


def _differences(path: Trajectory) -> np.ndarray:
    """Between each two joints: within a frame, to a frame just before, and to the first frame."""
    poses = smoothed(path.poses, FRAMES).astype(np.float32)
    within = poses[:, :, None] - poses[:, None]
    earlier = poses[np.maximum(np.arange(FRAMES) - 2, 0)]
    stance = BUILD * within.mean(axis=0)
    posture = (within - stance)[:, *np.triu_indices(poses.shape[1], 1)]
    motion = 3 * (poses[:, :, None] - earlier[:, None] - within)
    offset = poses[:, :, None] - poses[:1, None] - stance
    return np.hstack([part.reshape(FRAMES, -1) for part in (posture, motion, offset)])
