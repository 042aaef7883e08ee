"""Maps from a trained network's features."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np

import shapekit
from shapekit import geometry, maps
from shapekit.api.describing import as_descriptor
from shapekit.cache import frozen
from shapekit.parallel import in_parallel

from ..features import describe_pair

SHIPPED = Path(__file__).parent.parent / "general.model"
SURE_REFLECTION = 0.8  # an agreement: shapes without a mirror stay well under it

_features: WeakKeyDictionary[maps.Proxy, np.ndarray] = WeakKeyDictionary()


@dataclass(frozen=True)
class Learned:
    """Nearest neighbours in a model's features: by default, those of the shipped model."""

    name = "learned"
    skippable = True
    model: str | Any = None

    def __call__(self, pair: maps.Pair) -> list[maps.ProxyMap]:
        if self.model is None:
            features = in_parallel(shipped_features, (pair.source, pair.target))
        else:
            features = list(describe_pair(pair, as_descriptor(model=self.model)))
        forward, backward = in_parallel(geometry.nearest, features, features[::-1])
        return [maps.ProxyMap(pair, forward, backward).guided(*features)]


def shipped_features(proxy: maps.Proxy) -> np.ndarray:
    """Kept while the proxy lasts, since a template is matched many times."""
    if proxy not in _features:
        network = shipped_network()
        _features[proxy] = frozen(network.outputs(network.operators(proxy)))
    return _features[proxy]


def learned_reflection(pair: maps.Pair) -> maps.ProxyMap:
    """Nearest neighbours between the shape's features and its mirror image's."""
    network = shipped_network()
    operators = network.operators(pair.source)
    own, mirrored = in_parallel(network.outputs, (operators, network.mirrored(operators)))
    # Each is a second opinion on the other, and this makes the distances symmetric.
    features = np.hstack([own, mirrored]), np.hstack([mirrored, own])
    twins = geometry.nearest(*features)
    return maps.ProxyMap(pair, twins, twins, mirrored=True).guided(*features)


@cache
def shipped_network() -> Any:
    from shapekit_learning.networks.spectral import DiffusionNet

    return DiffusionNet(shapekit.load_model(SHIPPED))
