"""A proxy as a partial map sees it."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np
import scipy.sparse

from .. import geometry
from ..cache import cached
from .proxy import CoarseProxy, Proxy

SNAP = 0.1  # an edge that grows by this much is torn, on a shape of unit area


@dataclass(frozen=True, eq=False, kw_only=True)
class Portion(Proxy):
    """A proxy at another one's scale, described by what they share, and torn as a map tears it."""

    whole: Proxy
    scale: float
    shared: np.ndarray
    images: np.ndarray

    @classmethod
    def of(cls, whole: Proxy, shared: np.ndarray, images: np.ndarray, scale: float = 1) -> Portion:
        same = whole.full, whole.shape, whole.home, whole.origin, whole.eigenfunctions
        return cls(*same, whole=whole, scale=scale, shared=shared, images=images)

    @cached
    def size(self) -> float:
        return self.whole.size / self.scale

    @cached
    def centre(self) -> np.ndarray:
        return self.whole.centre

    @cached
    def areas(self) -> np.ndarray:
        return self.whole.areas * self.scale**2

    @cached
    def typical_areas(self) -> np.ndarray:
        return self.areas * self.shared

    @cached
    def coarse(self) -> CoarseProxy:
        return replace(self.whole.coarse, fine=self)

    @cached
    def edges(self) -> tuple[np.ndarray, np.ndarray]:
        tails, heads = self.whole.edges
        holds = self._holds(tails, heads) & self.shared[tails] & self.shared[heads]
        return tails[holds], heads[holds]

    @cached
    def laplacian(self) -> scipy.sparse.csr_array:
        entries = self.whole.laplacian.tocoo(copy=True)
        entries.data *= self._holds(*entries.coords)
        return (entries - scipy.sparse.diags_array(entries.sum(axis=1))).tocsr()

    def _holds(self, tails: np.ndarray, heads: np.ndarray) -> np.ndarray:
        before, after = (geometry.lengths(p[tails] - p[heads]) for p in (self.points, self.images))
        return after < before + SNAP
