"""What spectral signatures share: each is a set of filters on the squared eigenfunctions."""

from dataclasses import dataclass

import numpy as np

import shapekit
from shapekit.options import require_at_least
from shapekit.spectrum import EIGENFUNCTIONS


@dataclass(frozen=True)
class SpectralSignature:
    invariant_to = ("rigid motion", "scale")
    channels: int = 16
    eigenfunctions: int = EIGENFUNCTIONS

    def __post_init__(self) -> None:
        require_at_least(self, channels=1, eigenfunctions=3)

    def modes(self, shape: shapekit.Shape) -> tuple[np.ndarray, np.ndarray]:
        """The (k,) eigenvalues and (n, k) squared eigenfunctions of a copy with unit area."""
        spectrum = shape.spectrum(min(self.eigenfunctions, len(shape.clean.vertices)))
        if not spectrum.values.any():
            raise shapekit.ShapekitError(
                f"{shape.name}: it has more pieces than eigenfunctions; raise that option"
            )
        return spectrum.values * shape.area, spectrum.vectors**2 * shape.area
