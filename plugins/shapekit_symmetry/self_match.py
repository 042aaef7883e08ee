"""The default detector: match a shape with itself, in both orientations."""

from __future__ import annotations

from dataclasses import dataclass
from functools import partial

import numpy as np

from shapekit import geometry, maps, symmetry
from shapekit.options import require_at_least
from shapekit.parallel import in_parallel
from shapekit_correspondence.auto import BRIEFLY, merit
from shapekit_correspondence.proposals import Extremities, Rigid
from shapekit_correspondence.proposals.learned import SURE_REFLECTION, learned_reflection

from .group import generated
from .region import narrowed

FINALISTS = 2
REPEATED = 1e-3  # a relative gap between eigenvalues
ON_SURFACE = 0.003  # on a shape of unit area
LIMB = 0.25  # of the area: the most that a sure model may leave out
PARTIALITY = 0.1  # the further likeness asked of a map, for each share of the area left out
RIGID_STARTS, HOPEFUL = 12, 8  # maps from ICP; and from each search, those that go on
AS_GOOD = 0.15  # a further symmetry's score may fall this far short of the best one's


@dataclass(frozen=True)
class SelfMatch:
    """Symmetries in any pose, as matches of a shape with itself.

    A map counts if the shipped model is sure of it, or else if broad form correlates across it by
    `likeness` and its edges `stretch` by no more than this share.
    """

    name = "self-match"
    vertices: int = 3000
    likeness: float = 0.95
    stretch: float = 0.1

    def __post_init__(self) -> None:
        require_at_least(self, vertices=700)

    def __call__(self, pair: maps.Pair) -> list[maps.ProxyMap]:
        pair.progress("Looking for a mirror")
        if len(axes := symmetry.axes_of_revolution(pair.source)):
            normal = geometry.tangent_frames(axes[:1])[0, 0]
            mirror = symmetry.Motion(np.eye(3) - 2 * np.outer(normal, normal), np.zeros(3), 0)
            return [mirror.as_map(pair)]
        learned = _polished(learned_reflection(pair))
        # A second symmetry would have made the features ambiguous.
        is_sure = maps.agreement(learned) > SURE_REFLECTION and _lost(learned) < LIMB
        if is_sure and not (_has_repeated_eigenvalues(pair.source) or _has_half_turn(pair.source)):
            return [learned]
        pair.progress("Searching for symmetries")
        return self._searched(pair, learned)

    def _searched(self, pair: maps.Pair, learned: maps.ProxyMap) -> list[maps.ProxyMap]:
        searches = Rigid(RIGID_STARTS), partial(Extremities(), mirrored=True), Extremities()
        rough = [found for search in searches for found in _best(search(pair), HOPEFUL)]
        settled = _best(in_parallel(partial(_settled, pair), [*rough, learned.on(pair.coarse)]))
        bar = maps.score(settled[0]) - AS_GOOD

        def accepted(found: maps.ProxyMap) -> bool:
            is_good = maps.score(found) >= bar and maps.likeness(found) >= self.likeness
            return is_good or _is_exact(pair, found)

        group = generated(settled, partial(_settled, pair), accepted)
        kinds = {found: symmetry.kind_and_order(found) for found in group}
        group = sorted(
            (found for found in group if kinds[found][1]),
            key=lambda found: (kinds[found][0] != "reflection", kinds[found][1], -merit(found)),
        )
        if group and _is_exact(pair, group[0]):
            return group
        # A reflection that falls short as a whole may yet be a partial symmetry.
        leaders = group[:1] or maps.distinct((f for f in settled if f.mirrored), FINALISTS)
        starts = [maps.zoomout(found.on(pair), range(50, 101, 10)) for found in leaders]
        finalists = [learned, *in_parallel(_polished, starts)]
        best = max(finalists, key=lambda f: merit(f) - _lost(f))
        is_like = maps.likeness(best) - PARTIALITY * _lost(best) >= self.likeness
        if not is_like or maps.stretch(best) > self.stretch:
            return []
        return [best, *(f for f in group if not symmetry.is_same(f, symmetry.coarsened(best)))]


def _best(candidates: list[maps.ProxyMap], most: int | None = None) -> list[maps.ProxyMap]:
    moving = (found for found in candidates if not symmetry.is_same(found))
    return sorted(moving, key=maps.score, reverse=True)[:most]


def _settled(pair: maps.Pair, found: maps.ProxyMap) -> maps.ProxyMap:
    """A coarse map, as the rigid symmetry that it is, or else registered."""
    motion = symmetry.rigid_motion(found, pair.source)
    if motion and motion.residual < symmetry.ROUND:
        return motion.as_map(pair.coarse)
    return maps.register(found, BRIEFLY)


def _is_exact(pair: maps.Pair, found: maps.ProxyMap) -> bool:
    motion = symmetry.rigid_motion(found, pair.source)
    return bool(motion and motion.residual < symmetry.ROUND)


def _has_repeated_eigenvalues(proxy: maps.Proxy) -> bool:
    """A turn of order 3 or more repeats them, and one mirror alone does not."""
    lowest = proxy.eigenvalues[1:4]
    return bool(np.any(np.diff(lowest) < REPEATED * lowest[1:]))


def _has_half_turn(proxy: maps.Proxy) -> bool:
    """About a principal axis. With a mirror, that makes a second one, as on a table."""
    few = proxy.points[:: len(proxy) // 300]
    for axis in proxy.principal_axes[0].T:
        turned = 2 * np.outer(few @ axis, axis) - few
        near = geometry.nearest(turned, proxy.points)
        heights = np.sum((turned - proxy.points[near]) * proxy.shape.normals[near], axis=1)
        if np.abs(heights).mean() < ON_SURFACE:
            return True
    return False


def _lost(found: maps.ProxyMap) -> float:
    return 1 - found.shared_areas()[0].sum()


def _polished(rough: maps.ProxyMap) -> maps.ProxyMap:
    registered = maps.register_both_ways(rough)
    return (rough.mirrored and narrowed(rough, registered)) or registered
