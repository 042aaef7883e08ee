"""Heat kernel signatures."""

from dataclasses import dataclass

import numpy as np

import shapekit

from .signature import SpectralSignature

DECAY = 4 * np.log(10)  # a mode has died out once its eigenvalue times the time passes this


@dataclass(frozen=True)
class HeatKernelSignature(SpectralSignature):
    """Heat kernel signature (Sun et al. 2009): the heat left at a point, from short times to long.

    As in the paper, each channel is divided by the heat trace.
    """

    name = "hks"

    def __call__(self, shape: shapekit.Shape) -> np.ndarray:
        values, squares = self.modes(shape)
        times = np.geomspace(DECAY / values[-1], DECAY / values[values > 0][0], self.channels)
        filters = np.exp(-np.outer(values, times))
        return squares @ (filters / filters.sum(axis=0))


@dataclass(frozen=True)
class ScaleInvariantHks(SpectralSignature):
    """Scale-invariant heat kernel signature (Bronstein and Kokkinos 2010).

    The Fourier magnitudes of the log heat kernel's derivative in log time. The window of times
    follows the shape's area, and has 16 samples an octave.
    """

    name = "sihks"
    channels: int = 6

    def __call__(self, shape: shapekit.Shape) -> np.ndarray:
        values, squares = self.modes(shape)
        times = 2 ** np.linspace(-16, 4, max(20 * 16, 2 * self.channels) + 1)
        filters = np.exp(-np.outer(values, times))
        blocks = np.array_split(squares, len(squares) // 4096 + 1)  # bounds the memory
        slopes = (np.diff(np.log(block @ filters + 1e-300)) for block in blocks)
        return np.vstack([np.abs(np.fft.rfft(each)[:, : self.channels]) for each in slopes])
