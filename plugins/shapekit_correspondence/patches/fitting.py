"""Lay one patch on the target, by robust ICP on points and normals.

A patch is (k, 6) points about its centre, and normals. A pose is the (4, 3) rows of a scaled
rotation, and then the image of the centre.
"""

import numpy as np

from shapekit import geometry
from shapekit.geometry.vectors import Vector, cross, dot, minus, vector

from .surface import Surface, partner

GAP, TILT = 0.12, 0.4  # what half spoils a point's fit: a share of the patch's radius; an angle
SPACING = 0.025  # a point farther than this from its partner has left the surface
BEYOND = 0.45  # the misfit of a point past the target's rim, which is neither good nor bad
DAMPING = 1.0


@geometry.subroutine
def fit(pose: np.ndarray, patch: np.ndarray, radius: float, surface: Surface, steps: int) -> float:
    """Improve the pose in place, and return the misfit, from 0 to 1."""
    points, normals, turning, on_rim, grids, corner, cell = surface
    system, row, misfit = np.empty((8, 8)), np.empty(8), 0.0
    for step in range(steps + 1):
        scale = np.sqrt(dot(vector(pose, 0), vector(pose, 0)))
        size, centre, misfit = scale * radius, vector(pose, 3), 0.0
        system[:] = 0
        for i in range(len(patch)):
            arm = turned(pose, (patch[i, 0], patch[i, 1], patch[i, 2]), 1.0)
            normal = turned(pose, (patch[i, 3], patch[i, 4], patch[i, 5]), 1 / scale)
            point = centre[0] + arm[0], centre[1] + arm[1], centre[2] + arm[2]
            j = partner(grids, corner, cell, point, normal)
            if j < 0:
                misfit += 1
                continue
            gap, there = minus(point, vector(points, j)), vector(normals, j)
            bent = (
                there[0] + dot(vector(turning, 3 * j), gap),
                there[1] + dot(vector(turning, 3 * j + 1), gap),
                there[2] + dot(vector(turning, 3 * j + 2), gap),
            )
            height = (dot(gap, there) + dot(gap, bent)) / 2
            tilt = minus(normal, bent)
            astray = max(np.sqrt(dot(gap, gap)) - SPACING, 0.0)
            error = (height**2 + astray**2) / (GAP * size) ** 2 + dot(tilt, tilt) / TILT**2
            weight = 1 / (1 + error)
            if on_rim[j] and dot(gap, gap) > (SPACING / 2) ** 2:
                misfit += min(1 - weight, BEYOND)
                continue
            misfit += 1 - weight
            if step < steps:
                _derivatives(row, arm, there, size, height)
                _add(system, row, (weight / (GAP * size)) ** 2)
                for axis in range(3):
                    _derivatives(row, arm, vector(turning, 3 * j + axis), size, -tilt[axis])
                    row[(axis + 1) % 3] -= normal[(axis + 2) % 3]
                    row[(axis + 2) % 3] += normal[(axis + 1) % 3]
                    _add(system, row, (weight / TILT) ** 2)
        if step < steps:
            _move(pose, _solved(system, DAMPING * len(patch) / 10, row), size)
    return misfit / len(patch)


@geometry.subroutine
def turned(pose: np.ndarray, v: Vector, factor: float) -> Vector:
    a, b, c = vector(pose, 0), vector(pose, 1), vector(pose, 2)
    return factor * dot(a, v), factor * dot(b, v), factor * dot(c, v)


@geometry.subroutine
def _derivatives(row: np.ndarray, arm: Vector, slope: Vector, size: float, value: float) -> None:
    """Of a function with this slope, by a turn, a shift and a growth; and then its value."""
    row[0], row[1], row[2] = cross(arm, slope)
    row[3], row[4], row[5] = size * slope[0], size * slope[1], size * slope[2]
    row[6], row[7] = dot(arm, slope), value


@geometry.subroutine
def _add(system: np.ndarray, row: np.ndarray, weight: float) -> None:
    for a in range(7):
        factor = weight * row[a]
        for b in range(8):
            system[a, b] += factor * row[b]


@geometry.subroutine
def _solved(system: np.ndarray, damping: float, out: np.ndarray) -> np.ndarray:
    """The damped Gauss-Newton step, by elimination."""
    for a in range(7):
        system[a, a] += damping
    for a in range(7):
        for b in range(7):
            factor = system[b, a] / system[a, a] if b != a else 0.0
            for c in range(8):
                system[b, c] -= factor * system[a, c]
    for a in range(7):
        out[a] = -system[a, 7] / system[a, a]
    return out


@geometry.subroutine
def _move(pose: np.ndarray, step: np.ndarray, size: float) -> None:
    half = step[0] / 2, step[1] / 2, step[2] / 2
    factor, growth = 2 / (1 + dot(half, half)), np.exp(step[6])
    for axis in range(3):  # by the Cayley transform, which is an exact rotation
        column = pose[0, axis], pose[1, axis], pose[2, axis]
        once = cross(half, column)
        twice = cross(half, once)
        for row in range(3):
            pose[row, axis] = growth * (column[row] + factor * (once[row] + twice[row]))
        pose[3, axis] += size * step[3 + axis]
