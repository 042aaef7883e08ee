"""The map that patches give, and whether it beats one between two wholes."""

from dataclasses import replace

import numpy as np

from shapekit import geometry, maps
from shapekit.parallel import in_parallel
from shapekit.shape import CleanShape

from ..proposals.learned import SURE_REFLECTION, learned_reflection
from .damage import handles, is_open
from .layout import Layout, lay_out
from .surface import Surface

SCALES = np.geomspace(0.3, 1.27, 7)  # fitting takes a patch on from the closest of these
BROAD, FINE = 0.14, 0.07  # radii: on the source while the scale is sought, and then on the target
FINEST, WIDEST = 0.04, 0.4  # what the target's proxy resolves, and what still covers the source
FIRST_TRUST = 0.5  # in the guide, until a layout shows how much of it holds
RECOGNISED, AGREEMENT_WEIGHT = 0.6, 0.6  # an agreement past chance, and what more of it is worth
MARGIN, MIRROR_MARGIN, PARTIALITY = 0.02, 0.05, 0.4


def patched(whole: maps.ProxyMap, guided: list[maps.ProxyMap]) -> maps.ProxyMap:
    """The patches' map if it scores better than `whole`. The first guided map helps them."""
    whole.pair.progress("Matching patches")
    start = replace(whole, guide=guided[0].guide if guided else None)
    # What is damaged moves: its patches all exist on an intact shape, but not the other way round.
    ways = [start, start.reverse]
    damaged = [way for way in ways if is_open(way.pair.source)]
    damaged = damaged or [way for way in ways if handles(way.pair.source) >= 1] or ways
    surfaces = in_parallel(Surface.of, [way.pair.target for way in damaged])
    tries = zip(damaged, surfaces, in_parallel(_broadly, damaged, surfaces), strict=True)
    way, surface, broad = min(tries, key=lambda each: each[2].cost)

    found = replace(_registered(way.pair, _finely(way, surface, broad)), guide=way.guide)
    if is_open(way.pair.source) and _may_be_mirrored(found, way.pair.target):
        other = replace(way, pair=replace(way.pair, source=_reflected(way.pair.source)), guide=None)
        layout = _finely(other, surface, _broadly(other, surface))
        mirrored = _registered(way.pair, layout, mirrored=True)
        found = mirrored if _merit(mirrored) > _merit(found) + MIRROR_MARGIN else found
    if _merit(found) + _borne_out(found) < maps.score(whole) + _borne_out(start) + MARGIN:
        return whole
    return maps.without_hidden_gaps(found if way is start else maps.turned_round(found))


def _hints(way: maps.ProxyMap) -> list[np.ndarray]:
    return [geometry.nearest(*way.guide)] if way.guide else []


def _broadly(way: maps.ProxyMap, surface: Surface) -> Layout:
    pair, scales = way.pair, SCALES
    if len(pair.anchors) > 1:  # they may show a part to be smaller than any that is sought
        here, there = pair.anchors.T
        apart = pair.anchor_distances[:, there].sum(), pair.source.distances(here)[:, here].sum()
        scales = scales * min((apart[0] / apart[1] if min(apart) else 1) / SCALES[1], 1)
    return lay_out(way, surface, _radius(BROAD, scales[0]), scales, _hints(way), FIRST_TRUST)


def _radius(wanted: float, scale: float) -> float:
    return min(max(wanted, FINEST / scale), WIDEST)


def _finely(way: maps.ProxyMap, surface: Surface, broad: Layout) -> Layout:
    rough = replace(way, forward=geometry.nearest(broad.placed()[:, :3], surface.points))
    hints = [*_hints(way), way.forward, rough.forward]
    gaps = geometry.lengths(surface.points[hints[0]] - surface.points[rough.forward])
    trust = float(np.mean(gaps[broad.present_vertices] < FINE))
    radius = _radius(min(FINE / broad.scale, BROAD), broad.scale)
    return lay_out(way, surface, radius, [broad.scale], hints, trust)


def _registered(pair: maps.Pair, layout: Layout, mirrored: bool = False) -> maps.ProxyMap:
    return maps.register_partly(
        pair, layout.placed(), layout.present_vertices, layout.scale, mirrored
    )


def _may_be_mirrored(found: maps.ProxyMap, target: maps.Proxy) -> bool:
    """On a symmetric target, the mirrored map of a part would fit as well as the true one."""
    if maps.landmark_error(found) > FINE:
        return True
    if maps.agreement(found) > RECOGNISED:
        return False
    reflection = maps.register(learned_reflection(maps.Pair(target, target)))
    return maps.agreement(reflection) < SURE_REFLECTION


def _reflected(proxy: maps.Proxy) -> maps.Proxy:
    shape = proxy.shape
    return replace(proxy, shape=CleanShape(shape.vertices * [-1, 1, 1], shape.faces[:, ::-1]))


def _borne_out(found: maps.ProxyMap) -> float:
    return AGREEMENT_WEIGHT * max(maps.agreement(found) - RECOGNISED, 0)


def _merit(found: maps.ProxyMap) -> float:
    """The score, less a price for what is left out: a small overlap may fit by chance."""
    explained = max(found.shares) if is_open(found.pair.source) else min(found.shares)
    return maps.score(found) - PARTIALITY * (1 - explained)
