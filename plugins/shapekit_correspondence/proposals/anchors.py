"""A whole map from a few corresponding points."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from shapekit import geometry, maps

SIDE_WEIGHT = 0.25  # of the signed fields, against distances on a shape of unit area
ZOOM = range(20, 51, 5)  # the sizes of ZoomOut that such a map needs


@dataclass(frozen=True)
class AnchorFields:
    """Where each coarse vertex lies relative to some anchor points.

    Distances alone cannot tell front from back. `sides[v, i, j]` can: it is the sine of the
    angle at v from the way to anchor i to the way to anchor j, smoothed.
    """

    distances: np.ndarray  # (n, anchors)
    sides: np.ndarray  # (n, anchors, anchors)

    @classmethod
    def around(cls, proxy: maps.Proxy, anchors: np.ndarray) -> AnchorFields:
        coarse = proxy.coarse
        distances = proxy.distances(anchors).T
        smooth = proxy.blur(distances, 1e-4)[coarse.origin]
        ways = geometry.normalised(
            geometry.vertex_gradients(coarse.points, coarse.shape.faces, smooth)
        )
        sides = ways @ np.cross(ways, coarse.shape.normals[:, None]).swapaxes(1, 2)
        return cls(distances[coarse.origin], coarse.blur(sides, 1e-3))

    def features(self, chosen: np.ndarray, mirrored: bool = False) -> np.ndarray:
        """(n, d) coordinates from these anchors, in this order."""
        first, second = np.triu_indices(len(chosen), 1)
        weight = SIDE_WEIGHT * (5 / len(chosen)) ** 0.5 * (-1 if mirrored else 1)
        sides = self.sides[:, chosen[first], chosen[second]]
        return np.hstack([self.distances[:, chosen], weight * sides])
