"""Networks that filter in the Laplacian's eigenbasis."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np

from shapekit import maps
from shapekit.options import require_at_least

from ..learned import Operators
from ..network import Network

TRAINING_ROWS = 1024
BANDS = 12  # B-splines that span a learned filter


@dataclass(frozen=True)
class SpectralNetwork(Network):
    blocks: int = 4

    def __post_init__(self) -> None:
        require_at_least(self, blocks=1)
        super().__post_init__()

    def operators(self, proxy: maps.Proxy) -> Operators:
        from ..operators.spectral import eigenbasis

        return super().operators(proxy) | eigenbasis(proxy)

    def varied(self, operators: Operators, random: np.random.Generator) -> Operators:
        from ..operators.spectral import thinned

        return thinned(operators, max(TRAINING_ROWS, 8 * self.eigenfunctions), random)


@dataclass(frozen=True)
class SplineNetwork(SpectralNetwork):
    def operators(self, proxy: maps.Proxy) -> Operators:
        from ..operators.spectral import spline_bands

        return super().operators(proxy) | {"bands": spline_bands(proxy.eigenvalues, BANDS)}


@dataclass(frozen=True)
class SpectralCnn(SplineNetwork):
    """Spectral CNN (Bruna et al. 2014): smooth filters learned in the eigenbasis."""

    name = "spectral-cnn"

    def build(self, inputs: int) -> Any:
        from ..layers.spectral import SpectralConvolution, Stack

        layers = [SpectralConvolution(self.width, BANDS) for _ in range(self.blocks)]
        return Stack(inputs, self.width, layers)


@dataclass(frozen=True)
class LocalizedSpectralCnn(SplineNetwork):
    """Localized spectral CNN (Boscaini et al. 2015): filters on a windowed Fourier transform."""

    name = "lscnn"
    blocks: int = 3
    frequencies: int = 12

    def __post_init__(self) -> None:
        require_at_least(self, frequencies=1, eigenfunctions=self.frequencies)
        super().__post_init__()

    def build(self, inputs: int) -> Any:
        from ..layers.spectral import Stack, WindowedFourier

        layers = [WindowedFourier(self.width, self.frequencies, BANDS) for _ in range(self.blocks)]
        return Stack(inputs, self.width, layers)


@dataclass(frozen=True)
class DiffusionNet(SpectralNetwork):
    """DiffusionNet (Sharp et al. 2022): learned diffusion and gradient features."""

    name = "diffusion-net"
    visits = 6000
    width: int = 128

    def build(self, inputs: int) -> Any:
        from ..layers.diffusion import DiffusionLayers

        return DiffusionLayers(inputs, self.width, self.blocks)

    def forward(self, weights: dict[str, np.ndarray], operators: Operators) -> np.ndarray:
        from ..diffusion import diffusion_net

        return diffusion_net(weights, operators, self.blocks, np)

    def mirrored(self, operators: Operators) -> Operators:
        """The operators of the shape's mirror image, where a quarter turn goes the other way."""
        along, across = np.hsplit(operators["slopes"], 2)
        return operators | {"slopes": np.hstack([across, along])}
