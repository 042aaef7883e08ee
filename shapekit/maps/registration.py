"""Non-rigid registration: lay the source on the target, as rigidly as possible."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from .. import geometry
from ..geometry.vectors import dot, minus, vector
from ..parallel import in_parallel
from .pair import ProxyMap
from .sliding import slider

# A stiffness is a time of heat flow on a shape of unit area: the square of a length.
SCHEDULE = ((1e-3, 11), (3e-4, 6))  # stiffness and steps
ROTATION_BLUR = 6.0  # times the stiffness
NORMAL_WEIGHT = 2.2  # against positions in pairing points, over the root of the stiffness
GRIP = 0.2  # the pull along the surface, against 1 across it
GUIDE_WEIGHT = 0.07  # of a map's own features, against positions in pairing points
SLIDE = 35.0  # the pull of like forms onto each other, over the root of the stiffness
FASTEST_SLIDE = 0.8  # of a full step; with momentum, more would overshoot
MOMENTUM = 0.8
SETTLING_STEPS = 3  # with the given map held, while rotations find their way
LANDMARK_WEIGHT = 0.1  # as a share of the whole area

Schedule = Sequence[tuple[float, int]]


def register(found: ProxyMap, schedule: Schedule = SCHEDULE) -> ProxyMap:
    """Refine a map by deforming the source onto the target. The result has `deformed`.

    Each step pairs close points with like normals, both ways; pulls them together across the
    surface; slides cusps onto cusps; and solves for the most rigid shape that complies.
    """
    source, target = found.pair.source, found.pair.target
    fit = geometry.RigidFit(source.points, source.shape.normals, source.laplacian, found.mirrored)

    def local_step(points: np.ndarray, stiffness: float) -> tuple[np.ndarray, np.ndarray]:
        return fit(points, partial(source.spread, time=ROTATION_BLUR * stiffness))

    points, is_rough = found.deformed, found.deformed is None
    if points is None:
        held, stiffness = target.points[found.forward], schedule[0][0]
        points = source.blur(held, 1e-4).astype(float)
        solve = _solver(found, stiffness)
        for _ in range(SETTLING_STEPS):
            points = solve(held, local_step(points, stiffness)[1])

    areas, target_areas = geometry.read_only(*found.shared_areas())
    surface = target.points, target.shape.normals, target_areas
    guides = [GUIDE_WEIGHT * each for each in found.guiding_features()]
    ahead = points
    for stiffness, steps in schedule:
        solve = _solver(found, stiffness)
        normal_weight = NORMAL_WEIGHT * stiffness**0.5
        on_target = np.hstack(
            [target.points, normal_weight * target.shape.normals, guides[1]], dtype=np.float32
        )
        for step in range(steps):
            normals, rigid = local_step(ahead, stiffness)
            on_source = np.hstack([ahead, normal_weight * normals, guides[0]], dtype=np.float32)
            found = found.walked(on_source, on_target)
            if not step:
                slides, is_rough = slider(found, is_rough), False
            goals = _goals(ahead, areas, found.forward, found.backward, *surface)
            goals += min(SLIDE * stiffness**0.5, FASTEST_SLIDE) * slides(ahead, found.forward)
            points, previous = solve(goals, rigid), points
            ahead = points + MOMENTUM * (points - previous)
    return replace(found, deformed=points)


def register_both_ways(found: ProxyMap, schedule: Schedule = SCHEDULE) -> ProxyMap:
    """Register each shape on the other, and meet halfway: their errors partly cancel."""
    there, back = in_parallel(partial(register, schedule=schedule), (found, found.reverse))
    source, target = found.pair.source, found.pair.target
    undone = geometry.interpolate(
        target.points, *target.locate(source.points, back.backward, back.deformed)
    )
    return replace(there, deformed=(there.deformed + undone) / 2)


def _solver(found: ProxyMap, stiffness: float) -> Callable[[np.ndarray, np.ndarray], np.ndarray]:
    """The points that best balance their goals, the landmarks, and a rigid shape's Laplacian."""
    pair, areas = found.pair, found.shared_areas()[0]
    source = pair.source
    pinned, pins = pair.landmarks.T
    solve: Callable[[np.ndarray], np.ndarray] = partial(source.spread, time=stiffness)
    pulls = np.zeros((len(source), 3))
    if len(pinned) or found.overlap:
        areas = np.maximum(areas, 1e-4 * source.areas)  # or a loose piece would have no place
        weights = areas + LANDMARK_WEIGHT * np.bincount(pinned, minlength=len(source))
        solve = source.factored(weights, stiffness * source.laplacian).solve
        np.add.at(pulls, pinned, LANDMARK_WEIGHT * pair.target.points[pins])
    held = areas[:, None]
    return lambda goals, rigid: solve(held * goals + stiffness * rigid + pulls).astype(float)


@geometry.kernel
def _goals(
    points: np.ndarray,
    areas: np.ndarray,
    forward: np.ndarray,
    backward: np.ndarray,
    target_points: np.ndarray,
    target_normals: np.ndarray,
    target_areas: np.ndarray,
) -> np.ndarray:
    """Where each point's partners would have it, on average."""
    goals, totals = np.zeros((len(points), 3)), np.zeros(len(points))
    for link in range(len(forward) + len(backward)):
        outward = link < len(forward)
        i = link if outward else backward[link - len(forward)]
        j = forward[link] if outward else link - len(forward)
        gap = minus(vector(target_points, j), vector(points, i))
        normal = vector(target_normals, j)
        weight = areas[i] if outward else target_areas[j]
        across = (1 - GRIP) * dot(gap, normal)
        totals[i] += weight
        for axis in range(3):
            goals[i, axis] += weight * (GRIP * gap[axis] + across * normal[axis])
    for i in range(len(points)):
        for axis in range(3):
            goals[i, axis] = points[i, axis] + goals[i, axis] / (totals[i] + 1e-300)
    return goals
