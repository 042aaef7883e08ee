"""Overlapping patches that cover the source."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
import scipy.sparse
from scipy.sparse.csgraph import dijkstra

from shapekit import geometry, maps
from shapekit.geometry.vectors import dot, minus, vector

from .surface import smooth_normals

SAMPLES = 32
DENSITY = 1.4  # patches in a square as wide as their radius
CREASE = 0.5  # the angle of a concave fold past which it may be where two limbs have merged
DETOUR = 0.06  # what each further radian of it adds to a path, on a shape of unit area


@dataclass(frozen=True)
class Cover:
    radius: float
    paths: scipy.sparse.csr_array  # the lengths of edges, which are longer across a crease
    centres: np.ndarray  # (p,) vertices, each the farthest from those before
    members: np.ndarray  # (p, SAMPLES) vertices of each patch, the centre first
    patches: np.ndarray  # (p, SAMPLES, 6) their points about the centre, and their normals
    links: np.ndarray  # (l, 2) patches that adjoin
    smoothness: np.ndarray  # (l,) 1, or less across a crease
    are_distant: np.ndarray  # (p, p)

    @classmethod
    def of(cls, proxy: maps.Proxy, radius: float) -> Cover:
        points, normals = proxy.points, smooth_normals(proxy)
        edges = proxy.edge_graph.tocoo()
        tails, heads = edges.coords
        ways = geometry.normalised(points[heads] - points[tails])
        folds = np.einsum("ij,ij->i", normals[tails] - normals[heads], ways)
        lengths = edges.data + DETOUR * np.maximum(folds - CREASE, 0) + 1e-12
        paths = scipy.sparse.csr_array((lengths, (tails, heads)), edges.shape)

        centres = proxy.shape.farthest_points(min(int(DENSITY / radius**2), len(points) // 2))
        distances = dijkstra(paths, indices=centres, limit=2 * radius)
        members = _spread_within(points, centres, distances, radius)
        patches = np.dstack([points[members] - points[centres, None], normals[members]])

        sides = _owners(paths, centres)[np.column_stack([tails, heads])]
        links = np.unique(sides[sides[:, 0] < sides[:, 1]], axis=0)
        straight = geometry.lengths(np.subtract(*points[centres[links.T]]))
        apart = np.minimum(distances[links[:, 0], centres[links[:, 1]]], 2 * radius)
        smoothness = np.minimum(1.25 * straight / apart, 1) ** 2
        return cls(
            radius,
            paths,
            centres,
            members,
            patches,
            links,
            smoothness,
            np.isinf(distances[:, centres]),
        )

    @property
    def neighbours(self) -> geometry.Lists:
        return geometry.neighbours(self.links[:, [0, 1, 0]], len(self.centres))

    def owners(self, centres: np.ndarray) -> np.ndarray:
        """For each vertex, which of these centres is closest."""
        return _owners(self.paths, centres)


def _owners(paths: scipy.sparse.csr_array, centres: np.ndarray) -> np.ndarray:
    numbers = np.zeros(paths.shape[0], int)
    numbers[centres] = np.arange(len(centres))
    return numbers[dijkstra(paths, indices=centres, min_only=True, return_predecessors=True)[2]]


@geometry.kernel
def _spread_within(
    points: np.ndarray, centres: np.ndarray, distances: np.ndarray, radius: float
) -> np.ndarray:
    """Each patch's centre, and then the vertex in it that is farthest from those before."""
    members = np.empty((len(distances), SAMPLES), np.int64)
    inside, gaps = np.empty(len(points), np.int64), np.empty(len(points))
    for patch in range(len(distances)):
        count, latest = 0, centres[patch]
        for vertex in range(len(points)):
            inside[count], gaps[count] = vertex, np.inf
            count += distances[patch, vertex] <= radius
        for sample in range(SAMPLES):
            members[patch, sample] = latest
            widest, farthest = 0.0, sample % count
            for at in range(count):
                offset = minus(vector(points, inside[at]), vector(points, latest))
                gaps[at] = min(gaps[at], dot(offset, offset))
                if gaps[at] > widest:
                    widest, farthest = gaps[at], at
            latest = inside[farthest]
    return members
