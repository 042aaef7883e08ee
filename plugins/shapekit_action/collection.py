"""Labelled clips, and the ways to split them."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from shapekit import ShapekitError

from .clip import Clip

FOLDS = 5


class Fold(NamedTuple):
    training: np.ndarray
    test: np.ndarray


@dataclass(frozen=True, eq=False)
class Collection:
    clips: list[Clip]
    labels: np.ndarray
    subjects: np.ndarray | None = None
    standard: dict[str, list[Fold]] = field(default_factory=dict)  # its authors', the default first

    def under(self, protocols: dict[str, list[Fold]]) -> "Collection":
        return replace(self, standard=protocols)

    def folds(self, protocol: str | None = None) -> tuple[str, list[Fold]]:
        """A protocol's name and its folds. By default no subject is on both sides."""
        general = {"leave-one-clip-out": self.each_clip, "folds-of-clips": self.folds_of_clips}
        if self.subjects is not None:
            by_subject = {"leave-one-subject-out": self.each_subject}
            general = {"folds-of-subjects": self.folds_of_subjects} | by_subject | general
        default = "folds-of-clips" if self.subjects is None else "folds-of-subjects"
        name = protocol.lower() if protocol else next(iter(self.standard), default)
        if name not in self.standard and name not in general:
            choices = ", ".join(self.standard | general)
            raise ShapekitError(f"these clips have no protocol {name!r}; choose from {choices}")
        folds = self.standard.get(name) or general[name]()
        if not (folds := [fold for fold in folds if len(fold.training) and len(fold.test)]):
            raise ShapekitError(
                f"{name} needs clips of more subjects; add some, or check --subjects"
            )
        return name, folds

    def training_on(self, subjects: Iterable[str]) -> Fold:
        return _holding_out(~np.isin(np.asarray(self.subjects), list(subjects)))

    def odd_subjects(self) -> list[Fold]:
        return [_holding_out(np.asarray(self.subjects).astype(int) % 2 == 0)]

    def each_subject(self) -> list[Fold]:
        subjects = np.asarray(self.subjects)
        return [_holding_out(subjects == subject) for subject in np.unique(subjects)]

    def each_clip(self) -> list[Fold]:
        return [_holding_out(row) for row in np.eye(len(self.clips), dtype=bool)]

    def folds_of_clips(self) -> list[Fold]:
        return self._dealt(np.arange(len(self.clips)))

    def folds_of_subjects(self) -> list[Fold]:
        return self._dealt(np.unique(np.asarray(self.subjects), return_inverse=True)[1])

    def _dealt(self, groups: np.ndarray) -> list[Fold]:
        """Groups are dealt out in the order of their main classes, which spreads each class."""
        classes = np.unique(self.labels, return_inverse=True)[1]
        counts = np.zeros((groups.max() + 1, classes.max() + 1))
        np.add.at(counts, (groups, classes), 1)
        hands = np.argsort(np.argsort(counts.argmax(axis=1), kind="stable")) % FOLDS
        return [_holding_out(hands[groups] == hand) for hand in range(FOLDS)]


def _holding_out(mask: np.ndarray) -> Fold:
    return Fold(np.flatnonzero(~mask), np.flatnonzero(mask))
