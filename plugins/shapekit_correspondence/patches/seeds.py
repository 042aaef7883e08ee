"""First guesses at where patches belong."""

import numpy as np
from scipy.spatial.transform import Rotation

from shapekit import geometry
from shapekit.geometry.vectors import dot, minus, vector
from shapekit.parallel import in_parallel

from .fitting import turned
from .surface import Surface, partner

TURNS, FINDS = 12, 5
LEEWAY = 0.25  # of a patch's radius
GLANCE = 14  # a patch's first samples, which are enough to rank poses


def searched(
    patches: np.ndarray, radius: float, scale: float, surface: Surface, places: np.ndarray
) -> np.ndarray:
    """(p, FINDS, 4, 3) poses that fit best at a glance, of all turns about these vertices."""
    here = _frames(patches[:, 0, 3:])
    there = _frames(surface.normals[places]).swapaxes(1, 2).copy()
    angles = np.arange(TURNS) * 2 * np.pi / TURNS
    spins = Rotation.from_rotvec(np.outer(angles, [0, 0, 1])).as_matrix() @ here[:, None]
    vectors = patches[:, 1:GLANCE].reshape(len(patches), 1, -1, 3) @ spins.swapaxes(2, 3)
    vectors[:, :, ::2] *= scale
    best = np.zeros((len(patches), FINDS, 2), np.int64)
    everywhere = LEEWAY * scale * radius, there, surface.points[places], surface
    in_parallel(lambda spun, out: _glance(spun, *everywhere, out), vectors, best)
    turns = there[best[..., 0]] @ spins[np.arange(len(patches))[:, None], best[..., 1]]
    return np.concatenate([scale * turns, surface.points[places[best[..., :1]]]], axis=2)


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


def _frames(normals: np.ndarray) -> np.ndarray:
    return np.stack([*geometry.tangent_frames(normals), normals], axis=1)


@geometry.kernel
def _glance(
    spun: np.ndarray,
    leeway: float,
    frames: np.ndarray,
    centres: np.ndarray,
    surface: Surface,
    best: np.ndarray,
) -> None:
    """Fill `best` with places and turns. `spun` has points and normals in turn, for each turn."""
    points, normals, _, _, grids, corner, cell = surface
    misfits, worst = np.full(len(best), np.inf), 0
    for place in range(len(centres)):
        centre, frame = vector(centres, place), frames[place]
        bar, chosen = misfits[worst], -1
        for turn in range(TURNS):
            vectors, misfit = spun[turn], 0.0
            for i in range(0, len(vectors), 2):
                arm = turned(frame, vector(vectors, i), 1.0)
                normal = turned(frame, vector(vectors, i + 1), 1.0)
                point = centre[0] + arm[0], centre[1] + arm[1], centre[2] + arm[2]
                j, error = partner(grids, corner, cell, point, normal), 1.0
                if j >= 0:
                    gap = minus(point, vector(points, j))
                    there = vector(normals, j)
                    error = (dot(gap, there) / leeway) ** 2 + 2 * (1 - dot(normal, there))
                misfit += min(error, 1.0)
                if misfit >= bar:
                    break
            if misfit < bar:
                bar, chosen = misfit, turn
        if chosen >= 0:
            misfits[worst], best[worst, 0], best[worst, 1] = bar, place, chosen
            worst = int(misfits.argmax())
