"""The default matcher: propose many rough maps, refine the promising ones, keep the best."""

from __future__ import annotations

import warnings
from dataclasses import dataclass
from itertools import chain
from typing import Any

import numpy as np

import shapekit
from shapekit import maps
from shapekit.api.describing import as_descriptor
from shapekit.errors import blaming_the_plugin
from shapekit.options import require_at_least
from shapekit.parallel import in_parallel

from .proposals import Learned

LANDMARK_SLACK = 0.04  # on a shape of unit area
BRIEFLY = ((5e-4, 12),)  # a schedule of registration that is enough to compare maps
DOUBTFUL = 0.4  # a best score under this is worth a second search
RIGIDITY_WEIGHT = 0.5
MIRROR_MARGIN = 0.01
SYMMETRIC = 0.5, 0.65  # a shape's reflection onto itself is poor below, and surely real above


@dataclass(frozen=True)
class Auto:
    """Try every registered proposal, and keep the map that registers best. Needs no settings."""

    name = "auto"
    invariant_to = ("rigid motion", "scale")
    vertices: int = 3000
    finalists: int = 3
    model: str | Any = None

    def __post_init__(self) -> None:
        require_at_least(self, vertices=700, finalists=1)
        if self.model is not None:
            as_descriptor(model=self.model)

    def __call__(self, pair: maps.Pair) -> maps.ProxyMap:
        pair.progress("Computing spectra")
        in_parallel(_compute_operators, (pair.source, pair.target))
        finalists = self._finalists(pair)
        if max(map(maps.score, finalists)) < DOUBTFUL:  # the way back starts from other points
            finalists += [
                maps.ProxyMap(pair, back.backward, back.forward, back.mirrored)
                for back in self._finalists(pair.swapped)
            ]
        pair.progress("Refining the best")
        return maps.register_both_ways(_choose(finalists))

    def _finalists(self, pair: maps.Pair) -> list[maps.ProxyMap]:
        pair.progress("Proposing maps")
        rough = [_proposed_by(name, pair) for name in shapekit.plugins().components("proposal")]
        if self.model is not None:
            rough.append([found.on(pair.coarse) for found in Learned(self.model)(pair)])
        pair.progress("Choosing among them")
        hopeful = _leaders(list(chain(*rough)), most=2 * self.finalists, margin=0.2)
        # Rough maps of different kinds score unevenly, so each proposal's favourite goes on too.
        hopeful += [each[0] for each in rough if each and each[0] not in hopeful]
        better = in_parallel(lambda found: maps.register(found, BRIEFLY), hopeful)
        best = _leaders(better, most=self.finalists, margin=0.1)
        return in_parallel(_refine, [found.on(pair) for found in best])


def _compute_operators(proxy: maps.Proxy) -> object:
    return proxy.coarse.basis, proxy.coarse.relief, proxy.form_slopes, proxy.shape.neighbours


def _proposed_by(name: str, pair: maps.Pair) -> list[maps.ProxyMap]:
    """A proposal's maps. One that breaks is left out: merely installing it must do no harm."""
    propose = shapekit.plugins().create("proposal", name)
    try:
        with blaming_the_plugin(f"proposal {name}"):
            return [maps.checked_map(found, pair).on(pair.coarse) for found in propose(pair)]
    except shapekit.ShapekitError as error:
        warnings.warn(f"{error}; it is left out", shapekit.PluginWarning, stacklevel=2)
        return []


def _refine(found: maps.ProxyMap) -> maps.ProxyMap:
    return maps.register(maps.zoomout(found, range(50, 101, 10)), BRIEFLY)


def is_conclusive(found: maps.ProxyMap) -> bool:
    return maps.agreement(found) > 0.8


def merit(found: maps.ProxyMap) -> float:
    """The score, with a preference for less bending that settles near ties."""
    return maps.score(found) + RIGIDITY_WEIGHT * maps.rigidity(found)


def _leaders(candidates: list[maps.ProxyMap], most: int, margin: float) -> list[maps.ProxyMap]:
    """The best distinct maps within `margin` of the top merit, and always an unmirrored one."""
    merits = {found: merit(found) for found in candidates}
    ranked = sorted(merits, key=merits.__getitem__, reverse=True)
    proper = [found for found in ranked if not found.mirrored]

    def is_close(found: maps.ProxyMap) -> bool:
        return merits[found] >= merits[(ranked if found.mirrored else proper)[0]] - margin

    return list(dict.fromkeys([*maps.distinct(filter(is_close, ranked), most), *proper[:1]]))


def _choose(finalists: list[maps.ProxyMap]) -> maps.ProxyMap:
    """The best map. It is mirrored only if the shapes have a handedness, or landmarks say so."""
    best = max(finalists, key=lambda found: merit(found) - MIRROR_MARGIN * found.mirrored)
    rivals = [found for found in finalists if not found.mirrored]
    if not best.mirrored or not rivals:
        return best
    proper = max(rivals, key=merit)
    if maps.landmark_error(proper) > maps.landmark_error(best) + LANDMARK_SLACK:
        return best
    # There by one map and back by the other reflects a shape onto itself. A person does that
    # well, so that the mirrored map had no real advantage. A femur does not.
    reflections = in_parallel(_refine, (best.then(proper.reverse), proper.reverse.then(best)))
    if max(map(maps.score, reflections)) < np.clip(maps.score(best) - 0.1, *SYMMETRIC):
        return best
    unmirrored = in_parallel(_refine, (reflections[0].then(best), best.then(reflections[1])))
    return max(proper, *unmirrored, key=merit)
