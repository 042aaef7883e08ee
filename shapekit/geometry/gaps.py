"""Close the small gaps in a consistently wound mesh."""

import math
from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from .connectivity import half_edges, rim_edges


def close_gaps(vertices: np.ndarray, faces: np.ndarray, most_edges: int) -> np.ndarray:
    """`faces`, with more across each boundary loop that has at most this many edges."""
    tails, heads = half_edges(faces)
    rim_tails, rim_heads = rim_edges(faces)
    on_rim = np.zeros(len(vertices), bool)
    on_rim[rim_tails] = True
    spans = on_rim[tails] & on_rim[heads]
    edges = set(map(frozenset, zip(tails[spans].tolist(), heads[spans].tolist(), strict=True)))
    added: list[tuple[int, int, int]] = []
    for loop in _loops(rim_heads.tolist(), rim_tails.tolist()):
        if len(loop) <= most_edges:
            added += _ears(loop, dict(zip(loop, vertices[loop].tolist(), strict=True)), edges)
    return np.vstack([faces, np.array(added, np.int64).reshape(-1, 3)])


def _loops(tails: list[int], heads: list[int]) -> Iterator[list[int]]:
    """Directed edges as cycles, none of which passes a vertex twice."""
    onward = defaultdict(list)
    for tail, head in zip(tails, heads, strict=True):
        onward[tail].append(head)
    for start in tails:
        path = {start: None}
        while ahead := onward[next(reversed(path))]:
            if (vertex := ahead.pop()) not in path:
                path[vertex] = None
                continue
            loop = [path.popitem()[0]]
            while loop[-1] != vertex:
                loop.append(path.popitem()[0])
            path[vertex] = None
            yield loop[::-1]


def _ears(
    loop: list[int], places: dict[int, list[float]], edges: set[frozenset[int]]
) -> Iterator[tuple[int, int, int]]:
    """Cut off the corner with the shortest new edge, again and again."""

    def cost(at: int) -> tuple[bool, float]:
        a, c = loop[at - 2], loop[at]
        return frozenset((a, c)) in edges, math.dist(places[a], places[c])

    while len(loop) >= 3:
        at = min(range(len(loop)), key=cost)
        edges.add(frozenset((loop[at - 2], loop[at])))
        yield loop[at - 2], loop[at - 1], loop[at]
        del loop[at - 1]
