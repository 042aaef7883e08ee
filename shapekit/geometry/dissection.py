"""An order of elimination with little fill, by nested dissection (George and Liu 1978)."""

from typing import NamedTuple

import numpy as np
import scipy.sparse

from .jit import kernel, subroutine

LEAF = 12  # vertices that are not worth cutting further
PANEL = 4  # pivots that are eliminated together


class Dissection(NamedTuple):
    """A tree of cuts, numbered from the root. Each eliminates its pivots after its children's.

    Cut i's front is `rows[starts[i] : starts[i + 1]]`: its `pivots[i]`, with the first repeated
    to fill whole panels, and then the later rows that they touch. Rows are places in `order`.
    """

    order: np.ndarray
    places: np.ndarray  # of each vertex in `order`
    parents: np.ndarray
    pivots: np.ndarray
    starts: np.ndarray
    rows: np.ndarray


def dissect(matrix: scipy.sparse.sparray) -> Dissection:
    """For any symmetric matrix whose entries lie where this one's do, or on the diagonal."""
    pattern = scipy.sparse.csr_array(matrix, dtype=bool)
    pattern = pattern + pattern.T
    graph = pattern.indptr.astype(np.int32), pattern.indices.astype(np.int32)
    count = pattern.shape[0]
    order, parents, sizes = np.empty((3, count), np.int32)
    vertices, places = np.tile(np.arange(count, dtype=np.int32), (2, 1))
    levels, waiting = np.empty(count + 2, np.int64), np.empty((count + 2, 4), np.int64)
    waiting[0] = 0, count, 0, -1
    cuts = _cut(*graph, vertices, places, levels, waiting, order, parents, sizes)
    parents, sizes = parents[:cuts], sizes[:cuts]
    places[order] = np.arange(count)
    owners = np.repeat(np.arange(cuts, dtype=np.int32), sizes)[::-1].copy()
    pivots = -(-sizes.astype(np.int64) // PANEL) * PANEL

    def list_rows(ends: np.ndarray, rows: np.ndarray) -> np.ndarray:
        _list_rows(*graph, order, places, owners, parents, np.full(cuts, -1), ends, rows)
        return ends

    widths = list_rows(pivots - sizes, np.empty(0, np.int32))
    starts = np.append(0, np.cumsum(widths))
    rows = np.repeat(count - np.cumsum(sizes), widths).astype(np.int32)
    list_rows(starts[:-1] + pivots - sizes, rows)
    return Dissection(order, places, parents, pivots, starts, rows)


@kernel
def _cut(
    starts: np.ndarray,
    heads: np.ndarray,
    vertices: np.ndarray,
    places: np.ndarray,
    levels: np.ndarray,
    waiting: np.ndarray,
    order: np.ndarray,
    parents: np.ndarray,
    sizes: np.ndarray,
) -> int:
    """Fill `order` from its end, and count the cuts. Each is one level of a search.

    A row of `waiting` is a part: its range of `vertices`, a seed in that range, and its parent.
    """
    depth, cuts, left = 1, 0, len(order)
    while depth:
        depth -= 1
        low, high = waiting[depth, 0], waiting[depth, 1]
        seed, parents[cuts] = waiting[depth, 2], waiting[depth, 3]
        first, last = low, high
        if high - low > LEAF:
            count = _search(starts, heads, vertices, places, levels, low, high, seed)
            if levels[count] < high:  # its other pieces wait their turn
                waiting[depth, 0] = waiting[depth, 2] = high = levels[count]
                depth += 1
            last, lowest = high, np.inf
            for level in range(count if high - low > LEAF else 0):
                start, end = levels[level], levels[level + 1]
                # The power keeps it from a wide level where a hub makes all of them uneven.
                cost = (end - start) ** 1.5 / (start - low + 0.1) / (high - end + 0.1)
                if cost < lowest:
                    lowest, first, last = cost, start, end
        sizes[cuts] = last - first
        for at in range(first, last):
            left -= 1
            order[left] = vertices[at]
        # Each side is searched from beside the cut, so that the next cut crosses this one.
        for side in ((low, first, first - 1, cuts), (last, high, last, cuts)):
            for column in range(4):
                waiting[depth, column] = side[column]
            depth += side[0] < side[1]
        cuts += 1
    return cuts


@subroutine
def _search(
    starts: np.ndarray,
    heads: np.ndarray,
    vertices: np.ndarray,
    places: np.ndarray,
    levels: np.ndarray,
    low: int,
    high: int,
    seed: int,
) -> int:
    """Sort a part breadth first, in place. Notes where its levels start, and counts them."""
    one, other = vertices[seed], vertices[low]
    vertices[low], vertices[seed], places[one], places[other] = one, other, low, seed
    count, tail = 0, low + 1
    levels[0] = low
    while levels[count] < tail:
        count += 1
        levels[count] = tail
        for at in range(levels[count - 1], tail):
            vertex = np.uint32(vertices[np.uint32(at)])
            for edge in range(np.uint64(starts[vertex]), np.uint64(starts[vertex + 1])):
                head = np.uint32(heads[edge])
                place = places[head]
                if np.uint32(place - tail) < np.uint32(high - tail):
                    other = vertices[np.uint32(tail)]
                    vertices[np.uint32(tail)], vertices[np.uint32(place)] = head, other
                    places[np.uint32(other)], places[head] = place, tail
                    tail += 1
    return count


@kernel
def _list_rows(
    starts: np.ndarray,
    heads: np.ndarray,
    order: np.ndarray,
    places: np.ndarray,
    owners: np.ndarray,
    parents: np.ndarray,
    latest: np.ndarray,
    ends: np.ndarray,
    rows: np.ndarray,
) -> None:
    """Append each row to the fronts from its earlier neighbours' up to its own, or only count."""
    for row in range(len(order)):
        first = starts[order[row]]
        for edge in range(first - 1, starts[order[row] + 1]):  # the diagonal, and then its edges
            cut = owners[row if edge < first else min(places[heads[edge]], row)]
            while latest[cut] != row:
                if len(rows):
                    rows[ends[cut]] = row
                ends[cut] += 1
                latest[cut] = row
                cut = cut if cut == owners[row] else parents[cut]
