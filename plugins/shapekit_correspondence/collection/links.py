"""Maps between prepared shapes, as they are stored, turned round and joined end to end."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from shapekit import geometry, maps
from shapekit.errors import blaming_the_plugin
from shapekit.maps import Places
from shapekit.options import name_of

from ..auto import is_conclusive
from .jobs.runner import Job
from .jobs.work import Draft, Keyed, Work
from .prepared import Mesh, proxy_of


@dataclass(frozen=True)
class Link:
    """Each proxy's vertices as places on the other."""

    there: Places
    back: Places
    mirrored: bool
    guide: tuple[np.ndarray, np.ndarray] | None = None

    @classmethod
    def of(cls, found: maps.ProxyMap) -> "Link":
        source = found.pair.source
        target = found.pair.target
        images = found.images
        there = target.locate(images, found.forward)
        back = source.locate(target.points, found.backward, images)
        return cls(there, back, bool(found.mirrored), found.guide)

    @classmethod
    def stored(cls, work: Work, done: Keyed) -> "Link":
        a = work.arrays(done)
        guide = (a["source_guide"], a["target_guide"]) if "source_guide" in a else None
        ways = (a["corners"], a["weights"]), (a["back_corners"], a["back_weights"])
        return cls(*ways, bool(a["mirrored"]), guide)

    def keep(self, draft: Draft) -> None:
        names = "corners", "weights", "back_corners", "back_weights", "mirrored"
        values = *self.there, *self.back, self.mirrored, *(self.guide or ())
        draft.keep(dict(zip((*names, "source_guide", "target_guide"), values, strict=False)))

    @property
    def reverse(self) -> "Link":
        return Link(self.back, self.there, self.mirrored, self.guide and self.guide[::-1])

    def then(self, other: "Link", end: maps.Proxy) -> Places:
        """Where this link's source lands on `end`, the target of one that starts on its target."""
        images = geometry.interpolate(end.points, *other.there)
        corners, weights = self.there
        reach = maps.TEAR * 2 / len(end) ** 0.5
        near = geometry.heaviest_corner(*other.there)[geometry.heaviest_corner(corners, weights)]
        weights = geometry.without_tears(images, corners, weights, np.full(len(corners), reach))
        return end.locate(geometry.interpolate(images, corners, weights), near)

    def on(self, pair: maps.Pair) -> maps.ProxyMap:
        ways = (geometry.heaviest_corner(*each) for each in (self.there, self.back))
        images = geometry.interpolate(pair.target.points, *self.there)
        return maps.ProxyMap(pair, next(ways), next(ways), self.mirrored, images, self.guide)


def matched(job: Job, pair: maps.Pair) -> maps.ProxyMap:
    matcher = job.recipe.adopt()
    with blaming_the_plugin(f"matcher {name_of(matcher)}"):
        return maps.checked_map(matcher(pair), pair).on(pair)


def pair_of(job: Job, source: Mesh, target: Mesh, liftable: bool = False) -> maps.Pair:
    return maps.Pair(proxy_of(job.work, source, liftable), proxy_of(job.work, target, liftable))


def match_template(job: Job, draft: Draft, template: Mesh, mesh: Mesh, repair: bool) -> Any:
    """A `weak` map is to be repaired. Any that may well be the last is `lifted` at once."""
    found = matched(job, pair := pair_of(job, template, mesh, liftable=True))
    facts = keep_link(draft, found, pair)
    weak = repair and not is_conclusive(found)
    if lifted := not weak or not facts["whole"]:
        maps.lift(found).save(draft.kept(".map.npz"))
    return facts | {"weak": weak, "lifted": lifted}


def match_neighbours(job: Job, draft: Draft, source: Mesh, target: Mesh) -> Any:
    pair = pair_of(job, source, target)
    return keep_link(draft, matched(job, pair), pair)


def keep_link(draft: Draft, found: maps.ProxyMap, pair: maps.Pair) -> dict[str, Any]:
    """A link is not `whole` if its map has gaps or tears, which it cannot hold."""
    Link.of(found).keep(draft)
    whole = found.overlap is None and found.pair.target is pair.target
    return {"whole": whole, "trust": maps.quality(found), "rigidity": maps.rigidity(found)}
