"""Networks that convolve patches of the surface. They differ only in the patches' weights."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np

from shapekit import maps
from shapekit.cache import on_disk
from shapekit.options import require_at_least

from ..learned import Operators
from ..network import Network

INPUT_NOISE = 0.1  # of each feature's spread, in training


@dataclass(frozen=True)
class PatchNetwork(Network):
    """`samples` is the number of the finest patches."""

    heat_kernels = False
    samples: int = 1024

    def __post_init__(self) -> None:
        require_at_least(self, samples=64)
        super().__post_init__()

    def operators(self, proxy: maps.Proxy) -> Operators:
        def compute() -> tuple[np.ndarray, ...]:
            made = self._patches(proxy)
            return np.array(list(made)), *made.values()

        settings = f"{self.samples}-{self.eigenfunctions}-{self.heat_kernels}"
        names, *arrays = on_disk(f"patches{settings}-{proxy.shape.hash}", compute)
        return super().operators(proxy) | dict(zip(names.tolist(), arrays, strict=True))

    def varied(self, operators: Operators, random: np.random.Generator) -> Operators:
        inputs = operators["inputs"]
        noise = INPUT_NOISE * inputs.std(axis=0) * random.standard_normal(inputs.shape, np.float32)
        return operators | {"inputs": inputs + noise}

    def _patches(self, proxy: maps.Proxy) -> Operators:
        from ..operators import anisotropic, patches

        levels = patches.patch_levels(proxy, self.samples)
        made = patches.as_operators(levels)
        if self.heat_kernels:
            weights = anisotropic.heat_weights(proxy, patches.heading_field(proxy), levels)
            made |= {f"heat{level}": each for level, each in enumerate(weights)}
        return made


@dataclass(frozen=True)
class GeodesicCnn(PatchNetwork):
    """Geodesic CNN (Masci et al. 2015): geodesic polar patches, with angular max pooling."""

    name = "gcnn"

    def build(self, inputs: int) -> Any:
        from ..layers.patches import RAYS, PatchLayers, PolarGaussians

        return PatchLayers(inputs, self.width, lambda: PolarGaussians(learned=False), turns=RAYS)


@dataclass(frozen=True)
class AnisotropicCnn(PatchNetwork):
    """Anisotropic CNN (Boscaini et al. 2016): oriented heat kernels as patches."""

    name = "acnn"
    heat_kernels = True

    def build(self, inputs: int) -> Any:
        from ..layers.patches import HeatKernels, PatchLayers

        return PatchLayers(inputs, self.width, HeatKernels)


@dataclass(frozen=True)
class MoNet(PatchNetwork):
    """MoNet (Monti et al. 2017): learned Gaussian kernels on geodesic polar coordinates."""

    name = "monet"

    def build(self, inputs: int) -> Any:
        from ..layers.patches import PatchLayers, PolarGaussians

        return PatchLayers(inputs, self.width, lambda: PolarGaussians(learned=True))
