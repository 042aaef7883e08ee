"""Recognizers that see a clip as a positive definite matrix."""

from collections.abc import Sequence

import numpy as np
import scipy.linalg

from shapekit.parallel import in_parallel

from ..parts.classifiers import State, fit_svm, principal_axes, svm_scores
from ..parts.features import root_velocities, smoothed, upper
from ..parts.timing import resampled
from ..trajectory import Trajectory
from .estimator import Estimator, by_class, sequence_of

MOST_CHANNELS = 64
MEAN_STEPS = 8


class GramHankel(Estimator):
    """Each class is the Stein mean of its Gram matrices, and the closest by JBLD wins."""

    def learn(self, paths: Sequence[Trajectory], classes: np.ndarray) -> State:
        axes = principal_axes(np.vstack([path.vectors for path in paths]), MOST_CHANNELS)

        means = in_parallel(lambda own: self.mean_of(own, axes), by_class(paths, classes))
        return {"axes": axes, "means": np.array(means, np.float32)}

    def mean_of(self, own: list[Trajectory], axes: np.ndarray) -> np.ndarray:
        factors = [self._hankel(path, axes) for path in own]
        floor = self.options.floor * np.eye(len(factors[0]))
        mean = floor + sum(factor @ factor.T for factor in factors) / len(own)
        for _ in range(MEAN_STEPS):
            # Each Gram matrix is the floor and a few columns, so Woodbury inverts the sums.
            inverse = np.linalg.inv(mean + floor)
            parts = [
                scipy.linalg.solve_triangular(_inner(f, inverse), f.T, lower=True) for f in factors
            ]
            columns = np.vstack(parts) @ inverse
            mean = np.linalg.inv(2 * (inverse - columns.T @ columns / len(own)))
        return mean

    def scores(self, paths: Sequence[Trajectory]) -> np.ndarray:
        factors = [self._hankel(path, self.state_["axes"]) for path in paths]

        def divergences(mean: np.ndarray) -> np.ndarray:
            shifted = mean + self.options.floor * np.eye(len(mean))
            inverse = np.linalg.inv(shifted)
            shared = np.linalg.slogdet(shifted)[1] - np.linalg.slogdet(mean.astype(float))[1] / 2
            # The clip's own determinant is the same for every class.
            return shared + np.array(
                [2 * np.log(np.diag(_inner(f, inverse))).sum() for f in factors]
            )

        return -np.transpose(in_parallel(divergences, self.state_["means"]))

    def _hankel(self, path: Trajectory, axes: np.ndarray) -> np.ndarray:
        """Columns whose Gram matrix has unit norm."""
        rows, frames = self.options.rows, smoothed(path.vectors @ axes, 40)
        roots, count = root_velocities(frames), len(frames) - rows + 1
        roots /= np.sqrt(np.sum(roots**2) / len(roots) + 1e-300)
        poses = frames[rows // 2 :][:count]
        hankel = np.hstack([*(roots[at : at + count] for at in range(rows)), poses])
        return hankel.T / (np.linalg.norm(hankel @ hankel.T) ** 0.5 + 1e-300)


def _inner(factor: np.ndarray, inverse: np.ndarray) -> np.ndarray:
    return np.linalg.cholesky(np.eye(factor.shape[1]) + factor.T @ inverse @ factor)


class Covariance(Estimator):
    def learn(self, paths: Sequence[Trajectory], classes: np.ndarray) -> State:
        return fit_svm(np.array([self._pyramid(path) for path in paths]), classes, 10)

    def scores(self, paths: Sequence[Trajectory]) -> np.ndarray:
        return svm_scores(self.state_, np.array([self._pyramid(path) for path in paths]))

    def _pyramid(self, path: Trajectory) -> np.ndarray:
        """Of the whole clip, and of windows of a half, a quarter... that overlap by half."""
        count = 2 ** max(self.options.levels + 2, 6)
        frames, parts = resampled(sequence_of(path), count), []
        for width in count // 2 ** np.arange(self.options.levels):
            for start in range(0, count - width + 1, width // 2):
                moments = upper(np.cov(frames[start : start + width].T))
                parts.append(np.sign(moments) * np.sqrt(abs(moments)))
        vector = np.concatenate(parts, dtype=np.float32)
        return vector / (np.linalg.norm(vector) + 1e-30)
