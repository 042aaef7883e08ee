"""Take in the maps that plugins return."""

from dataclasses import replace

import numpy as np

from .. import geometry
from .pair import Pair, ProxyMap
from .proxy import Proxy


def from_indices(pair: Pair, forward: np.ndarray) -> ProxyMap:
    """A one-way map, with a way back: to the source vertex that lands closest."""
    target = pair.target
    places = target.basis[:, 1:] / np.sqrt(target.eigenvalues[1:], dtype=np.float32)
    landed, senders = np.unique(forward, return_index=True)
    return ProxyMap(pair, forward, senders[geometry.nearest(places, places[landed])])


def checked_map(found: object, pair: Pair) -> ProxyMap:
    """What a plugin returned, as a map that is safe to index with. Else a `ValueError`."""

    def checked(given: object, here: Proxy, there: Proxy) -> np.ndarray:
        indices = np.asarray(given)
        fits = indices.shape == (len(here),) and indices.dtype.kind in "iu"
        if not fits or indices.min() < 0 or indices.max() >= len(there):
            wanted = f"{len(here)} integers from 0 to {len(there) - 1}"
            raise ValueError(f"a map must be {wanted}, not {indices.dtype} {indices.shape}")
        return indices.astype(np.int64)

    if not isinstance(found, ProxyMap):
        return from_indices(pair, checked(found, pair.source, pair.target))
    if not found.pair.is_of(pair) and found.pair is not pair.coarse:
        raise ValueError("a map must be on the pair that was given, or on its `coarse`")
    ends = found.pair.source, found.pair.target
    forward = checked(found.forward, *ends)
    backward = checked(found.backward, *ends[::-1])
    sizes = [len(pair.source), len(pair.target)]
    for arrays in (found.guide, found.overlap):
        if arrays and (list(map(len, arrays)) != sizes or arrays[0][0].size != arrays[1][0].size):
            raise ValueError(f"a guide or an overlap must be two like arrays, of {sizes} rows")
    return replace(found, forward=forward, backward=backward)
