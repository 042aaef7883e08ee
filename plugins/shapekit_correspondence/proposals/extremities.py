"""Maps for shapes that bend: try the likely ways of pairing their extremities."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from shapekit import geometry, maps
from shapekit.options import require_at_least
from shapekit.parallel import in_parallel

from .anchors import ZOOM, AnchorFields

ON_SOURCE, ON_TARGET = 7, 20  # more on the target, since farthest points are not repeatable
HEAT_TIMES = (0.003, 0.01, 0.03)
HEAT_WEIGHT, TURN_WEIGHT = 0.2, 0.05  # against geodesic distances on a shape of unit area
FORK_RADIUS = 0.1
BEAM = 1000
PAIRINGS_A_MAP = 4
SPARSELY = 4  # one vertex in this many is enough to rank pairings


@dataclass(frozen=True)
class Extremities:
    """Pair the shapes' extremities in many ways, and grow the `count` best into maps."""

    name = "extremities"
    skippable = True
    count: int = 18

    def __post_init__(self) -> None:
        require_at_least(self, count=0)

    def __call__(self, pair: maps.Pair, mirrored: bool = False) -> list[maps.ProxyMap]:
        source, target = in_parallel(_Tips.of, (pair.source, pair.target), (ON_SOURCE, ON_TARGET))
        on_source = source.fields.features(np.arange(ON_SOURCE), mirrored)
        if mirrored:
            source = replace(source, turns=-source.turns)

        def misfit(on_target: np.ndarray) -> float:
            ways = (on_source[::SPARSELY], on_target), (on_target[::SPARSELY], on_source)
            return sum(geometry.lengths(a - b[geometry.nearest(a, b)]).mean() for a, b in ways)

        pairings = _likeliest_pairings(source, target, PAIRINGS_A_MAP * self.count)
        ranked = sorted(map(target.fields.features, pairings), key=misfit)
        rough = (
            maps.ProxyMap.from_features(pair.coarse, on_source, each, mirrored) for each in ranked
        )
        # The first maps are already growing while later ones are drawn.
        return in_parallel(
            lambda found: maps.zoomout(found, ZOOM), maps.distinct(rough, self.count)
        )


@dataclass(frozen=True)
class _Tips:
    fields: AnchorFields
    apart: np.ndarray  # (tips, tips) geodesic distances
    heat: np.ndarray  # (tips, times) log heat kernel signatures
    turns: np.ndarray  # (tips, tips, tips) positive where three lie anticlockwise about their fork

    @classmethod
    def of(cls, proxy: maps.Proxy, count: int) -> _Tips:
        coarse = proxy.coarse
        tips = coarse.shape.farthest_points(count)
        fields = AnchorFields.around(proxy, coarse.origin[tips])
        heat = coarse.basis[tips] ** 2 @ np.exp(-np.outer(proxy.eigenvalues, HEAT_TIMES))
        apart, reach = fields.distances[tips], fields.distances
        # Three tips' fork is where the sum of the distances to them is least.
        near = np.exp(-reach / FORK_RADIUS)
        forks = np.einsum("v,vi,vj->ijv", coarse.areas, near, near)
        turns = (forks * fields.sides.transpose(1, 2, 0)) @ near / (forks @ near)
        turns = turns + turns.transpose(1, 2, 0) + turns.transpose(2, 0, 1)
        return cls(fields, apart, np.log(heat), turns)


def _likeliest_pairings(source: _Tips, target: _Tips, count: int) -> list[np.ndarray]:
    """Distinct choices of a target tip for each source tip, found by beam search."""
    pairings, costs = np.empty((1, 0), int), np.zeros(1)
    for tip in range(ON_SOURCE):
        # What it adds to each pairing's cost to give this tip each partner.
        added = costs[:, None] + HEAT_WEIGHT * np.abs(source.heat[tip] - target.heat).mean(axis=1)
        for i, partner in enumerate(pairings.T):
            added += np.abs(source.apart[i, tip] - target.apart)[partner]
            added[np.arange(len(added)), partner] = np.inf
            for j, other in enumerate(pairings.T[:i]):
                added += (
                    TURN_WEIGHT * np.abs(source.turns[i, j, tip] - target.turns)[partner, other]
                )
        best = np.argsort(added, axis=None)[: min(BEAM, np.isfinite(added).sum())]
        earlier, partners = np.divmod(best, ON_TARGET)
        pairings = np.column_stack([pairings[earlier], partners])
        costs = added.ravel()[best]
    chosen: list[np.ndarray] = []
    while len(pairings) and len(chosen) < count:
        chosen.append(pairings[0])
        moved = target.apart[pairings, pairings[0]].max(axis=1)
        pairings = pairings[moved > target.apart.max() / 4]
    return chosen
