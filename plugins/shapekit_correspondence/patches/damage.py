"""Signs that a shape is cut, holed, or merged where it touches itself."""

import numpy as np

from shapekit import geometry, maps

LONG_RIM = 0.35  # on a shape of unit area: about the girth of a thigh
BY_THE_RIM = 0.08


def rim_lengths(proxy: maps.Proxy) -> np.ndarray:
    """The length of the boundary at each vertex."""
    tails, heads = geometry.rim_edges(proxy.shape.faces)
    lengths = geometry.lengths(proxy.points[tails] - proxy.points[heads])
    return np.bincount(tails, lengths, len(proxy))


def is_open(proxy: maps.Proxy) -> bool:
    return bool(rim_lengths(proxy).sum() > LONG_RIM)


def handles(proxy: maps.Proxy) -> float:
    """The genus. A limb that merges with the body at its end adds one."""
    tails, heads = geometry.rim_edges(proxy.shape.faces)
    rims = geometry.pieces(np.column_stack([tails, heads, heads]), len(proxy))[tails]
    edges = len(proxy.shape.neighbours.items) // 2
    return 1 - (len(proxy) - edges + len(proxy.shape.faces) + len(set(rims))) / 2


def suggests_damage(found: maps.ProxyMap) -> bool:
    """Whether a shape has handles, or a long rim that this map takes to none of the other's."""

    def one_way(way: maps.ProxyMap) -> bool:
        source = way.pair.source
        inland = way.pair.target.rim_distances[way.forward] > BY_THE_RIM
        return handles(source) >= 1 or rim_lengths(source) @ inland > LONG_RIM

    return one_way(found) or one_way(found.reverse)
