"""Maps for shapes that bend: try the likely ways of pairing their extremities."""

from __future__ import annotations

import itertools
from dataclasses import dataclass
from functools import cache

import numpy as np

from shapekit import maps
from shapekit.options import require_at_least
from shapekit.parallel import in_parallel

from .anchors import ZOOM, AnchorFields

ON_SOURCE, ON_TARGET = 5, 10
HEAT_TIMES = (0.003, 0.01, 0.03)
HEAT_WEIGHT = 0.05


@dataclass(frozen=True)
class Extremities:
    """Pair the shapes' extremities in the `count` likeliest ways, and grow a map from each."""

    name = "extremities"
    count: int = 16

    def __post_init__(self) -> None:
        require_at_least(self, count=0)

    def __call__(self, pair: maps.Pair) -> list[maps.ProxyMap]:
        source, target = in_parallel(_Tips.of, (pair.source, pair.target), (ON_SOURCE, ON_TARGET))
        on_source = source.fields.features(np.arange(ON_SOURCE))

        def grow(partners: np.ndarray) -> maps.ProxyMap:
            on_target = target.fields.features(partners)
            return maps.zoomout(maps.ProxyMap.from_features(pair.coarse, on_source, on_target), ZOOM)

        return in_parallel(grow, _likeliest_pairings(source, target, self.count))


@dataclass(frozen=True)
class _Tips:
    fields: AnchorFields
    apart: np.ndarray  # (tips, tips) geodesic distances
    heat: np.ndarray  # (tips, times) log heat kernel signatures

    @classmethod
    def of(cls, proxy: maps.Proxy, count: int) -> "_Tips":
        coarse = proxy.coarse
        tips = coarse.shape.farthest_points(count)
        fields = AnchorFields.around(proxy, coarse.origin[tips])
        heat = coarse.basis[tips] ** 2 @ np.exp(-np.outer(proxy.eigenvalues, HEAT_TIMES))
        return cls(fields, fields.distances[tips], np.log(heat))


def _likeliest_pairings(source: _Tips, target: _Tips, count: int) -> list[np.ndarray]:
    """Distinct choices of a target tip for each source tip, that best keep distances and heat."""
    pairings = _all_pairings()
    stretch = [
        np.abs(source.apart[i, j] - target.apart)[pairings[i], pairings[j]]
        for i, j in itertools.combinations(range(ON_SOURCE), 2)
    ]
    unlike = [np.abs(heat - target.heat).mean(axis=1)[partner] for heat, partner in zip(source.heat, pairings, strict=True)]
    costs = np.mean(stretch, axis=0) + HEAT_WEIGHT * np.mean(unlike, axis=0)
    remaining, chosen = pairings.T[np.argsort(costs)[:300]], []
    while len(remaining) and len(chosen) < count:
        chosen.append(remaining[0])
        moved = target.apart[remaining, remaining[0]].max(axis=1)
        remaining = remaining[moved > target.apart.max() / 4]
    return chosen


@cache
def _all_pairings() -> np.ndarray:
    return np.array(list(itertools.permutations(range(ON_TARGET), ON_SOURCE))).T.copy()
