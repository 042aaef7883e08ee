"""Functional maps (Ovsjanikov et al. 2012) to and from vertex maps, and ZoomOut between them."""

from collections.abc import Iterable

import numpy as np

from .pair import Pair, ProxyMap


def to_functional(found: ProxyMap, size: int) -> np.ndarray:
    """The (size, size) matrix that takes a target function's coefficients to the source's."""
    source, target = found.pair.source, found.pair.target
    weighted = source.basis[:, :size] * source.areas.astype(np.float32)[:, None]
    return weighted.T @ target.basis[found.forward, :size]


def from_functional(pair: Pair, matrix: np.ndarray) -> ProxyMap:
    """The vertex map of a matrix like `to_functional`'s."""
    rows, columns = matrix.shape
    on_source = pair.source.basis[:, :rows] @ matrix
    return ProxyMap.from_features(pair, on_source, pair.target.basis[:, :columns])


def zoomout(found: ProxyMap, sizes: Iterable[int], orthogonal: bool = True) -> ProxyMap:
    """Refine a map through functional maps of these growing sizes (Melzi et al. 2019).

    Unlike the paper's, it finds each step's neighbours by walking from the last step's. If
    `orthogonal`, it also fits one such matrix to both directions, which rescues rougher maps.
    """
    source, target = found.pair.source, found.pair.target
    for size in sizes:
        here = source.basis[:, :size]
        there = target.basis[:, :size]
        matrix = to_functional(found, size)
        if orthogonal:
            left, _, right = np.linalg.svd(matrix + to_functional(found.reverse, size).T)
            found = found.walked(here @ (left @ right), there)
        else:
            found = found.walked(here, there @ matrix.T)
    return found
