"""Distances along the surface, by a front that marches across unfolded triangles."""

import heapq

import numpy as np

from . import measures
from .connectivity import Lists
from .jit import kernel, subroutine


def geodesic_distances(
    vertices: np.ndarray,
    faces: np.ndarray,
    around: Lists,
    sources: np.ndarray,
    limit: float = np.inf,
) -> np.ndarray:
    """(s, n) distances from each source vertex: infinite on other pieces, and soon after `limit`.

    `around` is `faces_around(faces, n)`.
    """
    distances = np.full((len(sources), len(vertices)), np.inf)
    lengths = _opposite_lengths(vertices, faces)
    limits = np.full(len(vertices), float(limit))
    for source, row in zip(sources, distances, strict=True):
        _march(faces, lengths, *around, int(source), row, limits)
    return distances


def paired_distances(
    vertices: np.ndarray, faces: np.ndarray, around: Lists, starts: np.ndarray, goals: np.ndarray
) -> np.ndarray:
    """The distance from each start to its own goal. A front goes no farther than it must."""
    lengths, result = _opposite_lengths(vertices, faces), np.zeros(len(starts))
    order = np.argsort(starts)
    chords = np.linalg.norm(vertices[starts] - vertices[goals], axis=1)
    reach = np.ptp(vertices) * 10
    distances = np.empty(len(vertices))
    limits = np.empty(len(vertices))
    for group in np.split(order, np.flatnonzero(np.diff(starts[order])) + 1) if len(order) else ():
        limit = 1.5 * chords[group].max()
        while True:
            distances.fill(np.inf)
            limits.fill(limit)
            _march(faces, lengths, *around, int(starts[group[0]]), distances, limits)
            if distances[goals[group]].max() <= limit:
                break
            limit = 3 * limit if 0 < limit < reach else np.inf
        result[group] = distances[goals[group]]
    return result


def farthest_points(
    vertices: np.ndarray, faces: np.ndarray, around: Lists, count: int
) -> np.ndarray:
    """`count` vertices, each the farthest along the surface from those before it.

    The first is an extremity, whatever the shape's pose and vertex order.
    """
    outermost = np.linalg.norm(vertices - vertices.mean(axis=0), axis=1).argmax()
    chosen = [int(geodesic_distances(vertices, faces, around, outermost[None]).argmax())]
    lengths = _opposite_lengths(vertices, faces)
    nearest, latest = np.full(len(vertices), np.inf), np.empty(len(vertices))
    for _ in range(min(count, len(vertices)) - 1):
        latest.fill(np.inf)
        _march(faces, lengths, *around, chosen[-1], latest, nearest)
        np.minimum(nearest, latest, out=nearest)
        nearest[chosen[-1]] = -1  # never twice, even where vertices coincide
        chosen.append(int(nearest.argmax()))
    return np.array(chosen)


def _opposite_lengths(vertices: np.ndarray, faces: np.ndarray) -> np.ndarray:
    a, b, c = vertices.take(faces.T, axis=0)
    return np.column_stack([measures.lengths(side) for side in (b - c, c - a, a - b)])


@kernel
def _march(
    faces: np.ndarray,
    lengths: np.ndarray,
    starts: np.ndarray,
    around: np.ndarray,
    source: int,
    distances: np.ndarray,
    limits: np.ndarray,
) -> None:
    """Lower `distances` outward from `source`, stopping at vertices that are past their limit."""
    distances[source] = 0.0
    front = [(0.0, source)]
    while front:
        here, vertex = heapq.heappop(front)
        if here > distances[vertex] or here > limits[vertex]:
            continue
        for at in range(starts[vertex], starts[vertex + 1]):
            face = around[at]
            corner = 0 if faces[face, 0] == vertex else 1 if faces[face, 1] == vertex else 2
            for turn in range(1, 3):
                far, side = (corner + turn) % 3, (corner + 3 - turn) % 3
                goal, beside = faces[face, far], distances[faces[face, side]]
                if distances[goal] <= here - lengths[face, side]:
                    continue
                reached = here + lengths[face, side]
                if beside < np.inf:
                    edges = lengths[face, far], lengths[face, side], lengths[face, corner]
                    reached = min(reached, _across(here, beside, *edges))
                if reached < distances[goal] * (1 - 1e-4):
                    distances[goal] = reached
                    heapq.heappush(front, (reached, goal))


@subroutine
def _across(to_a: float, to_b: float, ab: float, ac: float, bc: float) -> float:
    """The distance to corner c by a straight line through edge ab; infinite if it misses."""
    source_x, c_x = (to_a**2 - to_b**2 + ab**2) / (2 * ab), (ac**2 - bc**2 + ab**2) / (2 * ab)
    below, above = np.sqrt(to_a**2 - source_x**2), np.sqrt(ac**2 - c_x**2)
    crossing = source_x + (c_x - source_x) * below / (below + above)
    if 0 <= crossing <= ab:  # false for the NaN of a triangle that cannot be laid flat
        return np.sqrt((c_x - source_x) ** 2 + (below + above) ** 2)
    return np.inf
