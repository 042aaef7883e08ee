"""Matching by a descriptor alone."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np

from shapekit import maps
from shapekit.options import require_at_least
from shapekit.parallel import in_parallel

from .features import chosen_descriptor, describe_pair, landmark_bumps


@dataclass(frozen=True)
class DescriptorMatcher:
    """Nearest neighbours in any descriptor; then, if `refine`, ZoomOut and registration."""

    name = "descriptor"
    descriptor: str | Any = None
    refine: bool = True
    vertices: int = 8000
    model: str | Any = None

    def __post_init__(self) -> None:
        require_at_least(self, vertices=700)
        chosen_descriptor(self)

    def __call__(self, pair: maps.Pair) -> maps.ProxyMap:
        descriptor = chosen_descriptor(self)
        features = describe_pair(pair, descriptor)
        if len(pair.landmarks):
            spread = np.sqrt(features[1].var(axis=0).sum()) or 1
            bumps = map(landmark_bumps, (pair.source, pair.target), pair.anchors.T)
            features = tuple(
                np.hstack([f, spread * b]) for f, b in zip(features, bumps, strict=True)
            )  # type: ignore[assignment]
        found = maps.ProxyMap.from_features(pair, *features)
        if not self.refine:
            return found
        pair.progress("Refining")
        if hasattr(descriptor, "build"):  # a network's features are sharp enough to keep to
            found = found.guided(*features)
        # ZoomOut mends a noisy map but harms a good one between unlike shapes.
        starts = found, maps.zoomout(found, range(10, 101, 5))
        return max(in_parallel(maps.register, starts), key=maps.score)
