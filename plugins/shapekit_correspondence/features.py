"""Any registered descriptor, on both proxies of a pair, ready to compare."""

from __future__ import annotations

from typing import Any

import numpy as np

import shapekit
from shapekit import maps
from shapekit.api.describing import as_descriptor
from shapekit.parallel import in_parallel


def chosen_descriptor(matcher: Any) -> Any:
    """The one that its options `descriptor` and `model` name; by default WKS."""
    return as_descriptor(matcher.descriptor, "wks", model=matcher.model)


def describe_pair(pair: maps.Pair, compute: Any) -> tuple[np.ndarray, np.ndarray]:
    """(n, d) values on the source's proxy and on the target's."""
    pair.progress("Computing descriptors")
    # A plugin need not be thread-safe, so only the operators run side by side.
    in_parallel(lambda proxy: proxy.basis, (pair.source, pair.target))
    on_source = shapekit.describe(pair.source.shape, compute).astype(float)
    on_target = shapekit.describe(pair.target.shape, compute).astype(float)
    if on_source.shape[1] != on_target.shape[1]:
        raise shapekit.ShapekitError(
            f"the descriptor gave {on_source.shape[1]} channels on the source and "
            f"{on_target.shape[1]} on the target; it must give the same number on both"
        )
    return on_source, on_target


def landmark_bumps(proxy: maps.Proxy, vertices: np.ndarray) -> np.ndarray:
    """(n, 3 l) smooth bumps of height 1 around each landmark, in three widths."""
    distances = proxy.distances(vertices).T
    return np.hstack([np.exp(-((distances / width) ** 2)) for width in (0.1, 0.2, 0.4)])
