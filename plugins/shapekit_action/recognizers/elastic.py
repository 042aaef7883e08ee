"""Clips as open curves, compared by the elastic distance between their square-root velocities."""

from collections.abc import Sequence

import numpy as np

from shapekit.parallel import in_parallel

from ..parts.classifiers import State
from ..parts.features import root_velocities, smoothed
from ..trajectory import Trajectory
from .estimator import Estimator, sequence_of

PIECES = 40


class Elastic(Estimator):
    """A class scores by its few closest training clips."""

    def learn(self, paths: Sequence[Trajectory], classes: np.ndarray) -> State:
        return {"curves": np.array([_curve(path) for path in paths]), "classes": classes}

    def scores(self, paths: Sequence[Trajectory]) -> np.ndarray:
        from ..spaces.elastic import best_products

        curves, classes = self.state_["curves"], self.state_["classes"]
        products = in_parallel(lambda path: best_products(_curve(path), curves, PIECES // 3), paths)
        angles = np.arccos(np.clip(products, -1, 1))
        count = self.options.neighbours
        closest = [np.sort(angles[:, classes == c])[:, :count] for c in range(classes.max() + 1)]
        return -np.column_stack([each.mean(axis=1) for each in closest])


def _curve(path: Trajectory) -> np.ndarray:
    roots = root_velocities(smoothed(sequence_of(path), PIECES))
    return (roots / (np.linalg.norm(roots) + 1e-300)).astype(np.float32)
