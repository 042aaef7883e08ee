"""Better maps from the collection itself: a vote among routes, then registration of the mean."""

from dataclasses import replace
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from scipy.spatial import KDTree

import shapekit
from shapekit import geometry, maps

from .jobs.runner import Job, Runner
from .jobs.work import Draft, Keyed, Work
from .links import Link, match_neighbours, pair_of
from .prepared import Mesh, own_proxy, proxy_of

NEIGHBOURS, ROUNDS = 4, 2
AGREEING = 0.1  # the mean distance between two routes' images, on a shape of unit area
MEDIAN_STEPS, MEDIAN_FLOOR = 6, 0.01
ALIKE_IN_FORM = 0.9  # the median rigidity of a collection whose mean is a shape like its members
# The mean is smooth and close to every member, so it can be let go farther than a template.
SOFTLY = (5e-3, 8), (1e-3, 10), (3e-4, 15), (1e-4, 15), (3e-5, 15)


class Route(NamedTuple):
    """From the template to a neighbour, and on by a link that may be stored reversed."""

    first: Keyed
    second: Keyed
    is_reversed: bool


def repaired(
    runner: Runner, template: Mesh, meshes: dict[str, Mesh], direct: dict[str, Keyed]
) -> dict[str, Keyed]:
    """The best link to each shape. A step that fails leaves the link that there was."""
    weak = [name for name, link in direct.items() if link.value["weak"]]
    if not weak or len(direct) < 2:
        return direct
    beside = _neighbours(runner, {name: meshes[name] for name in direct}, weak)
    best = direct
    for number in range(ROUNDS):
        routes = {
            name: [
                Route(best[n], link, way) for n, link, way in beside[name] if best[n].value["whole"]
            ]
            for name in weak
        }
        votes = {n: (vote, template, meshes[n], direct[n], routes[n]) for n in weak if routes[n]}
        voted = runner.all(f"Comparing routes, round {number + 1}", votes, {})
        best = direct | {n: link for n, link in voted.items() if _supersedes(link, direct[n])}

    whole = {name: link for name, link in best.items() if link.value["whole"]}
    mean = None
    if len(whole) > 1 and np.median([k.value["rigidity"] for k in whole.values()]) > ALIKE_IN_FORM:
        mean = runner.here(average, template, [(meshes[n], link) for n, link in whole.items()])
    fits = {n: (fit, template, meshes[n], whole[n], mean) for n in weak if n in whole}
    return best | runner.all("Refining the maps", fits, {})


def _neighbours(
    runner: Runner, meshes: dict[str, Mesh], weak: list[str]
) -> dict[str, list[tuple[str, Keyed, bool]]]:
    """For each shape, similar ones with their whole links, and whether those start from it."""
    names = list(meshes)
    tree = KDTree([mesh.signature for mesh in meshes.values()])
    closest = tree.query([meshes[n].signature for n in weak], min(NEIGHBOURS + 1, len(names)))[1]
    pairs = {
        (min(name, names[other]), max(name, names[other]))
        for name, others in zip(weak, closest, strict=True)
        for other in others
        if name != names[other]
    }
    calls = {(a, b): (match_neighbours, meshes[a], meshes[b]) for a, b in sorted(pairs)}
    beside: dict[str, list[tuple[str, Keyed, bool]]] = {name: [] for name in names}
    for (a, b), link in runner.all("Matching similar shapes", calls, {}).items():
        if link.value["whole"]:
            beside[a].append((b, link, True))
            beside[b].append((a, link, False))
    return beside


def _supersedes(voted: Keyed, direct: Keyed) -> bool:
    """A map with gaps or tears stands, unless several routes agree that it is wrong."""
    return direct.value["whole"] or (voted.value["replaced"] and voted.value["agreeing"] > 1)


def vote(
    job: Job, draft: Draft, template: Mesh, mesh: Mesh, direct: Keyed, routes: list[Route]
) -> dict[str, Any]:
    """The median of the largest group of routes that agree: wrong maps seldom close a cycle."""
    pair, own = pair_of(job, template, mesh), Link.stored(job.work, direct)
    ways, trusts = [own], [direct.value["trust"]]
    for route in routes:
        first, second = (Link.stored(job.work, each) for each in route[:2])
        second = second.reverse if route.is_reversed else second
        places = first.then(second, pair.target), second.reverse.then(first.reverse, pair.source)
        ways.append(Link(*places, first.mirrored != second.mirrored))
        trusts.append(route.first.value["trust"] * route.second.value["trust"])

    images = np.array([geometry.interpolate(pair.target.points, *way.there) for way in ways])
    gaps = np.array([geometry.lengths(images - each) @ pair.source.areas for each in images])
    hands = np.array([way.mirrored for way in ways])
    support = np.exp(-((gaps / AGREEING) ** 2)) * (hands == hands[:, None]) * np.add(trusts, 1e-9)
    winner = support.sum(axis=1).argmax()
    there = _median(pair.target, [way.there for way in ways], support[winner])
    back = _median(pair.source, [way.back for way in ways], support[winner])
    agreeing = (gaps[winner] < AGREEING) & (hands == hands[winner])
    link = Link(there, back, bool(hands[winner]), own.guide if agreeing[0] else None)
    link.keep(draft)
    return {
        "whole": True,
        "trust": float(np.max(trusts, where=agreeing, initial=0)),
        "rigidity": maps.rigidity(link.on(pair)),
        "routes": len(ways),
        "agreeing": int(agreeing.sum()),
        "replaced": not agreeing[0],
    }


def _median(proxy: maps.Proxy, candidates: list[maps.Places], weights: np.ndarray) -> maps.Places:
    """For each vertex, the weighted geometric median of its places, put back on the surface."""
    images = np.array([geometry.interpolate(proxy.points, *each) for each in candidates])
    pulls = np.broadcast_to(weights[:, None], images.shape[:2])
    for _ in range(MEDIAN_STEPS):
        centres = np.einsum("cn,cni->ni", pulls / pulls.sum(axis=0), images)
        pulls = weights[:, None] / np.hypot(geometry.lengths(images - centres), MEDIAN_FLOOR)
    corners = np.array([geometry.heaviest_corner(*each) for each in candidates])
    return proxy.locate(centres, corners[pulls.argmax(axis=0), np.arange(len(centres))])


def average(job: Job, draft: Draft, template: Mesh, members: list[tuple[Mesh, Keyed]]) -> None:
    """The template's proxy in the collection's mean form. It holds one member at a time."""
    source = proxy_of(job.work, template)
    total = source.points.copy()
    for mesh, done in members:
        link = Link.stored(job.work, done)
        images = geometry.interpolate(proxy_of(job.work, mesh).points, *link.there)
        images -= source.areas @ images
        total += images @ geometry.closest_rotation(
            (images.T * source.areas) @ total, link.mirrored
        )
    draft.keep({"vertices": total / (len(members) + 1)})


def fit(
    job: Job, draft: Draft, template: Mesh, mesh: Mesh, done: Keyed, mean: Keyed | None
) -> dict[str, Any]:
    """Register the mean on the shape; or the template, where poses leave no mean to speak of."""
    link, pair = Link.stored(job.work, done), pair_of(job, template, mesh)
    if mean is None:
        found = maps.register_both_ways(link.on(pair))
    else:
        from_mean = maps.Pair(_mean_proxy(job.work, template, mean), pair.target)
        found = maps.register_both_ways(replace(link, guide=None).on(from_mean), SOFTLY)
    replace(Link.of(found), guide=link.guide).keep(draft)
    return done.value | {"on_mean": mean is not None}


@lru_cache(1)
def _mean_proxy(work: Work, template: Mesh, mean: Keyed) -> maps.Proxy:
    source = proxy_of(work, template)
    shape = shapekit.CleanShape(work.arrays(mean)["vertices"], source.shape.faces)
    return own_proxy(shape, source.eigenfunctions)
