"""Symmetries that are rigid: motions about a point that lay a surface on itself."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.spatial.transform import Rotation

from .. import geometry, maps
from .composition import SAME, coarsened

# Root mean square distances from the surface, on a shape of unit area.
EXACT, ROUND, RIGID = 5e-4, 1.5e-3, 8e-3
NORMAL_WEIGHT = 0.03
GENERIC_ANGLES = 0.4, 1.0, 2.3  # radians, which no polygon's symmetries share


@dataclass(frozen=True)
class Motion:
    """It takes a proxy's `points` to `points @ matrix.T + shift`, `residual` from the surface."""

    matrix: np.ndarray
    shift: np.ndarray
    residual: float

    @property
    def mirrored(self) -> bool:
        return bool(np.linalg.det(self.matrix) < 0)

    @property
    def direction(self) -> np.ndarray:
        """Its axis, or its plane's normal. Its largest coordinate is positive."""
        proper = -self.matrix if self.mirrored else self.matrix
        direction = np.linalg.svd(proper - np.eye(3))[2][-1]
        return direction * np.sign(direction[np.abs(direction).argmax()])

    @property
    def centre(self) -> np.ndarray:
        """The fixed point that is closest to the origin."""
        return np.linalg.pinv(np.eye(3) - self.matrix, 0.05) @ self.shift

    def __call__(self, points: np.ndarray) -> np.ndarray:
        return points @ self.matrix.T + self.shift

    def as_map(self, pair: maps.Pair) -> maps.ProxyMap:
        proxy = pair.source
        here = _with_normals(proxy.points, proxy.shape.normals)
        moved = _with_normals(self(proxy.points), proxy.shape.normals @ self.matrix.T)
        found = maps.ProxyMap.from_features(pair, moved, here, self.mirrored)
        return replace(found, deformed=moved[:, :3])


def rigid_motion(found: maps.ProxyMap, proxy: maps.Proxy) -> Motion | None:
    """The symmetry of `proxy` that a map of it onto itself is, if it is a rigid one."""
    found = coarsened(found)
    points = proxy.coarse.points
    goals = found.images
    weights = found.shared_areas()[0]
    centre, image = (np.average(each, 0, weights) for each in (points, goals))
    matrix = geometry.closest_rotation(
        (goals - image).T * weights @ (points - centre), found.mirrored
    )
    motion = Motion(matrix, image - matrix @ centre, np.inf)
    for _ in range(6):
        if np.average(geometry.lengths(motion(points) - goals), weights=weights) > 2 * SAME:
            return None
        moved, gaps, normals = _gaps(proxy, motion)
        # One step of point-to-plane ICP.
        rows = np.hstack([np.cross(moved, normals), normals])
        system = rows.T * weights @ rows + 1e-6 * np.eye(6)
        step = np.linalg.solve(system, rows.T @ (weights * np.sum(gaps * normals, axis=1)))
        turn = Rotation.from_rotvec(step[:3]).as_matrix()
        motion = Motion(turn @ motion.matrix, turn @ motion.shift + step[3:], _rms(gaps, weights))
        if np.abs(step).max() < EXACT:
            break
    return motion if motion.residual < RIGID else None


def axes_of_revolution(proxy: maps.Proxy) -> np.ndarray:
    """(a, 3) axes through the centre that any turn is a symmetry about: none, one, or all three.

    A turn about such an axis slides the surface along itself (Gelfand and Guibas 2004).
    """
    moments = np.cross(proxy.points, proxy.form[:, :3])

    def is_round(axis: np.ndarray) -> bool:
        turns = Rotation.from_rotvec(np.outer(GENERIC_ANGLES, axis)).as_matrix()
        gaps = (_gaps(proxy, Motion(turn, np.zeros(3), np.inf))[1] for turn in turns)
        return all(_rms(each, proxy.coarse.areas) < ROUND for each in gaps)

    axes = np.linalg.eigh(moments.T * proxy.areas @ moments)[1].T
    return axes[: 0 if not is_round(axes[0]) else 3 if is_round(axes[2]) else 1]


def _gaps(proxy: maps.Proxy, motion: Motion) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The coarse points moved, the ways from them to the surface, and its normals there."""
    small = proxy.coarse
    moved, normals = motion(small.points), proxy.shape.normals
    queries = _with_normals(moved, normals[small.origin] @ motion.matrix.T)
    near = geometry.nearest(queries, _with_normals(proxy.points, normals))
    corners, weights = proxy.locate(moved, near)
    facing = geometry.normalised(geometry.area_vectors(proxy.points, corners))
    return moved, geometry.interpolate(proxy.points, corners, weights) - moved, facing


def _with_normals(points: np.ndarray, normals: np.ndarray) -> np.ndarray:
    return np.hstack([points, NORMAL_WEIGHT * normals])


def _rms(gaps: np.ndarray, weights: np.ndarray) -> float:
    return float(np.average(np.sum(gaps**2, axis=1), weights=weights) ** 0.5)
