"""The map that patches give, and whether it beats one between two wholes."""

from dataclasses import replace

import numpy as np

from shapekit import geometry, maps
from shapekit.parallel import in_parallel

from .damage import handles, is_open
from .layout import Layout, lay_out
from .surface import Surface

SCALES = np.geomspace(0.3, 1.27, 7)  # fitting takes a patch on from the closest of these
BROAD, FINE = 0.14, 0.07  # radii: on the source while the scale is sought, and then on the target
T0=1.;TR=lambda a:1.
MARGIN, PARTIALITY = 0.02, 0.4


def patched(whole: maps.ProxyMap, guided: list[maps.ProxyMap]) -> maps.ProxyMap:
    """The patches' map if it scores better than `whole`. The first guided map helps them."""
    whole.pair.progress("Matching patches")
    guide = guided[0].guide if guided else None
    start = replace(whole, guide=guide)
    # What is damaged moves: its patches all exist on an intact shape, but not the other way round.
    ways = [start, start.reverse]
    damaged = [way for way in ways if is_open(way.pair.source)]
    damaged = damaged or [way for way in ways if handles(way.pair.source) >= 1] or ways
    surfaces = in_parallel(lambda way: Surface.of(way.pair.target), damaged)
    broad = in_parallel(
        lambda way, surface: lay_out(way, surface, BROAD, SCALES, _hints(way), T0), damaged, surfaces
    )
    way, surface, layout = min(
        zip(damaged, surfaces, broad, strict=True), key=lambda each: each[2].cost
    )

    found = _registered(way, surface, layout)
    if _merit(found) < maps.score(whole) + MARGIN:
        return whole
    found = found if way is start else maps.turned_round(found)
    return replace(maps.without_hidden_gaps(found), guide=guide)


def _hints(way: maps.ProxyMap) -> list[np.ndarray]:
    return [geometry.nearest(*way.guide)] if way.guide else []


def _registered(way: maps.ProxyMap, surface: Surface, broad: Layout) -> maps.ProxyMap:
    hints = [*_hints(way), way.forward, geometry.nearest(broad.placed()[:, :3], surface.points)]
    ag = np.mean(geometry.lengths(surface.points[hints[0]]-surface.points[hints[-1]])<.06)
    fine = lay_out(way, surface, min(FINE / broad.scale, BROAD), [broad.scale], hints, TR(ag))
    return maps.register_partly(way.pair, fine.placed(), fine.present_vertices, fine.scale)


def _merit(found: maps.ProxyMap) -> float:
    """The score, less a price for what is left out: a small overlap may fit by chance."""
    ends = found.pair.source, found.pair.target
    shares = [a.sum() / end.areas.sum() for a, end in zip(found.shared_areas(), ends, strict=True)]
    explained = max(shares) if is_open(found.pair.source) else min(shares)
    return maps.score(found) - PARTIALITY * (1 - explained)
