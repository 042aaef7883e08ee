"""Nearest neighbours between the rows of two feature arrays."""

import numpy as np

from .connectivity import Lists
from .jit import kernel, subroutine
from .measures import lengths

_BLOCK = 2**18  # distances held at once


def nearest(queries: np.ndarray, items: np.ndarray) -> np.ndarray:
    """For each of (n, d) queries, the index of the closest of (m, d) items."""
    centre = items.mean(axis=0)
    items = np.asarray(items - centre, np.float32)
    # One product gives q.x - |x|^2 / 2, which is largest at the closest x.
    lifted = np.column_stack([items, np.einsum("ij,ij->i", items, items) / -2]).T
    padded = np.ones((len(queries), len(lifted)), np.float32)
    padded[:, :-1] = queries - centre
    step = max(_BLOCK // len(items), 64)
    blocks = (padded[first : first + step] for first in range(0, len(padded), step))
    return np.concatenate([(block @ lifted).argmax(axis=1) for block in blocks])


def spread_rows(rows: np.ndarray, most: int, apart: float = 0) -> list[int]:
    """The first of (n, d) rows, then each farthest from those before, if by over `apart`."""
    chosen, gaps = [0], lengths(rows - rows[0])
    while len(chosen) < most and gaps.max() > apart:
        chosen.append(int(gaps.argmax()))
        gaps = np.minimum(gaps, lengths(rows - rows[chosen[-1]]))
    return chosen


def nearest_by_walking(
    queries: np.ndarray,
    items: np.ndarray,
    beside_query: Lists,
    beside_item: Lists,
    start: np.ndarray,
) -> np.ndarray:
    """Improve the (n,) matches in `start`, in linear time, for features that vary smoothly.

    Each query tries its neighbours' matches, then walks downhill over the items' neighbours.
    """
    found = np.array(start, np.int64)
    # Writable, or numba would compile again for each mix of read-only arrays.
    queries, items = (np.require(each, np.float32, ["C", "W"]) for each in (queries, items))
    _walk(queries, items, *beside_query, *beside_item, found)
    return found


@kernel
def _walk(
    queries: np.ndarray,
    items: np.ndarray,
    query_starts: np.ndarray,
    query_neighbours: np.ndarray,
    item_starts: np.ndarray,
    item_neighbours: np.ndarray,
    found: np.ndarray,
) -> None:
    tried_for = np.full(len(items), -1)
    for i in range(len(queries)):
        best, lowest = found[i], _gap(queries, i, items, found[i])
        tried_for[best], centre = i, -1
        first, last = query_starts[i], query_starts[i + 1]
        while True:
            for at in range(first, last):
                item = found[query_neighbours[at]] if centre < 0 else item_neighbours[at]
                if tried_for[item] != i:
                    tried_for[item], gap = i, _gap(queries, i, items, item)
                    if gap < lowest:
                        best, lowest = item, gap
            if best == centre:
                break
            centre = best
            first = item_starts[best]
            last = item_starts[best + 1]
        found[i] = best


@subroutine
def _gap(queries: np.ndarray, i: int, items: np.ndarray, j: int) -> float:
    total = np.float32(0)
    for axis in range(queries.shape[1]):
        difference = queries[i, axis] - items[j, axis]
        total += difference * difference
    return total  # type: ignore[return-value]
