"""Partial symmetry: the largest part of a shape that a reflection keeps.

As in Raviv et al. (2010), a region trades its area against its distortion and the length of its
boundary. Here distortion is a failed round trip or registration, and heat flow shortens it.
"""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from shapekit import geometry, maps

# On a shape of unit area.
ASTRAY, OFF_SURFACE = 0.035, 0.012  # how far a round trip, and a registered point, may miss
DEPTH = 0.08  # how far a part without a twin must reach beyond the region
LEAST_REGION = 0.65


def narrowed(rough: maps.ProxyMap, registered: maps.ProxyMap) -> maps.ProxyMap | None:
    """The reflection on its symmetric region, or None if no part lacks a twin."""
    if (lost := _without_twin(registered)) is None:
        return None
    # Such a part drags its surroundings along, so they are set free and then won back.
    free = rough.pair.source.blur(1.0 * lost, 5e-4) > 0.25
    if (lost := _without_twin(maps.register(replace(rough, overlap=(~free, ~free))))) is None:
        return None
    return maps.register_both_ways(replace(rough, overlap=(~lost, ~lost)))


def _without_twin(found: maps.ProxyMap) -> np.ndarray | None:
    """The deep parts outside the largest piece on which the map holds, if there are any."""
    from scipy.sparse.csgraph import dijkstra

    proxy, deformed = found.pair.source, found.images
    feet = geometry.interpolate(proxy.points, *proxy.locate(deformed, found.forward))
    misses = geometry.lengths(proxy.points[found.forward[found.forward]] - proxy.points)
    holds = (geometry.lengths(feet - deformed) < OFF_SURFACE) & (misses < ASTRAY)
    labels = _pieces(proxy, proxy.blur(1.0 * holds, 1e-4) > 0.6)
    region = labels == np.bincount(labels, proxy.areas).argmax()
    depths = dijkstra(proxy.edge_graph, indices=np.flatnonzero(region), min_only=True)
    labels = _pieces(proxy, ~region)
    lost = np.isin(labels, labels[depths > DEPTH])
    return lost if 0 < proxy.areas @ lost < 1 - LEAST_REGION else None


def _pieces(proxy: maps.Proxy, mask: np.ndarray) -> np.ndarray:
    return geometry.pieces(proxy.shape.faces[mask[proxy.shape.faces].all(axis=1)], len(proxy))
