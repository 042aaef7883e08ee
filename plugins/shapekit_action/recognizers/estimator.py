"""What the built-in recognizers' estimators share."""

from collections.abc import Sequence
from itertools import compress
from typing import Any, Self

import numpy as np
from scipy.special import softmax

from ..parts.classifiers import State
from ..trajectory import Trajectory


class Estimator:
    """Classifies trajectories. A subclass gives `learn` and `scores`.

    All that it learns is in `state_`, which is what a model file holds.
    """

    classes_: np.ndarray
    state_: State

    def __init__(self, options: Any) -> None:
        self.options = options

    def learn(self, paths: Sequence[Trajectory], classes: np.ndarray) -> State:
        """From classes numbered from 0, each of which is there."""
        raise NotImplementedError

    def scores(self, paths: Sequence[Trajectory]) -> np.ndarray:
        """(paths, classes), the higher the likelier."""
        raise NotImplementedError

    def fit(self, paths: Sequence[Trajectory], labels: Any) -> Self:
        self.classes_, classes = np.unique(labels, return_inverse=True)
        self.state_ = self.learn(paths, classes)
        return self

    def predict_proba(self, paths: Sequence[Trajectory]) -> np.ndarray:
        return softmax(self.scores(paths), axis=1)

    def predict(self, paths: Sequence[Trajectory]) -> np.ndarray:
        return self.classes_[self.scores(paths).argmax(axis=1)]


def sequence_of(path: Trajectory) -> np.ndarray:
    """(frames, d): the pose and the travel."""
    return np.hstack([path.vectors, path.travel])


def by_class(items: Sequence[Any], classes: np.ndarray) -> list[list[Any]]:
    return [list(compress(items, classes == c)) for c in range(classes.max() + 1)]
