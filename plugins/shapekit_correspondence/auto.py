"""The default matcher: propose many rough maps, refine the promising ones, keep the best."""

from __future__ import annotations

import warnings
from dataclasses import dataclass, replace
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
POOR = 0.25  # and under this, the shapes may not both be whole
GENTLY = (5e-4, 12), (2e-4, 6)  # finishes a map between shapes that bend
STIFFLY = (5e-3, 8), (1e-3, 6), (3e-4, 4)  # and one between shapes that do not
KEEPS_ITS_FORM = 0.93  # a rigidity
CHANCE_AGREEMENT, CONCLUSIVE, FLAWLESS = 0.6, 0.9, 0.97
RIGIDITY_WEIGHT, AGREEMENT_WEIGHT = 0.5, 0.3
MIRROR_MARGIN = 0.01
SYMMETRIC = 0.5, 0.65  # a shape's reflection onto itself is poor below, and surely real above


@dataclass(frozen=True)
class Auto:
    """Try the registered proposals, and keep the map that registers best. Needs no settings."""

    name = "auto"
    invariant_to = ("rigid motion", "scale")
    vertices: int = 3600
    finalists: int = 3
    model: str | Any = None

    def __post_init__(self) -> None:
        require_at_least(self, vertices=700, finalists=1)
        if self.model is not None:
            as_descriptor(model=self.model)

    def __call__(self, pair: maps.Pair) -> maps.ProxyMap:
        pair.progress("Computing spectra")
        in_parallel(_compute_operators, (pair.source, pair.target))
        guided, rough = self._cascade(pair)
        finalists = guided + self._finalists(pair, rough)
        if max(map(maps.score, finalists)) < DOUBTFUL and not any(map(is_conclusive, guided)):
            swapped = pair.swapped  # the way back starts from other points
            rough = [_proposed_by(p, swapped) for p in _proposals() if not isinstance(p, Learned)]
            finalists += [replace(m.reverse, pair=pair) for m in self._finalists(swapped, rough)]
        pair.progress("Refining the best")
        best = _finished(_choose(finalists), guided)
        if not _needs_patches(best):
            return best
        from .patches.matching import patched

        return patched(best, guided)

    def _cascade(self, pair: maps.Pair) -> tuple[list[maps.ProxyMap], list[list[maps.ProxyMap]]]:
        """The guided maps, registered; and each proposal's other maps."""
        pair.progress("Proposing maps")
        guided, rough, is_settled = list[maps.ProxyMap](), [], False
        for propose in [Learned(self.model)] * (self.model is not None) + _proposals():
            if not (is_settled and getattr(propose, "skippable", False)):
                found = _proposed_by(propose, pair)
                guided += [maps.register_both_ways(m.on(pair)) for m in found if m.guide]
                rough.append([m for m in found if not m.guide])
                is_settled = not len(pair.landmarks) and any(map(is_conclusive, guided))
        return guided, rough

    def _finalists(self, pair: maps.Pair, rough: list[list[maps.ProxyMap]]) -> list[maps.ProxyMap]:
        if not any(rough):
            return []
        pair.progress("Choosing among them")
        rough = [[found.on(pair.coarse) for found in each] for each in rough]
        hopeful = _leaders(list(chain(*rough)), most=2 * self.finalists, margin=0.2)
        # Rough maps of different kinds score unevenly, so each proposal's favourite goes on too.
        hopeful += [each[0] for each in rough if each and each[0] not in hopeful]
        better = in_parallel(lambda found: maps.register(found, BRIEFLY), hopeful)
        best = _leaders(better, most=self.finalists, margin=0.1)
        return in_parallel(_refine, [found.on(pair) for found in best])


def _compute_operators(proxy: maps.Proxy) -> object:
    return proxy.basis, proxy.form_slopes, proxy.shape.neighbours


def _proposals() -> list[Any]:
    registry = shapekit.plugins()
    made = [registry.create("proposal", name) for name in registry.components("proposal")]
    return sorted(made, key=lambda propose: not isinstance(propose, Learned))


def _proposed_by(propose: Any, pair: maps.Pair) -> list[maps.ProxyMap]:
    """A proposal's maps. One that breaks is left out: merely installing it must do no harm."""
    try:
        with blaming_the_plugin(f"proposal {propose.name}"):
            return [maps.checked_map(found, pair) for found in propose(pair)]
    except shapekit.ShapekitError as error:
        if getattr(propose, "model", None) is not None:  # the user asked for this one
            raise
        warnings.warn(f"{error}; it is left out", shapekit.PluginWarning, stacklevel=2)
        return []


def _finished(best: maps.ProxyMap, guided: list[maps.ProxyMap]) -> maps.ProxyMap:
    if best in guided and is_conclusive(best):
        return best
    if maps.rigidity(best) > KEEPS_ITS_FORM:
        return maps.register_both_ways(replace(best, guide=None), STIFFLY)
    return best if best in guided else maps.register_both_ways(best, GENTLY)


def _needs_patches(best: maps.ProxyMap) -> bool:
    if maps.agreement(best) > FLAWLESS:
        return False
    from .patches.damage import suggests_damage

    # The model knows these shapes, yet something misleads it: limbs may merge and leave no handle.
    is_misled = CHANCE_AGREEMENT < maps.agreement(best) <= CONCLUSIVE
    is_poor = maps.score(best) < POOR and not is_conclusive(best)
    return is_misled or is_poor or suggests_damage(best)


def _refine(found: maps.ProxyMap) -> maps.ProxyMap:
    return maps.register(maps.zoomout(found, range(50, 101, 10)), BRIEFLY)


def is_conclusive(found: maps.ProxyMap) -> bool:
    """Whether registration bore out its guide nearly everywhere, so that no search is needed."""
    return maps.agreement(found) > CONCLUSIVE


def merit(found: maps.ProxyMap) -> float:
    """The score, with preferences that settle near ties: less bending, and a guide borne out."""
    borne_out = max(maps.agreement(found) - CHANCE_AGREEMENT, 0)
    return maps.score(found) + RIGIDITY_WEIGHT * maps.rigidity(found) + AGREEMENT_WEIGHT * borne_out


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
    if len(finalists) == 1:
        return finalists[0]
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
