"""Choose a pose for every patch, so that each fits the target and neighbours hold together."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from scipy.sparse.csgraph import dijkstra
from scipy.spatial.distance import cdist

from shapekit import geometry, maps

from .cover import Cover
from .damage import is_open
from .growth import grow
from .labelling import cheapest_labels
from .seeds import searched, suggested
from .surface import Surface

POSES = 14  # that a patch chooses from
SEARCHING = 3  # one patch in this many searches the whole target
GUIDE_WEIGHT, LANDMARK_WEIGHT = 2.0, 30.0
COHESION = 0.3
GIVE, TORN = 0.5, 6.0  # in patch radii: neighbours' disagreement that is normal, and that is total
EVICTIONS, CROWDING = 3, 0.25  # rounds in which a place that is taken grows dearer, and by what
TEARING = 0.3  # a further price on a wide tear in a part, which is seldom merged as well
UNUSED = 100.0  # the cost of a label that stands for no pose


@dataclass(frozen=True)
class Layout:
    source: maps.Proxy
    cover: Cover
    poses: np.ndarray  # (p, 4, 3)
    present: np.ndarray  # (p,) false for a patch that lies past the target's rim
    cost: float  # a patch

    @property
    def scale(self) -> float:
        """Of lengths on the target to those on the source."""
        links = self.cover.links[self.present[self.cover.links].all(axis=1)]
        if not len(links):
            return float(np.median(_scales(self.poses)))
        after, before = (
            geometry.lengths(np.subtract(*places[links.T]))
            for places in (self.poses[:, 3], self.source.points[self.cover.centres])
        )
        return float(np.median(after / (before + 1e-12)).clip(0.1, 10))

    @property
    def present_vertices(self) -> np.ndarray:
        return self.present[self.cover.owners(self.cover.centres)]

    def placed(self) -> np.ndarray:
        """(n, 6) points and normals, each moved with the closest patch that is present."""
        source, centres = self.source, self.cover.centres[self.present]
        owners = self.cover.owners(centres)
        poses = self.poses[self.present][owners]
        own = np.stack([source.points - source.points[centres[owners]], source.shape.normals], 1)
        arms, normals = (own @ poses[:, :3].swapaxes(1, 2)).swapaxes(0, 1)
        return np.hstack([arms + poses[:, 3], geometry.normalised(normals)])


def lay_out(
    guided: maps.ProxyMap,
    surface: Surface,
    radius: float,
    scales: Iterable[float],
    hints: list[np.ndarray],
    trust: float,
) -> Layout:
    """Patches of this radius start at these scales, where a search or a hint has them.

    Each hint gives a target vertex for each source vertex. The map's guide favours some places, as
    far as it has `trust`.
    """
    pair = guided.pair
    cover = Cover.of(pair.source, radius)
    centres = pair.source.points[cover.centres]
    every = np.arange(len(cover.centres))
    owners, seeds, places = [], [], pair.target.coarse.origin
    for scale in scales:
        for hint in hints:
            owners.append(every)
            seeds.append(suggested(cover.patches, hint[cover.members], scale, surface))
        finds = searched(
            cover.patches[: len(every) // SEARCHING + 1], radius, scale, surface, places
        )
        owners.append(np.repeat(every[: len(finds)], finds.shape[1]))
        seeds.append(finds.reshape(-1, 4, 3))
    patches = (cover.patches, centres, radius, cover.neighbours)
    priors = _priors(guided, cover, trust)
    poses, costs = grow(np.concatenate(owners), np.vstack(seeds), *patches, surface, priors, POSES)

    costs = np.minimum(costs, UNUSED)
    # A patch is absent if its neighbours would rather have that than the worst of its poses.
    absence = costs.max(axis=1) if is_open(pair.target) else np.full(len(costs), 2 * UNUSED)
    costs = np.column_stack([costs, absence])
    under = geometry.nearest(poses[:, :, 3].reshape(-1, 3), surface.points).reshape(-1, POSES)
    at_rim = pair.target.rim_distances[under] < radius * _scales(poses)
    link_costs = _link_costs(cover, centres, poses, at_rim, TEARING * is_open(pair.source))
    labels = cheapest_labels(costs, cover.links, link_costs)
    for _ in range(EVICTIONS):
        costs[:, :-1] += CROWDING * _taken(cover, poses, costs, labels, under, pair.target)
        labels = cheapest_labels(costs, cover.links, link_costs)
    total = costs[every, labels].sum()
    total += link_costs[np.arange(len(link_costs)), *labels[cover.links.T]].sum()
    present = labels < POSES
    present[costs[:, 0].argmin()] |= not present.any()
    return Layout(pair.source, cover, poses[every, labels % POSES], present, total / len(every))


def _scales(poses: np.ndarray) -> np.ndarray:
    return geometry.lengths(poses[..., 0, :])


def _priors(guided: maps.ProxyMap, cover: Cover, trust: float) -> np.ndarray:
    """(p, m + 1) what each target vertex costs a patch's centre, and lastly what none does."""
    here, there = guided.guiding_features()
    pair = guided.pair
    priors = trust * GUIDE_WEIGHT * cdist(here[cover.centres], there)
    owners = cover.owners(cover.centres)[pair.anchors[:, 0]]
    np.add.at(priors, owners, LANDMARK_WEIGHT * np.maximum(pair.anchor_distances - cover.radius, 0))
    return np.column_stack([priors, priors.mean(axis=1)])


def _taken(
    cover: Cover,
    poses: np.ndarray,
    costs: np.ndarray,
    labels: np.ndarray,
    under: np.ndarray,
    target: maps.Proxy,
) -> np.ndarray:
    """(p, POSES) whether a pose lies where a distant patch already does, and fits better."""
    holders = np.flatnonzero(labels < POSES)
    held = holders, labels[holders]
    reach = 0.7 * cover.radius * np.median(_scales(poses))
    is_close = dijkstra(target.edge_graph, indices=under[held], limit=reach)[:, under] < reach
    is_better = costs[held][:, None, None] < costs[:, :-1]
    return np.any(is_close & is_better & cover.are_distant[holders, :, None], axis=0)


def _link_costs(
    cover: Cover, centres: np.ndarray, poses: np.ndarray, at_rim: np.ndarray, tearing: float
) -> np.ndarray:
    """(l, POSES + 1, POSES + 1) for each two neighbours' labels, of which the last is absence."""
    first, second = cover.links.T

    def halfway(here: np.ndarray, there: np.ndarray) -> np.ndarray:
        turns, arms = poses[here, :, :3], (centres[there] - centres[here]) / 2
        middles = poses[here, :, 3] + np.einsum("lkij,lj->lki", turns, arms)
        return np.dstack([middles / cover.radius, 0.35 * turns.reshape(len(here), POSES, 9)])

    a = halfway(first, second)
    b = halfway(second, first)
    scales = _scales(poses) + 1e-9
    squares = np.sum(a**2, 2)[:, :, None] + np.sum(b**2, 2)[:, None] - 2 * a @ b.swapaxes(1, 2)
    squares = np.pad(
        squares / scales[first, :, None] / scales[second, None], [(0, 0), (0, 1), (0, 1)]
    )
    squares[:, :-1, -1] = np.where(at_rim[first], GIVE**2, np.inf)
    squares[:, -1, :-1] = np.where(at_rim[second], GIVE**2, np.inf)
    squares[:, -1, -1] = GIVE**2 / 2
    smoothness = cover.smoothness[:, None, None]
    gaps = np.sqrt(squares.clip(0))
    strain = COHESION * smoothness * np.log1p((gaps.clip(max=TORN) / GIVE) ** 2)
    return strain + tearing * smoothness**2 * (gaps.clip(TORN / 2, 2 * TORN) - TORN / 2)
