"""Maps for shapes that keep their form: align them rigidly, mirror images included."""

from __future__ import annotations

import itertools
from dataclasses import dataclass

import numpy as np

from shapekit import geometry, maps
from shapekit.options import require_at_least
from shapekit.parallel import in_parallel

NORMAL_WEIGHT = 0.15
_AXIS_SWAPS = np.array(
    [
        np.eye(3)[list(order)] * signs
        for order in itertools.permutations(range(3))
        for signs in itertools.product((1, -1), repeat=3)
    ]
)


@dataclass(frozen=True)
class Rigid:
    """The `count` best results of ICP on points and normals, from 96 pairings of principal axes."""

    name = "rigid"
    skippable = True
    count: int = 4

    def __post_init__(self) -> None:
        require_at_least(self, count=1)

    def __call__(self, pair: maps.Pair) -> list[maps.ProxyMap]:
        source, target = in_parallel(lambda proxy: proxy.coarse, (pair.source, pair.target))
        source_axes, source_variances = source.principal_axes
        target_axes, target_variances = target.principal_axes
        moving = _with_normals(source, np.sqrt(target_variances.sum() / source_variances.sum()))
        fixed = _with_normals(target, 1)
        # The two axes of most equal length may point anywhere in their plane, so also start midway.
        lengths = np.sqrt(np.abs(source_variances))
        midway = np.eye(3)
        plane = np.s_[:2] if lengths[1] ** 2 < lengths[0] * lengths[2] else np.s_[1:]
        midway[plane, plane] = np.array([[1, -1], [1, 1]]) / np.sqrt(2)
        turns = target_axes @ np.vstack([_AXIS_SWAPS, _AXIS_SWAPS @ midway]) @ source_axes.T
        shifts = np.zeros((len(turns), 1, 3))
        spread = source.shape.farthest_points(240)
        for samples, steps, keep in ((60, 5, 12), (240, 6, self.count)):
            sampled = moving[spread[:samples]]
            for _ in range(steps):
                turns, shifts, residuals = _icp_step(sampled, fixed, turns, shifts)
            best = _distinct(turns, np.argsort(residuals))[:keep]
            turns, shifts = turns[best], shifts[best]
        return [
            maps.ProxyMap.from_features(pair.coarse, placed, fixed, bool(np.linalg.det(turn) < 0))
            for placed, turn in zip(_placed(moving, turns, shifts), turns, strict=True)
        ]


def _with_normals(proxy: maps.Proxy, scale: float) -> np.ndarray:
    return np.hstack([scale * proxy.points, NORMAL_WEIGHT * proxy.shape.normals])


def _placed(moving: np.ndarray, turns: np.ndarray, shifts: np.ndarray) -> np.ndarray:
    """(k, n, 6) copies of (n, 6) points and normals."""
    placed = (moving.reshape(-1, 3) @ turns.swapaxes(1, 2)).reshape(len(turns), -1, 6)
    placed[..., :3] += shifts
    return placed


def _icp_step(
    moving: np.ndarray, fixed: np.ndarray, turns: np.ndarray, shifts: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Improve every alignment at once, each keeping its handedness. Also gives their residuals."""
    placed = _placed(moving, turns, shifts)
    partners = fixed[geometry.nearest(placed.reshape(-1, 6), fixed)].reshape(placed.shape)
    residuals = np.sum((partners - placed) ** 2, axis=(1, 2))
    centres = partners[..., :3].mean(axis=1, keepdims=True)
    partners[..., :3] -= centres
    covariances = partners.reshape(len(turns), -1, 3).swapaxes(1, 2) @ moving.reshape(-1, 3)
    turns = geometry.closest_rotation(covariances, np.linalg.det(turns) < 0)
    return turns, centres - (turns @ moving[:, :3].mean(axis=0))[:, None], residuals


def _distinct(turns: np.ndarray, order: np.ndarray) -> list[int]:
    same = np.linalg.norm(turns[:, None] - turns, axis=(2, 3)) < 0.4
    kept: list[int] = []
    for index in order:
        if not same[index, kept].any():
            kept.append(index)
    return kept
