"""What a matcher is given, and what it returns."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from itertools import islice

import numpy as np

from .. import geometry
from ..cache import cached
from .proxy import CoarseProxy, Proxy

MOST_ANCHORS = 16
GUIDE_CHANNELS = 26  # with a point and a normal, they fill whole vector registers

Progress = Callable[[str], object]


@dataclass(frozen=True, eq=False)
class Pair:
    """Two proxies to match. `progress` takes the name of the step that is starting."""

    source: Proxy
    target: Proxy
    landmarks: np.ndarray = field(default_factory=lambda: np.empty((0, 2), int))  # proxy vertices
    progress: Progress = str

    @cached
    def coarse(self) -> Pair:
        source, target = self.source.coarse, self.target.coarse
        on_source, on_target = self.landmarks.T
        landmarks = np.column_stack([source.home[on_source], target.home[on_target]])
        return Pair(source, target, landmarks, self.progress)

    @cached
    def swapped(self) -> Pair:
        return Pair(self.target, self.source, self.landmarks[:, ::-1], self.progress)

    def is_of(self, other: Pair) -> bool:
        """Whether both have the same vertices, though perhaps at other scales."""
        return self.source.shape is other.source.shape and self.target.shape is other.target.shape

    @cached
    def anchors(self) -> np.ndarray:
        """A few well spread `landmarks`, for work that needs a whole field around each."""
        if len(self.landmarks) <= MOST_ANCHORS:
            return self.landmarks
        places = self.target.points[self.landmarks[:, 1]]
        return self.landmarks[geometry.spread_rows(places, MOST_ANCHORS)]

    @cached
    def anchor_distances(self) -> np.ndarray:
        """(anchors, target vertices) geodesic distances."""
        return self.target.distances(self.anchors[:, 1])


@dataclass(frozen=True, eq=False)
class ProxyMap:
    """A map between a pair's proxies, in both directions."""

    pair: Pair
    forward: np.ndarray  # for each source vertex, a target vertex
    backward: np.ndarray  # for each target vertex, a source vertex
    mirrored: bool = False
    deformed: np.ndarray | None = None  # `source.points` laid on `target.points`, if registered
    guide: tuple[np.ndarray, np.ndarray] | None = None  # see `guided`
    # Masks of the vertices that have a match, on the full-size proxies, if not all of them do
    overlap: tuple[np.ndarray, np.ndarray] | None = None

    @classmethod
    def from_features(
        cls, pair: Pair, on_source: np.ndarray, on_target: np.ndarray, mirrored: bool = False
    ) -> ProxyMap:
        """Nearest neighbours between (n, d) features."""
        both = geometry.nearest(on_source, on_target), geometry.nearest(on_target, on_source)
        return cls(pair, *both, mirrored)

    def walked(self, on_source: np.ndarray, on_target: np.ndarray) -> ProxyMap:
        """The nearest neighbours in these features that can be reached from this map's."""
        beside = self.pair.source.shape.neighbours, self.pair.target.shape.neighbours
        forward = geometry.nearest_by_walking(on_source, on_target, *beside, self.forward)
        backward = geometry.nearest_by_walking(on_target, on_source, *beside[::-1], self.backward)
        return replace(self, forward=forward, backward=backward, deformed=None)

    @property
    def images(self) -> np.ndarray:
        """(n, 3) where the source's vertices land among `target.points`."""
        return self.pair.target.points[self.forward] if self.deformed is None else self.deformed

    @property
    def reverse(self) -> ProxyMap:
        guide, overlap = (each and each[::-1] for each in (self.guide, self.overlap))
        ways = self.backward, self.forward
        return ProxyMap(self.pair.swapped, *ways, self.mirrored, None, guide, overlap)

    def guided(self, on_source: np.ndarray, on_target: np.ndarray) -> ProxyMap:
        """This map, with (n, d) features of the full-size proxies for registration to keep to."""
        both = np.vstack([on_source, on_target]).astype(np.float32)
        both -= both.mean(axis=0)
        variances, axes = np.linalg.eigh(both.T @ both / len(both))
        main = both @ axes[:, -GUIDE_CHANNELS:] / np.sqrt(variances.sum() or 1)
        return replace(self, guide=(main[: len(on_source)], main[len(on_source) :]))

    def guiding_features(self) -> list[np.ndarray]:
        """`guide` on this map's own proxies. With no guide, they have no columns."""
        if self.guide is None:
            return [np.empty((len(each), 0)) for each in (self.forward, self.backward)]
        return self._sampled(self.guide)

    def shared_areas(self) -> list[np.ndarray]:
        """The areas of the source's vertices and of the target's, or 0 outside the `overlap`."""
        areas = [self.pair.source.areas, self.pair.target.areas]
        if self.overlap is None:
            return areas
        return [each * mask for each, mask in zip(areas, self._sampled(self.overlap), strict=True)]

    @property
    def shares(self) -> list[float]:
        """How much of the source's area is in the `overlap`, and of the target's."""
        both = zip(self.shared_areas(), (self.pair.source, self.pair.target), strict=True)
        return [float(shared.sum() / proxy.areas.sum()) for shared, proxy in both]

    def _sampled(self, values: tuple[np.ndarray, np.ndarray]) -> list[np.ndarray]:
        both = zip((self.pair.source, self.pair.target), values, strict=True)
        return [v[proxy.origin] if isinstance(proxy, CoarseProxy) else v for proxy, v in both]

    def then(self, other: ProxyMap) -> ProxyMap:
        """This map followed by one that starts on its target."""
        ends = self.pair.source, other.pair.target
        known = (p for p in (self.pair, other.pair) if (p.source, p.target) == ends)
        both = other.forward[self.forward], self.backward[other.backward]
        return ProxyMap(next(known, None) or Pair(*ends), *both, self.mirrored != other.mirrored)

    def on(self, pair: Pair) -> ProxyMap:
        """This map carried from a pair to its `coarse` one, or back."""
        if pair.is_of(self.pair):
            return self
        if isinstance(self.pair.source, CoarseProxy):
            source, target = self.pair.source, self.pair.target
            forward = target.origin[self.forward][source.home]
            backward = source.origin[self.backward][target.home]
        else:
            forward = pair.target.home[self.forward[pair.source.origin]]
            backward = pair.source.home[self.backward[pair.target.origin]]
        return ProxyMap(pair, forward, backward, self.mirrored, None, self.guide, self.overlap)


def distinct(candidates: Iterable[ProxyMap], most: int, apart: float = 0.04) -> Iterator[ProxyMap]:
    """The first `most` maps whose images lie, on average, this far from each earlier one's."""
    earlier: dict[bool, list[np.ndarray]] = {False: [], True: []}

    def is_new(found: ProxyMap) -> bool:
        image = found.pair.target.points[found.forward]
        others = earlier[found.mirrored]
        if others and (geometry.lengths(others - image) @ found.pair.source.areas).min() < apart:
            return False
        others.append(image)
        return True

    return islice(filter(is_new, candidates), most)
