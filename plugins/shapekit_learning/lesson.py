"""Meshes made ready to learn from."""

from dataclasses import dataclass, field

import numpy as np

from shapekit.cache import content_hash

from .learned import Operators

MATCHING_TASKS = "correspondence", "descriptor"
TASKS = *MATCHING_TASKS, "labels", "classes"
NORMAL_WEIGHT = 0.02  # in a place: tells the two sides of a thin part apart


@dataclass(frozen=True, eq=False)
class Example:
    """One proxy's operators, and the right answer for it.

    For the matching tasks `answer` holds (n, 6) places: where each vertex lies on a template of
    unit area, with the normal there; or NaN. For `labels` it holds (n,) label numbers, and for
    `classes` one.
    """

    operators: Operators
    answer: np.ndarray
    group: str = ""  # its template or class


@dataclass(frozen=True, eq=False)
class Lesson:
    task: str
    training: list[Example]
    validation: list[Example]
    labels: list[str | int] = field(default_factory=list)  # what each label number stands for

    @property
    def hash(self) -> str:
        examples = self.training + self.validation
        return content_hash(*(a for e in examples for a in (e.answer, e.operators["areas"])))

    def groups(self) -> dict[str, list[Example]]:
        """The training examples of each template or class."""
        groups: dict[str, list[Example]] = {}
        for example in self.training:
            groups.setdefault(example.group, []).append(example)
        return groups

    def validation_pairs(self) -> list[tuple[Example, Example]]:
        """Each held-out example, with the next of its template."""
        pairs = []
        for at, example in enumerate(self.validation):
            others = self.validation[at + 1 :] + self.validation[:at] + self.training
            pairs += [(example, other) for other in others if other.group == example.group][:1]
        return pairs


def matching_error(features: list[np.ndarray], places: list[np.ndarray]) -> float:
    """How far nearest neighbours from one example to another miss, in hundredths."""
    from scipy.spatial import KDTree

    from shapekit import geometry

    source, target = (np.isfinite(each[:, 0]) for each in places)
    starts, goals = places[0][source, :3], places[1][target, :3]
    found = goals[geometry.nearest(features[0][source], features[1][target])]
    shared = KDTree(goals).query(starts)[0] < 0.03  # a part has no counterpart for the rest
    return 100 * float(geometry.lengths(found - starts)[shared].sum() / max(shared.sum(), 1))
