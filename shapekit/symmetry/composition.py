"""Maps of a proxy onto itself, as members of a group."""

from dataclasses import replace

import numpy as np

from .. import geometry, maps

MOST_SYMMETRIES = 119  # an icosahedron's. More than these count as continuous.
MOST_ORDER = 30
SAME = 0.03  # on a shape of unit area: how far apart two maps' images may lie, on average
FIXED = 0.05  # a reflection moves some vertex by less than this


def coarsened(found: maps.ProxyMap) -> maps.ProxyMap:
    """On the coarse pair, if it is not there already."""
    proxy = found.pair.source
    if isinstance(proxy, maps.CoarseProxy):
        return found
    return replace(found.on(found.pair.coarse), deformed=found.images[proxy.coarse.origin])


def composed(first: maps.ProxyMap, second: maps.ProxyMap) -> maps.ProxyMap:
    """One and then the other, through points inside triangles so that no rounding builds up."""
    places = first.pair.target.locate(first.images, first.forward)
    both = replace(first.then(second), deformed=geometry.interpolate(second.images, *places))
    walked = both.walked(both.images, both.pair.target.points)
    return replace(walked, deformed=both.deformed)


def is_same(found: maps.ProxyMap, other: maps.ProxyMap | None = None) -> bool:
    """Whether it is the other map, or with no other, the identity."""
    return _apart(found, other) < SAME


def _apart(found: maps.ProxyMap, other: maps.ProxyMap | None = None) -> float:
    if found.mirrored != bool(other and other.mirrored):
        return np.inf
    gaps = geometry.lengths(found.images - (other.images if other else found.pair.source.points))
    return float(np.average(gaps, weights=found.shared_areas()[0]))


def kind_and_order(found: maps.ProxyMap) -> tuple[str, int]:
    """The order is how many times over it makes the identity, or 0 if it does not."""
    step = geometry.lengths(found.images - found.pair.source.points) @ found.pair.source.areas
    power, order = found, 1
    # Errors add up over the powers, but never to half of one step.
    while order <= MOST_ORDER and _apart(power) > min(SAME * order**0.5, step / 2):
        power = replace(composed(power, found), overlap=found.overlap)
        order += 1
    order %= MOST_ORDER + 1
    if not found.mirrored:
        return "rotation", order
    has_midline = geometry.lengths(found.images - found.pair.source.points).min() < FIXED
    return "reflection" if order == 2 and has_midline else "rotoreflection", order
