"""Curves in a Lie group: warped to each class's nominal curve, summarised, and scored by an SVM."""

from collections.abc import Sequence

import numpy as np

from shapekit.parallel import in_parallel

from ..parts import relative
from ..parts.classifiers import State, fit_svm, squared_distances
from ..parts.features import fourier_pyramid, smoothed
from ..parts.timing import warp
from ..trajectory import Trajectory
from .estimator import Estimator

FRAMES, ROUNDS = 32, 3


class LieGroup(Estimator):
    def learn(self, paths: Sequence[Trajectory], classes: np.ndarray) -> State:
        above, below = paths[0].skeleton.bones.T
        bones = np.vstack([path.poses[::4, below] - path.poses[::4, above] for path in paths])
        lengths = np.linalg.norm(bones, axis=2).mean(axis=0)
        curves = self._curves(paths, lengths := lengths / np.linalg.norm(lengths))

        def learn_class(number: int) -> State:
            own = curves[classes == number]
            nominal = own[squared_distances(*[own.reshape(len(own), -1)] * 2).sum(axis=0).argmin()]
            for _ in range(ROUNDS):
                nominal = self._warped(own, nominal).mean(axis=0)
            svm = fit_svm(self._summaries(curves, nominal), (classes == number) * 1, 10)
            return {"nominal": nominal} | {name: array[1] for name, array in svm.items()}

        parts = in_parallel(learn_class, range(classes.max() + 1))
        return {"lengths": lengths} | {k: np.array([part[k] for part in parts]) for k in parts[0]}

    def scores(self, paths: Sequence[Trajectory]) -> np.ndarray:
        curves = self._curves(paths, self.state_["lengths"])
        state = self.state_
        products = in_parallel(
            lambda nominal, weights: self._summaries(curves, nominal) @ weights,
            state["nominal"],
            state["weights"],
        )
        return np.transpose(products) + state["offsets"]

    def _curves(self, paths: Sequence[Trajectory], lengths: np.ndarray) -> np.ndarray:
        name = "quaternion" if self.options.rolling else self.options.features

        def curve(path: Trajectory) -> np.ndarray:
            pairs = relative.relative_geometry(path, smoothed(path.poses, FRAMES), lengths)
            return relative.as_feature(name, *pairs)

        return np.array(in_parallel(curve, paths), np.float32)

    def _warped(self, curves: np.ndarray, nominal: np.ndarray) -> np.ndarray:
        """Each frame of the result is the mean of those that meet the nominal curve's."""
        costs = squared_distances(curves.reshape(-1, curves.shape[2]), nominal)
        meets = np.zeros((len(curves), FRAMES, FRAMES), np.float32)
        for each, cost in zip(meets, costs.reshape(meets.shape), strict=True):
            each.T[tuple(warp(cost)[1].T)] = 1
        return meets / meets.sum(axis=2, keepdims=True) @ curves

    def _summaries(self, curves: np.ndarray, nominal: np.ndarray) -> np.ndarray:
        summaries = []
        for some in np.array_split(curves, -(-len(curves) // 8)):
            warped = self._warped(some, nominal).swapaxes(0, 1)
            if self.options.rolling:
                turns = [_quaternions(each) for each in (warped, np.tile(nominal, len(some)))]
                warped = relative.unwrapped(*turns).reshape(FRAMES, len(some), -1)
            # Roots, and less of the mean pose, or the actor's build would outweigh the action.
            terms = np.sqrt(fourier_pyramid(warped - 0.7 * warped.mean(axis=0)))
            terms = terms.reshape(-1, *warped.shape[1:])
            summaries.append(terms.swapaxes(0, 1).reshape(len(some), -1))
        return np.vstack(summaries)


def _quaternions(rows: np.ndarray) -> np.ndarray:
    turns = rows.reshape(FRAMES, -1, 4)
    return turns / np.linalg.norm(turns, axis=-1, keepdims=True)
