"""A mesh that knows where its vertices lie on a template, and a skeleton to pose it by.

Everywhere here x is to the body's left, y is up and z is forward.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.spatial.transform import Rotation

from shapekit import CleanShape, geometry
from shapekit_learning.lesson import NORMAL_WEIGHT

MIRROR = np.array([-1.0, 1, 1])


@dataclass(frozen=True)
class Body:
    vertices: np.ndarray
    faces: np.ndarray
    places: np.ndarray  # (n, 6), as in `shapekit_learning.lesson.Example`

    @property
    def shape(self) -> CleanShape:
        return CleanShape(self.vertices, self.faces)

    def moved_to(self, vertices: np.ndarray) -> "Body":
        return Body(vertices, self.faces, self.places)

    def decimated(self, count: int, as_if_at: np.ndarray | None = None) -> "Body":
        points = self.vertices if as_if_at is None else as_if_at
        kept, faces, _ = geometry.decimate(points, self.faces, count)
        return Body(self.vertices[kept], faces, self.places[kept])

    def largest_piece(self, allowed: Any = True) -> "Body":
        """Of the faces whose corners are all `allowed`."""
        count = len(self.vertices)
        faces = self.faces[np.broadcast_to(allowed, count)[self.faces].all(axis=1)]
        labels = geometry.pieces(faces, count)
        kept = labels == np.bincount(labels).argmax()
        renumbered = (np.cumsum(kept) - 1)[faces[kept[faces[:, 0]]]]
        return Body(self.vertices[kept], renumbered, self.places[kept])

    def smoothed(self, values: np.ndarray, rounds: int) -> np.ndarray:
        """(n, d) values, averaged with their neighbours' that many times."""
        linked = geometry.edge_graph(self.vertices, self.faces).astype(bool).astype(np.float32)
        average = (linked / linked.sum(axis=1)[:, None]).tocsr()
        for _ in range(rounds):
            values = (values + 2 * (average @ values)) / 3
        return values


@dataclass(frozen=True)
class Rig:
    body: Body
    joints: np.ndarray  # (b, 3) where each bone starts; parents come before their children
    parents: list[int]
    weights: np.ndarray  # (n, b)

    def posed(self, turns: np.ndarray, stretches: np.ndarray | None = None) -> Body:
        return self.moved(turns, stretches).body

    def moved(self, turns: np.ndarray, stretches: np.ndarray | None = None) -> "Rig":
        """Linear blend skinning, by (b, 3, 3) rotations that children inherit and stretches."""
        turned = turns.copy()
        linear = np.empty_like(turns)
        joints = self.joints.copy()
        for bone, parent in enumerate(self.parents):
            if parent >= 0:
                turned[bone] = turned[parent] @ turns[bone]
                offset = self.joints[bone] - self.joints[parent]
                joints[bone] = joints[parent] + linear[parent] @ offset
            linear[bone] = turned[bone] if stretches is None else turned[bone] @ stretches[bone]
        shifts = joints - np.einsum("bij,bj->bi", linear, self.joints)
        blended = (self.weights @ linear.reshape(-1, 9)).reshape(-1, 3, 3)
        moved = np.einsum("nij,nj->ni", blended, self.body.vertices) + self.weights @ shifts
        return Rig(self.body.moved_to(moved), joints, self.parents, self.weights)


def as_places(points: np.ndarray, normals: np.ndarray, area: float) -> np.ndarray:
    return np.hstack([points / area**0.5, NORMAL_WEIGHT * normals])


def turn(axis: Any, degrees: float) -> np.ndarray:
    direction = geometry.normalised(np.asarray(axis, float))
    return Rotation.from_rotvec(degrees * direction, degrees=True).as_matrix()


def mirrored(matrix: np.ndarray) -> np.ndarray:
    """What a left bone's matrix is on the right."""
    return MIRROR[:, None] * matrix * MIRROR


def waves(points: np.ndarray, length: float, random: np.random.Generator, count: int = 1) -> Any:
    """(n, count) smooth random fields of unit variance, that change over about this length."""
    phases = points @ random.normal(0, 1 / length, (3, 12)) + random.uniform(0, 7, 12)
    return np.sin(phases.astype(np.float32)) @ random.normal(0, 6**-0.5, (12, count))
