"""The skin over a creature's parts, and its poses.

A point's place on the template is where the same parts put it on the species' average creature.
"""

from collections import defaultdict
from dataclasses import dataclass
from typing import Any

import numpy as np

from shapekit import geometry

from .anatomy import BodyPlan, Part, Traits, anatomy, random_traits
from .bodies import Body, Rig, as_places, mirrored, turn
from .voxels import Grid

VOXEL = 0.014
SKIN_VERTICES = 7000
FAR = 0.1  # from a part, where it no longer shapes the skin


@dataclass(frozen=True)
class Creature:
    parts: list[Part]
    rig: Rig

    def posed(self, random: np.random.Generator) -> Body:
        effort, turns = random.choice([0.3, 0.6, 1]), []
        for part in self.parts:
            pitch = random.choice(part.bend) * random.random() ** (1 / effort)
            yaw, roll = random.normal(0, part.sway * effort + 1e-9, 2)
            matrix = turn([1, 0, 0], pitch) @ turn([0, 1, 0], yaw) @ turn([0, 0, 1], roll)
            turns.append(mirrored(matrix) if part.name.endswith(".R") else matrix)
        return self.rig.posed(np.array(turns))


class Species:
    """Creatures with one body plan, whose traits stray from `average` by up to `variety`."""

    def __init__(self, plan: BodyPlan, average: Traits, variety: float) -> None:
        self.plan, self.average, self.variety = plan, average, variety
        self.template = anatomy(plan, average)
        self.area = geometry.face_areas(*_surface(self.template)).sum()

    @classmethod
    def quadrupeds(cls) -> "Species":
        """Every four-legged build at once, from foxes to hippos."""
        return cls(BodyPlan(), defaultdict(lambda: 0.5), 1)

    @classmethod
    def invented(cls, random: np.random.Generator) -> "Species":
        legs = [(), (0,), (0.3,), (0, 1), (0, 1), (0, 1), (0, 0.5, 1), (0, 0.33, 0.67, 1)]
        plan = BodyPlan(legs[random.integers(8)], random.random() < 0.5, random.random() < 0.25)
        return cls(plan, random_traits(random), 0.3)

    def creature(self, random: np.random.Generator) -> Creature:
        own = random_traits(random)
        traits = {k: v + self.variety * (own[k] - v) for k, v in self.average.items()}
        parts = anatomy(self.plan, traits)
        vertices, faces = _surface(parts)
        body = Body(vertices, faces, vertices).largest_piece().decimated(SKIN_VERTICES)
        gaps = np.array([_distances(part, *body.vertices.T) for part in parts]).T
        gaps[:, [not part.present for part in parts]] = np.inf
        closeness = np.exp((gaps.min(axis=1, keepdims=True) - gaps) / 0.008)
        weights = body.smoothed(closeness / closeness.sum(axis=1, keepdims=True), 3)
        points: Any = sum(
            share[:, None] * _carried(body.vertices, part, twin)
            for share, part, twin in zip(weights.T, parts, self.template, strict=True)
        )
        for rounds in (4, 1):
            points, normals = self._onto_template(body.smoothed(points, rounds))
        body = Body(body.vertices, body.faces, as_places(points, normals, self.area))
        names = [part.name for part in parts]
        parents = [names.index(part.parent) if part.parent else -1 for part in parts]
        joints = np.array([part.start for part in parts])
        return Creature(parts, Rig(body, joints, parents, body.smoothed(weights, 8)))

    def _onto_template(self, points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """One Newton step towards the average creature's skin, and the normals there."""
        probes = (points + 0.004 * np.vstack([np.zeros(3), np.eye(3)])[:, None]).astype(np.float32)
        field = np.full(probes.shape[:2], 1.0, np.float32)
        for part in (part for part in self.template if part.present):
            field = _joined(field, _distances(part, *np.moveaxis(probes, 2, 0)), part.blend)
        normals = geometry.normalised((field[1:] - field[0]).T)
        return points - field[0, :, None] * normals, normals


def _surface(parts: list[Part]) -> tuple[np.ndarray, np.ndarray]:
    def box(part: Part, margin: float) -> np.ndarray:
        reach = max(part.radii) * max(part.width, 1) + margin
        ends = [part.start, part.end]
        return np.array([np.min(ends, axis=0) - reach, np.max(ends, axis=0) + reach])

    grid = Grid.around(np.vstack([box(part, 0.02) for part in parts]), VOXEL)
    field = np.full(grid.counts, FAR, np.float32)
    for part in (part for part in parts if part.present):
        corners = (box(part, part.blend + 2 * VOXEL) - grid.corner) / VOXEL
        window = tuple(map(slice, *corners.clip(0, grid.counts).astype(int)))
        axes = [c + VOXEL * steps for c, steps in zip(grid.corner, np.ogrid[window], strict=True)]
        distances = _distances(part, *(axis.astype(np.float32) for axis in axes))
        field[window] = _joined(field[window], distances, part.blend)
    return grid.surface(-field, 0)


def _joined(first: np.ndarray, second: np.ndarray, blend: float) -> np.ndarray:
    """A smooth minimum of two distance fields."""
    return np.minimum(first, second) - np.maximum(blend - abs(first - second), 0) ** 2 / (4 * blend)


def _frame(part: Part) -> np.ndarray:
    """Rows that take an offset to: across in units of its width, through, and along."""
    along = geometry.normalised(part.end - part.start)
    through = geometry.normalised(np.cross(along, [1, 0, 0]))
    return np.array([np.cross(through, along) / part.width, through, along])


def _local(part: Part, x: np.ndarray, y: np.ndarray, z: np.ndarray) -> tuple[np.ndarray, ...]:
    """The share of the way along the part, the radius there, and the offset from there."""
    frame = _frame(part)
    length = float(geometry.lengths(part.end - part.start))
    rows = np.column_stack([frame, frame @ part.start]).tolist()
    across, through, along = (a * x - d + b * y + c * z for a, b, c, d in rows)
    share = (along / length).clip(0, 1)
    first, last = map(float, part.radii)
    return share, first + share * (last - first), across, through, along - share * length


def _distances(part: Part, x: np.ndarray, y: np.ndarray, z: np.ndarray) -> np.ndarray:
    _, radius, across, through, along = _local(part, x, y, z)
    return np.sqrt(across**2 + through**2 + along**2) - radius


def _carried(points: np.ndarray, part: Part, twin: Part) -> np.ndarray:
    share, radius, *offset = _local(part, *points.T)
    scale = np.interp(share, [0, 1], twin.radii) / radius
    return twin.at(share[:, None]) + np.linalg.solve(_frame(twin), scale * np.array(offset)).T
