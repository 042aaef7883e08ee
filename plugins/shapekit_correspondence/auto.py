"""The default matcher: propose many rough maps, refine the promising ones, keep the best."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

import shapekit
from shapekit import maps
from shapekit.options import require_at_least
from shapekit.parallel import in_parallel

SAME_MAP = 0.04  # mean distance between two maps' images, on a shape of unit area
K = dict(semi=8, m1=0.25, m2=0.15, quick=((1e-3, 12),), sure=0.9)
LOG = []


@dataclass(frozen=True)
class Auto:
    """Try every registered proposal, and keep the map that registers best. Needs no settings."""

    name = "auto"
    vertices: int = 3000
    finalists: int = 4

    def __post_init__(self) -> None:
        require_at_least(self, vertices=700, finalists=1)

    def __call__(self, pair: maps.Pair) -> maps.ProxyMap:
        pair.progress("Computing spectra")
        in_parallel(_warm, (pair.source, pair.target))
        pair.progress("Proposing maps")
        registry = shapekit.plugins()
        rough = []
        for name in registry.components("proposal"):
            rough += [found.on(pair.coarse) for found in registry.create("proposal", name)(pair)]
        pair.progress("Choosing among them")
        better = in_parallel(lambda found: maps.register(found, K["quick"]), _leaders(rough, K["semi"], K["m1"]))
        pair.progress("Refining the best")
        final = in_parallel(lambda found: maps.register(found.on(pair)), _leaders(better, self.finalists, K["m2"]))
        LOG[:] = rough, better, final
        return max(final, key=lambda m: maps.score(m) - 0.05 * m.mirrored)


def _warm(proxy: maps.Proxy) -> None:
    _ = proxy.coarse.basis, proxy.coarse.relief, proxy.relief_slopes, proxy.shape.neighbours


def _leaders(candidates: list[maps.ProxyMap], most: int, margin: float) -> list[maps.ProxyMap]:
    """The best distinct maps, as far as they score within `margin` of the very best."""
    scores = np.array([maps.score(found) for found in candidates])
    kept: list[maps.ProxyMap] = []
    for index in np.argsort(-scores, kind="stable"):
        found = candidates[index]
        if scores[index] >= scores.max() - margin and not any(_same(found, k) for k in kept):
            kept.append(found)
    return kept[:most]


def _same(one: maps.ProxyMap, other: maps.ProxyMap) -> bool:
    source, places = one.pair.source, one.pair.target.points
    gaps = np.linalg.norm(places[one.forward] - places[other.forward], axis=1)
    return one.mirrored == other.mirrored and source.areas @ gaps < SAME_MAP
