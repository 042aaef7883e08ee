"""The built-in global descriptors. Each is in logarithms, so that differences are relative."""

from __future__ import annotations

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

import shapekit
from shapekit import maps
from shapekit.cache import on_disk
from shapekit.options import require_at_least

VERTICES = 6000
GEODESIC_VERTICES = 2000
GEODESIC_WEIGHT = 0.3  # its values vary more within a class
TINY = 1e-9


class Intrinsic:
    invariant_to = ("rigid motion", "scale")
    metric = "cityblock"
    thread_safe = True


@dataclass(frozen=True)
class ShapeDna(Intrinsic):
    """Shape-DNA (Reuter et al. 2006): the first Laplace-Beltrami eigenvalues, at unit area."""

    name = "shape-dna"
    count: int = 50

    def __post_init__(self) -> None:
        require_at_least(self, count=1)

    def __call__(self, shape: shapekit.Shape) -> np.ndarray:
        return np.log(maps.prepare(shape, VERTICES, self.count + 1).eigenvalues[1:] + TINY)


@dataclass(frozen=True)
class GeodesicSpectrum(Intrinsic):
    """The largest singular values of the geodesic distance matrix (Smeets et al. 2012).

    The matrix is between far fewer `samples` than the paper's, each weighted by its area.
    """

    name = "geodesic-spectrum"
    count: int = 50
    samples: int = 200

    def __post_init__(self) -> None:
        require_at_least(self, count=1, samples=self.count)

    def __call__(self, shape: shapekit.Shape) -> np.ndarray:
        proxy = maps.prepare(shape, max(GEODESIC_VERTICES, 2 * self.samples))

        def sampled() -> tuple[np.ndarray, ...]:
            samples = proxy.shape.farthest_points(self.samples)
            distances = proxy.distances(samples)
            areas = np.bincount(distances.argmin(axis=0), proxy.areas, self.samples)
            return distances[:, samples].astype(np.float32), areas

        distances, areas = on_disk(f"geodesics{self.samples}-{proxy.shape.hash}", sampled)
        matrix = (distances + distances.T) / 2 * np.sqrt(np.outer(areas, areas))
        return np.log(np.sort(np.abs(np.linalg.eigvalsh(matrix)))[::-1][: self.count] + TINY)


@dataclass(frozen=True)
class Spectra(Intrinsic):
    """Shape-DNA and the geodesic spectrum together, which seldom make the same mistake."""

    name = "spectra"

    def __call__(self, shape: shapekit.Shape) -> np.ndarray:
        return np.concatenate([ShapeDna()(shape), GEODESIC_WEIGHT * GeodesicSpectrum()(shape)])


@dataclass(frozen=True)
class Pooled(Intrinsic):
    signature: ClassVar[str]
    p: float = 2.0

    def __post_init__(self) -> None:
        require_at_least(self, p=1)

    def __call__(self, shape: shapekit.Shape) -> np.ndarray:
        proxy = maps.prepare(shape, VERTICES)
        values = np.abs(shapekit.describe(proxy.shape, self.signature)) + TINY
        peaks = values.max(axis=0)
        return np.log(peaks * (proxy.areas @ (values / peaks) ** self.p) ** (1 / self.p))


@dataclass(frozen=True)
class PooledHks(Pooled):
    """The lp norm of each heat kernel signature over the surface: 1 is the mean, inf the peak."""

    name = "pooled-hks"
    signature = "hks"


@dataclass(frozen=True)
class PooledWks(Pooled):
    """The lp norm of each wave kernel signature over the surface: 1 is the mean, inf the peak."""

    name = "pooled-wks"
    signature = "wks"
