"""A mesh a frame, and what follows from tracking the first through the rest."""

from collections.abc import Sequence
from typing import Any

import numpy as np

import shapekit
from shapekit import ShapekitError
from shapekit.cache import cached

from ..limits import USUAL_FPS, check_frames
from ..skeletons.motion import Motion
from ..spaces.kendall import Kendall
from ..trajectory import Trajectory
from . import joints

MOST_PLACES = 300_000_000  # frames times vertices
LANDMARKS, MARKERS = 200, 24


class MeshSequence:
    """`frames` are paths or meshes, each with its own triangulation or all with one."""

    def __init__(self, frames: Sequence[Any], fps: float = USUAL_FPS) -> None:
        check_frames(len(frames), fps)
        self.frames, self.fps = list(frames), fps

    def __len__(self) -> int:
        return len(self.frames)

    def __getitem__(self, frames: slice) -> "MeshSequence":
        return MeshSequence(self.frames[frames], self.fps)

    def __repr__(self) -> str:
        return f"<MeshSequence: {len(self)} frames at {self.fps:g} a second>"

    @cached
    def first(self) -> shapekit.Shape:
        return shapekit.load(self.frames[0])

    @cached
    def positions(self) -> np.ndarray:
        """(frames, n, 3): the first frame's vertices, on every frame's surface."""
        from .tracking import track

        if len(self) * len(self.first.vertices) > MOST_PLACES:
            raise ShapekitError(
                f"{self.first.name}: frames times vertices is over {MOST_PLACES:,}; "
                "cut the sequence, or simplify its first frame"
            )
        return np.array([self.first.vertices, *track(self.first, self.frames[1:])])

    @property
    def flow(self) -> np.ndarray:
        """(frames - 1, n, 3): each vertex's move to the next frame."""
        return np.diff(self.positions, axis=0)

    @cached
    def trajectory(self) -> Trajectory:
        """Its poses in Kendall's shape space. `vectors` are along their principal modes."""
        spread = self.first.farthest_points(min(LANDMARKS, len(self.first.clean.vertices)))
        places, space = self.positions[:, spread], Kendall()
        mean, directions, _ = space.modes(points := space.from_points(places))
        travel = (places - places[0]).mean(axis=1) / self.first.area**0.5
        return Trajectory(space, points, space.log(mean, points) @ directions.T, travel)

    @property
    def is_person(self) -> bool:
        return self._from_template.quality >= joints.HUMAN and not self._from_template.mirrored

    @cached
    def skeleton(self) -> Motion:
        """A person's joints in every frame."""
        if not self.is_person:
            raise ShapekitError(
                f"{self.first.name}: it does not match a person's body, so it has no named joints; "
                "start the sequence at a frame with the limbs apart"
            )
        places = joints.carried(joints.template()[1], self._from_template, self.positions)
        return Motion(places, joints.LAYOUT, self.fps)

    def creature(self) -> shapekit.Shape:
        """A small copy of the first frame, for `markers`."""
        return shapekit.maps.prepare(self.first).shape

    def markers(self, creature: shapekit.Shape) -> Motion:
        """Evenly spread points of `creature`, on this shape in every frame."""
        known = vars(self).setdefault("_markers", {})
        if creature.hash not in known:
            distances = creature.geodesic_distances(creature.farthest_points(MARKERS))
            weights = (distances < 0.08 * creature.area**0.5) * creature.vertex_areas
            weights = weights / weights.sum(axis=1)[:, None]
            found = shapekit.match(creature, self.first)
            known[creature.hash] = Motion(
                joints.carried(weights, found, self.positions), fps=self.fps
            )
        return known[creature.hash]

    @cached
    def _from_template(self) -> shapekit.Correspondence:
        return shapekit.match(joints.template()[0], self.first)
