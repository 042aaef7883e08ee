"""Score a recognizer on clips that it has not seen."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from .collection import Collection
from .model import ActionModel

AVERAGED = "subsets", "ten-splits"  # protocols whose figure is the mean over their folds


@dataclass(frozen=True, eq=False)
class Evaluation:
    protocol: str
    classes: np.ndarray
    confusions: np.ndarray  # (folds, true class, predicted class) counts
    mistakes: list[tuple[str, str, str]]  # a clip's name, its class, and the prediction
    seconds: float

    @property
    def confusion(self) -> np.ndarray:
        return self.confusions.sum(axis=0)

    @property
    def accuracy(self) -> float:
        counts = self.confusions if self.protocol in AVERAGED else self.confusion[None]
        return float(np.mean(np.trace(counts, axis1=1, axis2=2) / counts.sum(axis=(1, 2))))

    @property
    def recalls(self) -> dict[str, float]:
        """For each class that was tested."""
        rows = zip(self.classes, np.diag(self.confusion), self.confusion.sum(axis=1), strict=True)
        return {str(name): float(right / count) for name, right, count in rows if count}

    @property
    def balanced_accuracy(self) -> float:
        return float(np.mean(list(self.recalls.values())))


def evaluate(
    found: Collection,
    recognizer: Any = "auto",
    protocol: str | None = None,
    progress: Callable[[Any], object] = str,
) -> Evaluation:
    """Train and test on each fold of the protocol. Nothing is learned from a fold's test clips."""
    start = time.perf_counter()
    name, folds = found.folds(protocol)
    classes, numbers = np.unique(found.labels, return_inverse=True)
    confusions = np.zeros((len(folds), len(classes), len(classes)), int)
    mistakes = []
    for at, (training, test) in enumerate(folds):
        progress(f"Fold {at + 1} of {len(folds)}")
        model = ActionModel(recognizer, calibrate=False)
        people = None if found.subjects is None else found.subjects[training]
        model.fit([found.clips[i] for i in training], numbers[training], people)
        predicted = model.predict([found.clips[i] for i in test])
        np.add.at(confusions[at], (numbers[test], predicted), 1)
        wrong = ((i, p) for i, p in zip(test, predicted, strict=True) if p != numbers[i])
        mistakes += [(found.clips[i].name, str(found.labels[i]), str(classes[p])) for i, p in wrong]
    return Evaluation(name, classes, confusions, mistakes, time.perf_counter() - start)
