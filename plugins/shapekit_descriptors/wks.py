"""The wave kernel signature."""

from dataclasses import dataclass

import numpy as np

import shapekit

from .signature import SpectralSignature

BANDWIDTH = 0.07  # of the range of log energies: the paper's 7 steps in 100


@dataclass(frozen=True)
class WaveKernelSignature(SpectralSignature):
    """Wave kernel signature (Aubry et al. 2011): how likely a particle of each energy is here."""

    name = "wks"
    channels: int = 100

    def __call__(self, shape: shapekit.Shape) -> np.ndarray:
        values, squares = self.modes(shape)
        logs = np.log(values[values > 0])
        width = max(BANDWIDTH * np.ptp(logs), 1e-3)
        energies = np.linspace(logs[0] + 2 * width, logs[-1] - 2 * width, self.channels)
        filters = np.exp(-(((logs[:, None] - energies) / width) ** 2) / 2)
        return squares[:, values > 0] @ (filters / filters.sum(axis=0))
