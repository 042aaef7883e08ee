"""Patches in geodesic polar coordinates, around ever fewer samples of a surface."""

from dataclasses import dataclass

import numpy as np

from shapekit import maps

from ..learned import Operators

LEVELS, THINNING = 3, 4  # each level has a quarter of the last one's samples
NEIGHBOURS = 24  # samples in a patch
SUPPORTS = 6  # samples that a vertex is interpolated from
MARGIN = 0.02  # marched past a patch's rim, so that distances there are final


@dataclass(frozen=True)
class Patches:
    centres: np.ndarray  # (s,) vertices
    radius: float
    members: np.ndarray  # (s, NEIGHBOURS) numbers of centres, nearest first
    polar: np.ndarray  # (s, NEIGHBOURS, 2) their distances in radii, and their angles
    distances: np.ndarray  # (s, n) from each centre, infinite well past the radius


def heading_field(proxy: maps.Proxy) -> np.ndarray:
    """(n,) a smooth function whose gradient, which runs out along limbs, marks the angle 0."""
    return proxy.basis[:, 1:] ** 2 @ proxy.eigenvalues[1:] ** -2.0


def polar_patches(proxy: maps.Proxy, centres: np.ndarray, heading: np.ndarray) -> Patches:
    """Angles run anticlockwise from the gradient of the (n,) `heading`."""
    count = len(centres)
    radius = (NEIGHBOURS / (np.pi * count)) ** 0.5
    distances = proxy.distances(centres, radius + MARGIN)
    between = distances[:, centres].T
    members = np.argsort(between, axis=1, kind="stable")[:, :NEIGHBOURS]
    lengths = np.take_along_axis(between, members, axis=1)

    # The way to y is minus the gradient at x of half the squared distance from y. Less that
    # from x, it is linear on a plane, so that the mesh's own gradient is exact.
    gradient = proxy.gradient[(2 * centres[:, None] + [0, 1]).ravel()]
    slopes = (gradient @ np.nan_to_num(distances.T, posinf=0) ** 2).reshape(count, 2, count)
    slopes = slopes[:, 0] + 1j * slopes[:, 1]
    ways = slopes.diagonal()[:, None] - np.take_along_axis(slopes, members, axis=1)
    zeros = (gradient @ heading).reshape(count, 2) @ [1, -1j]
    polar = np.dstack([np.minimum(lengths / radius, 9), np.angle(ways * zeros[:, None])])
    return Patches(centres, radius, members, polar.astype(np.float32), distances)


def patch_levels(proxy: maps.Proxy, samples: int) -> list[Patches]:
    """Finest first. Each level's centres are the first few of the level before."""
    centres = proxy.shape.farthest_points(min(samples, len(proxy)))
    heading = heading_field(proxy)
    counts = [max(len(centres) // THINNING**level, NEIGHBOURS) for level in range(LEVELS)]
    return [polar_patches(proxy, centres[:count], heading) for count in counts]


def as_operators(levels: list[Patches]) -> Operators:
    """With the weights that interpolate each level at the one before, or at every vertex."""
    operators = {"centres": levels[0].centres}
    finer = np.arange(levels[0].distances.shape[1])
    for number, patches in enumerate(levels):
        reach = np.minimum(patches.distances[:, finer].T / patches.radius, 9)
        supports = np.argpartition(reach, SUPPORTS, axis=1)[:, :SUPPORTS]
        squares = np.take_along_axis(reach, supports, axis=1) ** 2
        shares = np.exp(12 * (squares.min(axis=1, keepdims=True) - squares).clip(-3))
        shares = (shares / shares.sum(axis=1, keepdims=True)).astype(np.float32)
        level = {"members": patches.members, "polar": patches.polar}
        level |= {"supports": supports, "shares": shares}
        operators |= {f"{name}{number}": array for name, array in level.items()}
        finer = patches.centres
    return operators
