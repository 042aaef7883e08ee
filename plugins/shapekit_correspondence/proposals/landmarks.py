"""Maps from the user's landmarks."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from shapekit import maps

from .anchors import ZOOM, AnchorFields


@dataclass(frozen=True)
class Landmarks:
    """Spread two or more landmarks over the whole surface, as they are and as a mirror image."""

    name = "landmarks"

    def __call__(self, pair: maps.Pair) -> list[maps.ProxyMap]:
        if len(pair.landmarks) < 2:
            return []
        on_source, on_target = pair.anchors.T
        source = AnchorFields.around(pair.source, on_source)
        target = AnchorFields.around(pair.target, on_target)
        every = np.arange(len(on_source))
        rough = [
            maps.ProxyMap.from_features(
                pair.coarse, source.features(every), target.features(every, mirrored), mirrored
            )
            for mirrored in (False, True)
        ]
        return rough + [maps.zoomout(found, ZOOM) for found in rough]
