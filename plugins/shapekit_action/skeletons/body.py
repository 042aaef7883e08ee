"""Put skeleton clips in one form: the same joints, no gaps, and one place, size and heading."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from shapekit import ShapekitError, geometry
from shapekit.cache import cached

from ..spaces.space import Poses
from ..trajectory import Trajectory, frames_kept
from .layout import Layout, downward
from .motion import Motion

STIFF = 0.1  # radians: a joint with no meaning that bends less than this adds nothing
NEAR_AN_AXIS = 0.8  # a cosine
SAME_ORDER = 0.6  # the least correlation of the distances between joints
CALIBRATION_JUMP = 8  # times the longest step after it


@dataclass(frozen=True, eq=False)
class Body:
    """What a model knows of its training clips' skeleton."""

    layout: Layout  # of the clips
    kept: list[int]  # the joints that trajectories have
    gaps: np.ndarray  # (joints, joints) mean squared distances
    stance: np.ndarray  # (joints, 2 or 3) a typical pose
    people: int

    @classmethod
    def of(cls, motions: Sequence[Motion]) -> "Body":
        layouts = Counter(motion.layout for motion in motions)
        layout = max(layouts, key=lambda each: (each.is_named, layouts[each]))
        dimensions = Counter(m.positions.shape[3] for m in motions).most_common(1)[0][0]
        samples = []
        for motion in motions[:: -(-len(motions) // 200)]:
            if motion.layout == layout or not motion.layout.is_named:
                points = motion.positions[0, :: -(-len(motion) // 8)]
                if points.shape[1:] == (len(layout.joints), dimensions):
                    samples.append(points)
        samples = samples or [next(m for m in motions if m.layout == layout).positions[0]]
        distances = np.concatenate([_relative_distances(each) for each in samples])
        gaps, spreads = _known_mean(distances**2), _known_mean(distances) ** 2
        seen = np.flatnonzero(np.diag(gaps) == 0)
        if len(seen) < 2:
            raise ShapekitError("the clips show fewer than two joints; check their files")
        gaps, spreads = (
            np.nan_to_num(gaps, nan=1),
            np.sqrt(np.nan_to_num(abs(gaps - spreads), nan=1)),
        )
        if not layout.parents:
            layout = Layout(
                layout.name, layout.joints, _likely_parents(np.sqrt(gaps) + 6 * spreads)
            )
        frames = np.concatenate(samples)
        kept = [at for at in seen.tolist() if _adds_something(layout, at, frames)]
        typical = np.nansum((distances - np.sqrt(gaps)) ** 2, axis=(1, 2))
        typical += 1e3 * np.isnan(frames[..., 0]).sum(axis=1)
        stance = _completed(frames[[typical.argmin()]], gaps)[0]
        people = min(max(len(motion.positions) for motion in motions), 2)
        return cls(layout, kept, gaps, stance - stance.mean(axis=0), people)

    @cached
    def _kept_layout(self) -> Layout:
        return self.layout.only(self.kept)

    @cached
    def space(self) -> Poses:
        parents = np.array(self._kept_layout.parents)
        twins = self._kept_layout.twins
        offsets = len(parents) * np.arange(self.people)[:, None]
        return Poses(
            tuple(np.where(parents < 0, -1, parents + offsets).ravel().tolist()),
            tuple((twins + offsets).ravel().tolist()),
        )

    def trajectory(self, motion: Motion) -> Trajectory:
        layout = self._kept_layout
        people = self._people(motion)[:, :, self.kept]
        people = np.pad(people, [(0, 0)] * 3 + [(0, 3 - people.shape[3])])
        people = people @ self._axes(people[0], layout).T
        centres = people[:, :, layout.having("hip") or slice(None)].mean(axis=2, keepdims=True)
        parents = np.array(layout.parents)
        bones = people[0, :, parents >= 0] - people[0, :, parents[parents >= 0]]
        usual = np.sqrt(
            self.gaps[np.ix_(self.kept, self.kept)][parents >= 0, parents[parents >= 0]]
        )
        size = np.median(np.linalg.norm(bones, axis=2), axis=1).sum() / usual.sum()
        if not size > 0:
            raise ShapekitError("its joints all lie at one point; leave this clip out")
        poses = np.hstack(list(people - centres[0])) / size
        points = poses.reshape(len(poses), -1)
        return Trajectory(self.space, points, points, (centres[0, :, 0] - centres[0, 0]) / size)

    def _people(self, motion: Motion) -> np.ndarray:
        """(people, frames, joints, 2 or 3) in this layout, complete. One alone stands for both."""
        sources = self.layout.sources_in(motion.layout)
        have = motion.positions.shape[3]
        if have != self.stance.shape[1]:
            raise ShapekitError(
                f"it is in {have}D, in {motion.layout}, but the model's clips are in "
                f"{self.stance.shape[1]}D, in {self.layout}; train on clips like it"
            )
        people = np.where(sources[:, None] >= 0, motion.positions[:, :, sources], np.nan)
        present = [each for each in people if (~np.isnan(each[..., 0])).any(axis=0).sum() > 1]
        if not present:
            raise ShapekitError("it shows fewer than two joints; leave this clip out")
        if self.layout.is_named and not motion.layout.is_named:
            self._check_order(present[0])
        shown = np.flatnonzero(~np.isnan(present[0][..., 0]).all(axis=1))
        whole = np.array(
            [filled(each)[shown[0] : shown[-1] + 1] for each in present[: self.people]]
        )
        steps = np.nansum(abs(np.diff(whole[0, :12], axis=0)), axis=(1, 2))
        if len(steps) > 2 and steps[0] > CALIBRATION_JUMP * steps[1:].max():
            whole = whole[:, 1:]  # a T-pose before the action
        frames = frames_kept(whole.shape[1], motion.fps) if whole.shape[1] > 1 else [0, 0]
        whole = np.array([_completed(each[frames], self.gaps) for each in whole])
        return whole[np.arange(self.people) % len(whole)]

    def _check_order(self, points: np.ndarray) -> None:
        theirs = _known_mean(_relative_distances(points[:: -(-len(points) // 8)]))
        known = np.triu(theirs > 0)
        if (
            known.sum() > 20
            and np.corrcoef(theirs[known], self.gaps[known] ** 0.5)[0, 1] < SAME_ORDER
        ):
            raise ShapekitError(
                f"its layout is unknown, and its joints are not in the order of the model's, "
                f"{self.layout}; name them with --layout"
            )

    def _axes(self, points: np.ndarray, layout: Layout) -> np.ndarray:
        """The body's left, up and forward as rows: one set for the clip, so that turning stays."""
        is_flat = self.stance.shape[1] == 2
        top = layout.having("shoulder")
        bottom = layout.having("ankle") or layout.having("hip")
        early = np.linspace(1, 0, len(points)) ** 2
        if len(top) == 2 and bottom:
            uprights = points[:, top].mean(axis=1) - points[:, bottom].mean(axis=1)
            up = geometry.normalised(
                np.linalg.norm(uprights / abs(uprights).max(), axis=1) ** 8 @ uprights
            )
            if abs(up).max() > NEAR_AN_AXIS or is_flat:
                up = np.sign(up) * (np.arange(3) == abs(up).argmax())
            pairs = [both for both in map(layout.having, ("shoulder", "hip")) if len(both) == 2]
            left = early @ sum(points[:, a] - points[:, b] for a, b in pairs)
        else:
            extents = self.stance.var(axis=0)
            up = np.eye(3)[1 if is_flat else extents.argmax()]
            across = self.stance[self.kept, np.argsort(extents)[-2]]
            left = early @ ((across - across.mean()) @ points)
        if is_flat:
            return np.array([[1 - abs(up[0]), abs(up[0]), 0], up, [0, 0, 1]])
        left = geometry.normalised(left - (left @ up) * up + 1e-12 * np.roll(up, 1))
        return np.array([left, up, np.cross(left, up)])


def filled(points: np.ndarray) -> np.ndarray:
    """(frames, joints, d), with each joint's gaps bridged in time. One never seen stays NaN."""
    points, seen, times = points.copy(), ~np.isnan(points[..., 0]), np.arange(len(points))
    for joint in np.flatnonzero(seen.any(axis=0) & ~seen.all(axis=0)):
        for track in points[:, joint].T:
            track[:] = np.interp(times, times[seen[:, joint]], track[seen[:, joint]])
    return points


def _completed(points: np.ndarray, gaps: np.ndarray) -> np.ndarray:
    """With each unseen joint as the mix of the others that fitted the training clips best.

    The weights sum to 1 (ordinary kriging), so it holds at any place, size and heading.
    """
    seen = ~np.isnan(points[0, :, 0])
    if seen.all():
        return points
    system = np.pad(gaps[seen][:, seen] - 1e-4 * np.eye(seen.sum()), (0, 1), constant_values=1)
    system[-1, -1] = 0
    wanted = np.pad(gaps[seen][:, ~seen], [(0, 1), (0, 0)], constant_values=1)
    points = points.copy()
    points[:, ~seen] = np.linalg.solve(system, wanted)[:-1].T @ points[:, seen]
    return points


def _relative_distances(points: np.ndarray) -> np.ndarray:
    distances = np.linalg.norm(points[:, :, None] - points[:, None], axis=3)
    return distances / (_known_mean(distances.ravel()) + 1e-300)


def _known_mean(values: np.ndarray) -> np.ndarray:
    counts = np.sum(~np.isnan(values), axis=0)
    return np.nansum(values, axis=0) / np.where(counts, counts, np.nan)


def _likely_parents(costs: np.ndarray) -> tuple[int, ...]:
    """Bones are short and keep their length: the cheapest tree, from the most central joint."""
    from scipy.sparse.csgraph import breadth_first_order, minimum_spanning_tree

    tree = minimum_spanning_tree(costs + 1e-6)
    parents = breadth_first_order(tree, costs.sum(axis=0).argmin(), directed=False)[1]
    return tuple(np.maximum(parents, -1).tolist())


def _adds_something(layout: Layout, joint: int, frames: np.ndarray) -> bool:
    """False for the rigid fingers and eyes of a rig, which would only drown out its limbs."""
    if len(layout.meanings) < 12 or joint in layout.meanings.values():
        return True
    above = layout.parents[joint]
    if above < 0 or above in layout.meanings.values() or layout.parents[above] < 0:
        return any(_adds_something(layout, at, frames) for at in _spare_children(layout, joint))
    bones = [
        geometry.normalised(frames[:, at] - frames[:, layout.parents[at]]) for at in (joint, above)
    ]
    bends = np.arccos(np.clip(np.sum(bones[0] * bones[1], axis=1), -1, 1))
    return bool(_known_mean((bends - _known_mean(bends)) ** 2) > STIFF**2)


def _spare_children(layout: Layout, joint: int) -> list[int]:
    children = (at for at in downward(layout.parents) if layout.parents[at] == joint)
    return [at for at in children if at not in layout.meanings.values()]
