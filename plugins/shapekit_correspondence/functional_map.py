"""The classical functional-map matcher."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np

from shapekit import geometry, maps
from shapekit.options import require_at_least
from shapekit.parallel import in_parallel

from .features import chosen_descriptor, describe_pair, landmark_bumps

MOST_CHANNELS = 50


@dataclass(frozen=True)
class FunctionalMapMatcher:
    """A functional map that preserves a descriptor (Ovsjanikov et al. 2012), then ZoomOut.

    The matrix of `size` functions also commutes with the Laplacian, with multiplication by each
    channel (Nogneng and Ovsjanikov 2017), and with each channel's orientation operator (Ren et
    al. 2018). ZoomOut takes it to `eigenfunctions` functions.
    """

    name = "functional-map"
    descriptor: str | Any = None
    size: int = 30
    eigenfunctions: int = 100
    laplacian_weight: float = 1.0
    product_weight: float = 0.2
    orientation_weight: float = 0.05
    vertices: int = 5000
    model: str | Any = None

    def __post_init__(self) -> None:
        require_at_least(self, size=2, eigenfunctions=self.size, vertices=700)
        require_at_least(self, laplacian_weight=0, product_weight=0, orientation_weight=0)
        chosen_descriptor(self)

    def __call__(self, pair: maps.Pair) -> maps.ProxyMap:
        features = describe_pair(pair, chosen_descriptor(self))
        pair.progress("Solving for the functional map")
        proxies = pair.source, pair.target
        source, target = in_parallel(self._terms, proxies, features, pair.anchors.T)

        # Every term is quadratic in the matrix, so one linear system gives the minimum.
        identity, size = np.eye(self.size), self.size
        system = np.kron(identity, target.coefficients @ target.coefficients.T)
        gaps = (source.eigenvalues[:, None] - target.eigenvalues) ** 2
        system += self.laplacian_weight * np.trace(system) * np.diag(gaps.ravel()) / gaps.sum()
        system += self.product_weight * _commutator_form(source.products, target.products)
        system += self.orientation_weight * _commutator_form(source.turns, target.turns)
        system += 1e-9 * np.eye(size**2)
        right = (source.coefficients @ target.coefficients.T).ravel()
        # Constants map to constants, which fixes the first column.
        matrix, free = np.zeros(size**2), np.arange(size**2) % size > 0
        matrix[0] = 1
        matrix[free] = np.linalg.solve(system[free][:, free], (right - system[:, 0])[free])

        pair.progress("Refining")
        found = maps.from_functional(pair, matrix.reshape(size, size))
        return maps.zoomout(found, [*range(size, self.eigenfunctions, 5), self.eigenfunctions])

    def _terms(self, proxy: maps.Proxy, values: np.ndarray, landmarks: np.ndarray) -> _Terms:
        values = values[:, :: -(-values.shape[1] // MOST_CHANNELS)]
        values = np.hstack([values, landmark_bumps(proxy, landmarks)])
        values = values / np.sqrt(proxy.areas @ values**2 + 1e-300)
        basis = proxy.basis[:, : self.size].astype(float)
        weighted = basis.T * proxy.areas
        mesh = (proxy.points, proxy.shape.faces)
        slopes = geometry.vertex_gradients(*mesh, basis)
        turned = np.cross(proxy.shape.normals[:, None], geometry.vertex_gradients(*mesh, values))
        products = np.array([(weighted * channel) @ basis for channel in values.T])
        turns = weighted @ (turned @ slopes.swapaxes(1, 2)).swapaxes(0, 1)
        scale = np.linalg.norm(products) / (np.linalg.norm(turns) + 1e-9)
        return _Terms(proxy.eigenvalues[: self.size], weighted @ values, products, scale * turns)


@dataclass(frozen=True)
class _Terms:
    eigenvalues: np.ndarray  # (k,)
    coefficients: np.ndarray  # (k, d)
    products: np.ndarray  # (d, k, k): multiplication by each channel
    turns: np.ndarray  # (d, k, k): normal . (gradient of the channel x gradient of the function)


def _commutator_form(on_source: np.ndarray, on_target: np.ndarray) -> np.ndarray:
    """The matrix of the sum of `|A C - C B|^2` over (d, k, k) operators, in C's flat entries."""
    size = on_source.shape[1]
    identity = np.eye(size)
    mixed = np.einsum("dik,djl->ijkl", on_source, on_target, optimize=True).reshape(size**2, -1)
    left = np.kron(np.sum(on_source.swapaxes(1, 2) @ on_source, axis=0), identity)
    right = np.kron(identity, np.sum(on_target @ on_target.swapaxes(1, 2), axis=0))
    return left + right - mixed - mixed.T
