"""First guesses at where patches belong."""

import numpy as np
from scipy.spatial.transform import Rotation

from shapekit import geometry
from shapekit.geometry.vectors import dot, minus, vector

from .fitting import turned
from .surface import Surface, partner

TURNS = 12
GLANCE = 14  # a patch's first samples, which are enough to rank poses


def searched(
    patch: np.ndarray, radius: float, scale: float, surface: Surface, places: np.ndarray, most: int
) -> np.ndarray:
    """(most, 4, 3) poses that fit best at a glance, of all turns about the vertices `places`."""
    here = np.vstack([*geometry.tangent_frames(patch[:1, 3:]), patch[:1, 3:]])
    angles = np.arange(TURNS) * 2 * np.pi / TURNS
    spins = Rotation.from_rotvec(np.outer(angles, [0, 0, 1])).as_matrix() @ here * scale
    normals = surface.normals[places]
    there = np.stack([*geometry.tangent_frames(normals), normals], axis=2)
    misfits = _glances(patch[1:GLANCE], scale, radius, spins, there, places, surface)
    best = np.argsort(misfits.min(axis=1))[:most]
    turns = there[best] @ spins[misfits[best].argmin(axis=1)]
    return np.hstack([turns, surface.points[places[best], None]])


def suggested(
    patches: np.ndarray, partners: np.ndarray, scale: float, surface: Surface
) -> np.ndarray:
    """(p, 4, 3) poses that take most of each patch's samples to their (p, k) partners."""
    goals, normals = surface.points[partners], surface.normals[partners]
    points = scale * patches[..., :3]
    size = geometry.lengths(points).max(axis=1)[:, None] + 1e-9
    weights = 1.0 * (geometry.lengths(goals - goals[:, :1]) < 2 * size)
    weights = (weights / weights.sum(axis=1, keepdims=True))[..., None]
    middle, image = (np.sum(weights * each, axis=1, keepdims=True) for each in (points, goals))
    covariances = (weights * (goals - image)).swapaxes(1, 2) @ (points - middle)
    covariances += (weights * normals).swapaxes(1, 2) @ patches[..., 3:] * size[..., None] ** 2 / 4
    turns = geometry.closest_rotation(covariances)
    return np.hstack([scale * turns, image - middle @ turns.swapaxes(1, 2)])


@geometry.kernel
def _glances(
    patch: np.ndarray,
    scale: float,
    radius: float,
    spins: np.ndarray,
    frames: np.ndarray,
    places: np.ndarray,
    surface: Surface,
) -> np.ndarray:
    points, normals, _, _, grids, corner, cell = surface
    misfits, leeway = np.zeros((len(places), TURNS)), (0.25 * scale * radius) ** 2
    for at, place in enumerate(places):
        centre, frame = vector(points, place), frames[at]
        for turn in range(TURNS):
            spin = spins[turn]
            for i in range(len(patch)):
                arm = turned(frame, turned(spin, (patch[i, 0], patch[i, 1], patch[i, 2]), 1.0), 1.0)
                normal = turned(
                    frame, turned(spin, (patch[i, 3], patch[i, 4], patch[i, 5]), 1.0), 1 / scale
                )
                point = centre[0] + arm[0], centre[1] + arm[1], centre[2] + arm[2]
                j, error = partner(grids, corner, cell, point, normal), 1.0
                if j >= 0:
                    gap, there = minus(point, vector(points, j)), vector(normals, j)
                    error = dot(gap, there) ** 2 / leeway + 2 * (1 - dot(normal, there))
                misfits[at, turn] += min(error, 1.0)
    return misfits
