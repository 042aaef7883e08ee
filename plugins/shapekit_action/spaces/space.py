"""Flat space, and the operations that curved ones redefine. A point is a row of numbers."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class Space:
    def distances(self, these: np.ndarray, those: np.ndarray) -> np.ndarray:
        """(a, b), between every pair of rows."""
        squares = np.sum(these**2, axis=1)[:, None] + np.sum(those**2, axis=1) - 2 * these @ those.T
        return np.sqrt(np.maximum(squares, 0))

    def log(self, base: np.ndarray, points: np.ndarray) -> np.ndarray:
        """The vectors at `base` that lead to the points."""
        return points - base

    def exp(self, base: np.ndarray, vectors: np.ndarray) -> np.ndarray:
        """The points to which those vectors lead."""
        return base + vectors

    def mean(
        self, points: np.ndarray, start: np.ndarray | None = None, steps: int = 6
    ) -> np.ndarray:
        """The Karcher mean, by descent from `start` or from a central point."""
        if start is None:
            few = points[:: -(-len(points) // 24)]
            start = few[np.sum(self.distances(few, few) ** 2, axis=1).argmin()]
        for _ in range(steps):
            start = self.exp(start, self.log(start, points).mean(axis=0, keepdims=True))[0]
        return start

    def modes(self, points: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The mean, the principal directions there as rows, and the deviation along each."""
        mean = self.mean(points)
        _, sizes, directions = np.linalg.svd(self.log(mean, points), full_matrices=False)
        return mean, directions, sizes / len(points) ** 0.5

    def geodesic(self, start: np.ndarray, end: np.ndarray, count: int = 7) -> np.ndarray:
        """Evenly spaced points on the shortest path."""
        return self.exp(start, np.linspace(0, 1, count)[:, None] * self.log(start, end[None]))


@dataclass(frozen=True)
class Poses(Space):
    """Joints about the body's centre: x is to its left, y up and z forward, as it sets out."""

    parents: tuple[int, ...]
    twins: tuple[int, ...]  # each joint's mirror image

    @property
    def bones(self) -> np.ndarray:
        """(bones, 2) parents and children."""
        return np.array([(above, at) for at, above in enumerate(self.parents) if above >= 0])


@dataclass(frozen=True)
class Sphere(Space):
    """Unit vectors, of which all that `aligned` can turn into one another are one point."""

    def aligned(self, base: np.ndarray, points: np.ndarray) -> np.ndarray:
        """Each point in the form that lies closest to `base`."""
        raise NotImplementedError

    def distances(self, these: np.ndarray, those: np.ndarray) -> np.ndarray:
        return np.arccos(np.clip([self.aligned(each, those) @ each for each in these], -1, 1))

    def log(self, base: np.ndarray, points: np.ndarray) -> np.ndarray:
        aligned = self.aligned(base, points)
        cosines = np.clip(aligned @ base, -1, 1)[:, None]
        return (aligned - cosines * base) / np.sinc(np.arccos(cosines) / np.pi)

    def exp(self, base: np.ndarray, vectors: np.ndarray) -> np.ndarray:
        angles = np.linalg.norm(vectors, axis=1, keepdims=True)
        return np.cos(angles) * base + np.sinc(angles / np.pi) * vectors
