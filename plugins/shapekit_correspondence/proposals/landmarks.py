"""Maps from the user's landmarks."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from shapekit import maps

from .anchors import ZOOM, AnchorFields

MOST_ANCHORS = 16  # the fields grow with the square of their number


@dataclass(frozen=True)
class Landmarks:
    """Spread two or more landmarks over the whole surface, as they are and as a mirror image."""

    name = "landmarks"

    def __call__(self, pair: maps.Pair) -> list[maps.ProxyMap]:
        if len(pair.landmarks) < 2:
            return []
        between = pair.landmark_distances[:, pair.landmarks[:, 1]]
        spread = [int(between.sum(axis=1).argmax())]
        while len(spread) < min(len(between), MOST_ANCHORS):
            spread.append(int(between[spread].min(axis=0).argmax()))
        on_source, on_target = pair.landmarks[spread].T
        source = AnchorFields.around(pair.source, on_source)
        target = AnchorFields.around(pair.target, on_target)
        every = np.arange(len(spread))
        rough = [
            maps.ProxyMap.from_features(
                pair.coarse, source.features(every), target.features(every, mirrored), mirrored
            )
            for mirrored in (False, True)
        ]
        return rough + [maps.zoomout(found, ZOOM) for found in rough]
