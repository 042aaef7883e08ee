"""A smaller mesh with even triangles and the same topology, by collapsing edges.

The cost is Garland and Heckbert's quadric error plus a pull towards even spacing. A collapse
keeps one end of its edge, so every remaining vertex is an original one.
"""

import numpy as np
from numpy.typing import ArrayLike

from .connectivity import faces_around, half_edges, pair_half_edges
from .jit import kernel, subroutine
from .measures import area_vectors, lengths, normalised
from .ordering import spatial_order
from .vectors import Vector, cross, dot, minus, vector

EVENNESS = 0.05  # the weight of distance along the surface, against distance from it
LARGE = 80_000  # vertices: past this, the order in memory matters more than that of the costs


def decimate(
    vertices: np.ndarray, faces: np.ndarray, count: int, keep: ArrayLike = ()
) -> tuple[np.ndarray, ...]:
    """Keep `count` vertices, with `keep` among them; more only where the topology needs more.

    Returns the kept vertices' indices, the faces among them, and for each original vertex
    the kept one that it was merged into.
    """
    if len(vertices) <= LARGE:
        return _decimate(vertices, faces, count, np.asarray(keep, int))
    order, place = spatial_order(vertices)
    faces = place[faces]
    faces = faces.take(np.argsort(faces[:, 0]), axis=0)
    kept, faces, merged_into = _decimate(
        vertices.take(order, axis=0), faces, count, place[np.asarray(keep, int)]
    )
    return order[kept], faces, merged_into[place]


def _decimate(
    vertices: np.ndarray, faces: np.ndarray, count: int, keep: np.ndarray
) -> tuple[np.ndarray, ...]:
    points = vertices - vertices.mean(axis=0)
    faces, share = faces.copy(), 0.5
    quadrics, on_rim = _quadrics(points, faces)
    quadrics[keep] *= 1e6
    kept = merged_into = np.arange(len(vertices))
    while len(kept) > count:
        mesh = points, faces, *faces_around(faces, len(kept)), quadrics, on_rim
        costs = _cheapest(points, faces, quadrics, on_rim)
        order = np.argsort(costs)
        excess = len(kept) - count
        order = order[: int(min(share * len(kept), 4 * share * excess + count / 10))]
        highest = costs[order[-1]] if share < 1 else np.inf
        goals = _collapse(*mesh, np.sort(order) if excess > LARGE else order, highest, excess)
        stays = goals == np.arange(len(kept))
        if np.count_nonzero(~stays) < min(excess, len(kept) / 50):
            if share == 1:
                count = len(kept)  # stuck: this was the last pass
            share = 1
        numbers = (np.cumsum(stays) - 1)[goals]
        faces = numbers[faces.compress(faces[:, 0] >= 0, axis=0)]
        merged_into = numbers[merged_into]
        kept, points, quadrics, on_rim = (
            each.compress(stays, axis=0) for each in (kept, points, quadrics, on_rim)
        )
    return kept, faces, merged_into


def _quadrics(points: np.ndarray, faces: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each vertex's (10,) upper triangle of a 4 x 4 quadric, and whether it is on a boundary."""
    quadrics, on_rim = np.zeros((len(points), 10)), np.zeros(len(points), bool)
    vectors = area_vectors(points, faces)
    normals, areas = normalised(vectors), lengths(vectors)
    _add_planes(quadrics, points, faces, normals, areas)

    # Inside an oriented surface, the edges that leave a vertex cancel those that arrive.
    tails, heads = half_edges(faces)
    unbalanced = np.bincount(tails, heads) != np.bincount(heads, tails)
    suspects = np.flatnonzero(unbalanced[faces].any(axis=1))
    lone = pair_half_edges(faces[suspects])[0]
    lone = 3 * suspects[lone // 3] + lone % 3
    rim = lone[unbalanced[tails[lone]] & unbalanced[heads[lone]]]
    edges = np.column_stack([tails[rim], heads[rim]])
    walls = normalised(np.cross(points[heads[rim]] - points[tails[rim]], normals[rim // 3]))
    _add_planes(quadrics, points, edges, walls, 4 * areas[rim // 3])
    on_rim[edges] = True
    return quadrics, on_rim


@kernel
def _add_planes(
    q: np.ndarray, points: np.ndarray, cells: np.ndarray, normals: np.ndarray, weights: np.ndarray
) -> None:
    """Give each cell's vertices the squared distance to its plane, and a little to themselves."""
    for cell in range(len(cells)):
        x, y, z = normal = vector(normals, cell)
        for corner in range(cells.shape[1]):
            i = cells[cell, corner]
            p, e = vector(points, i), EVENNESS
            d = -dot(normal, p)
            terms = (
                *(x * x + e, x * y, x * z, x * d - e * p[0]),
                *(y * y + e, y * z, y * d - e * p[1]),
                *(z * z + e, z * d - e * p[2], d * d + e * dot(p, p)),
            )
            for entry in range(10):
                q[i, entry] += weights[cell] * terms[entry]


@subroutine
def _cost(points: np.ndarray, q: np.ndarray, vertex: int, goal: int) -> float:
    x, y, z, total = points[goal, 0], points[goal, 1], points[goal, 2], 0.0
    for i in (vertex, goal):
        total += x * (q[i, 0] * x + 2 * (q[i, 1] * y + q[i, 2] * z + q[i, 3])) + q[i, 9]
        total += y * (q[i, 4] * y + 2 * (q[i, 5] * z + q[i, 6])) + z * (q[i, 7] * z + 2 * q[i, 8])
    return total


@kernel
def _cheapest(
    points: np.ndarray, faces: np.ndarray, quadrics: np.ndarray, on_rim: np.ndarray
) -> np.ndarray:
    """The least that it costs to remove each vertex."""
    costs = np.full(len(points), np.inf)
    for face in range(len(faces)):
        for corner in range(3):
            vertex, goal = faces[face, corner], faces[face, (corner + 1) % 3]
            if on_rim[goal] or not on_rim[vertex]:
                costs[vertex] = min(costs[vertex], _cost(points, quadrics, vertex, goal))
    return costs


@kernel
def _collapse(
    points: np.ndarray,
    faces: np.ndarray,
    starts: np.ndarray,
    around: np.ndarray,
    quadrics: np.ndarray,
    on_rim: np.ndarray,
    order: np.ndarray,
    highest_cost: float,
    most: int,
) -> np.ndarray:
    """Merge vertices, in `order`, into neighbours. Edits `faces` and `quadrics` in place."""
    goals = np.arange(len(points))
    stale = np.zeros(len(points), np.bool_)  # its list of faces is out of date
    marks = np.zeros(len(points), np.int64)
    for vertex in order:
        if stale[vertex] or most == 0:
            continue
        best, lowest = vertex, highest_cost
        for at in range(starts[vertex], starts[vertex + 1]):
            face = around[at]
            if faces[face, 0] < 0:
                continue
            goal = faces[
                face, 1 if faces[face, 0] == vertex else 2 if faces[face, 1] == vertex else 0
            ]
            if stale[goal]:
                continue
            cost = _cost(points, quadrics, vertex, goal)
            if cost <= lowest and _is_safe(
                points, faces, starts, around, on_rim, marks, vertex, goal
            ):
                best, lowest = goal, cost
        if best == vertex:
            continue
        for at in range(starts[vertex], starts[vertex + 1]):
            face = around[at]
            dies = faces[face, 0] == best or faces[face, 1] == best or faces[face, 2] == best
            for corner in range(3):
                if dies or faces[face, corner] == vertex:
                    faces[face, corner] = -1 if dies else best
        for entry in range(10):
            quadrics[best, entry] += quadrics[vertex, entry]
        goals[vertex], stale[best], most = best, True, most - 1
    return goals


@subroutine
def _is_safe(
    points: np.ndarray,
    faces: np.ndarray,
    starts: np.ndarray,
    around: np.ndarray,
    on_rim: np.ndarray,
    marks: np.ndarray,
    vertex: int,
    goal: int,
) -> bool:
    """Whether the collapse keeps the topology and the boundary, and spoils no triangle."""
    mark = vertex * len(points) + goal + 1
    shared = others = common = 0
    for at in range(starts[vertex], starts[vertex + 1]):
        a, b, c = faces[around[at], 0], faces[around[at], 1], faces[around[at], 2]
        if a < 0:
            continue
        b, c = (b, c) if a == vertex else (c, a) if b == vertex else (a, b)
        marks[b] = marks[c] = mark
        if goal in (b, c):
            shared, opposite, remaining = shared + 1, b + c - goal, 0
            for other in range(starts[opposite], starts[opposite + 1]):
                remaining += faces[around[other], 0] >= 0
            if remaining < 2:  # this face dies, and is its third corner's last
                return False
            continue
        others += 1
        old = _shaped_normal(vector(points, vertex), vector(points, b), vector(points, c))
        new = _shaped_normal(vector(points, goal), vector(points, b), vector(points, c))
        before, after = dot(old, old), dot(new, new)
        turned = dot(old, new) < 0.2 * np.sqrt(before * after)
        if (turned and before > 1e-4) or after < min(before, 0.04):
            return False
    marks[goal] = 0
    for at in range(starts[goal], starts[goal + 1]):
        others += faces[around[at], 0] >= 0
        for corner in range(3):
            neighbour = faces[around[at], corner]
            if neighbour >= 0 and marks[neighbour] == mark:
                common, marks[neighbour] = common + 1, 0
    if shared != (1 if on_rim[vertex] else 2):
        return False
    return common == shared and others - shared >= 2 * shared - 1


@subroutine
def _shaped_normal(a: Vector, b: Vector, c: Vector) -> Vector:
    """A triangle's normal, of length 1 if it is equilateral and 0 if it is flat."""
    u, v = minus(b, a), minus(c, a)
    x, y, z = cross(u, v)
    scale = np.sqrt(3.0) / (dot(u, u) - dot(u, v) + dot(v, v) + 1e-300)
    return scale * x, scale * y, scale * z
