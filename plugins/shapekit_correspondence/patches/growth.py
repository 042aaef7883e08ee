"""Spread poses from patch to patch, the best first, so that each patch has a few to choose from."""

import heapq

import numpy as np

from shapekit import geometry
from shapekit.geometry.vectors import dot, minus, vector

from .fitting import fit, turned
from .surface import Surface, partner

STEPS = 3
MEMORY = 0.6  # how far a pose ranks by its forebears' costs, which carries it across a joint
SAME = 0.6  # of a patch's radius
FLOOR = 0.04  # a misfit that is as good as none


@geometry.kernel
def grow(
    owners: np.ndarray,
    seeds: np.ndarray,
    patches: np.ndarray,
    centres: np.ndarray,
    radius: float,
    beside: geometry.Lists,
    surface: Surface,
    priors: np.ndarray,
    most: int,
) -> tuple[np.ndarray, np.ndarray]:
    """(p, most, 4, 3) distinct poses and their (p, most) costs, which are infinite where unused.

    Patch `owners[i]` starts at `seeds[i]`. `priors` is what each target vertex costs each patch.
    """
    poses = np.zeros((len(patches), most, 4, 3))
    costs = np.full((len(patches), most), np.inf)
    counts = np.zeros(len(patches), np.int64)
    waiting = [(seeds[i].copy(), 0.0) for i in range(len(seeds))]
    queue = [(0.0, 0, 0) for _ in range(0)]
    for i in range(len(owners)):
        patch = int(owners[i])
        cost = _cost(waiting[i][0], patches[patch], radius, surface, priors[patch])
        waiting[i] = waiting[i][0], cost
        heapq.heappush(queue, (cost, patch, i))
    while queue:
        rank, patch, number = heapq.heappop(queue)
        pose, cost = waiting[number]
        if not _has_room(poses[patch], counts[patch], pose, radius):
            continue
        for row in range(4):  # assigning the whole would take seconds more to compile
            for axis in range(3):
                poses[patch, counts[patch], row, axis] = pose[row, axis]
        costs[patch, counts[patch]] = cost
        counts[patch] += 1
        for at in range(beside.starts[patch], beside.starts[patch + 1]):
            other, child = int(beside.items[at]), pose.copy()
            arm = turned(pose, minus(vector(centres, other), vector(centres, patch)), 1.0)
            for axis in range(3):
                child[3, axis] += arm[axis]
            if _has_room(poses[other], counts[other], child, radius):
                cost = _cost(child, patches[other], radius, surface, priors[other])
                heapq.heappush(queue, (MEMORY * rank + (1 - MEMORY) * cost, other, len(waiting)))
                waiting.append((child, cost))
    return poses, costs


@geometry.subroutine
def _cost(
    pose: np.ndarray, patch: np.ndarray, radius: float, surface: Surface, priors: np.ndarray
) -> float:
    misfit = fit(pose, patch, radius, surface, STEPS)
    normal = turned(pose, (patch[0, 3], patch[0, 4], patch[0, 5]), 1.0)
    under = partner(surface.grids, surface.corner, surface.cell, vector(pose, 3), normal)
    return np.log(misfit + FLOOR) + priors[under]


@geometry.subroutine
def _has_room(taken: np.ndarray, count: int, pose: np.ndarray, radius: float) -> bool:
    if count == len(taken):
        return False
    squared_scale = dot(vector(pose, 0), vector(pose, 0))
    for at in range(count):
        gap = 0.0
        for row in range(4):
            for axis in range(3):
                gap += (taken[at, row, axis] - pose[row, axis]) ** 2 * (
                    0.5 if row < 3 else radius**-2
                )
        if gap < SAME**2 * squared_scale:
            return False
    return True
