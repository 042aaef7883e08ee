"""Generated shapes whose symmetries are known, triangulated with no regard for them."""

import numpy as np
from scipy.spatial import ConvexHull

import shapekit
from shapekit import geometry
from shapekit_correspondence.pretraining.voxels import Grid


def star_shaped(radius, seed=0, count=3000):
    """The surface at `radius(directions)` from the origin."""
    steps = np.arange(count) + 0.5
    heights, angles = 1 - 2 * steps / count, np.pi * (1 + 5**0.5) * steps
    rings = np.sqrt(1 - heights**2)
    even = np.column_stack([rings * np.cos(angles), rings * np.sin(angles), heights])
    directions = even @ geometry.closest_rotation(np.random.default_rng(seed).normal(size=(3, 3)))
    faces = ConvexHull(directions).simplices
    return shapekit.Shape(directions * radius(directions)[:, None], faces)


def lumpy(seed, mirror=False):
    random = np.random.default_rng(seed)
    peaks, heights = geometry.normalised(random.normal(size=(8, 3))), random.uniform(0.2, 1, 8)

    def radius(directions):
        copies = [directions, directions * [-1, 1, 1]][: 1 + mirror]
        return 1 + np.mean([np.exp(14 * (each @ peaks.T - 1)) @ heights for each in copies], axis=0)

    return star_shaped(radius, seed)


def of_rods(rods, slab=None):
    """The smooth union of (start, end, radius) rods, and of a box with these half sides."""
    grid = Grid.around(np.array([[-1.25] * 3, [1.25] * 3]), 0.027)
    points = grid.corner + 0.027 * np.moveaxis(np.indices(grid.counts), 0, -1)
    gaps = [] if slab is None else [np.max(np.abs(points) - slab, axis=-1)]
    for start, end, radius in rods:
        along = np.subtract(end, start)
        shares = np.clip((points - start) @ along / (along @ along), 0, 1)
        gaps.append(np.linalg.norm(points - start - shares[..., None] * along, axis=-1) - radius)
    return shapekit.Shape(*grid.surface(np.sum(np.exp(np.array(gaps) / -0.04), axis=0) ** 0.1, 1))


def table(length=0.9, legs=4):
    feet = [(x * (length - 0.15), y * 0.45) for x in (-1, 1) for y in (-1, 1)][:legs]
    return of_rods([((*foot, 0), (*foot, -0.8), 0.08) for foot in feet], (length, 0.6, 0.06))


def starfish(bends=(0, 0, 0, 0, 0)):
    """Domed on top, with each arm bent sideways by an angle."""
    rods = [((0, 0, 0), (0, 0, 0.2), 0.22)]
    for number, bend in enumerate(bends):
        angles = 2 * np.pi * number / len(bends) + bend * np.arange(4) / 3
        joints = np.cumsum([(0, 0, 0), *((np.cos(a), np.sin(a), 0) for a in angles)], axis=0) / 4
        rods += [(joints[i], joints[i + 1], 0.13 - 0.02 * i) for i in range(4)]
    return of_rods(rods)
