"""Altered copies of (frames, joints, 3) clips, to train on."""

import numpy as np
from scipy.spatial.transform import Rotation

from .timing import at_times


def varied(clip: np.ndarray, frames: int, random: np.random.Generator) -> np.ndarray:
    """Cropped, paced, turned and stretched at random."""
    knots = np.cumsum(np.exp(random.normal(0, 0.35, 5)))
    pace = np.interp(np.linspace(0, 4, frames), range(5), (knots - knots[0]) / np.ptp(knots))
    first, cut = random.uniform(0, 0.15, 2)
    clip = at_times(clip, (first + pace * (1 - first - cut)) * (len(clip) - 1))
    turn = Rotation.from_rotvec(random.normal(0, [0.1, 0.2, 0.1])).as_matrix()
    return clip @ (turn * np.exp(random.normal(0, 0.15, 3)))


def shaken(clip: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """As a poor tracker would have seen it: a few joints jitter."""
    return clip + random.normal(0, 0.25, clip.shape) * (random.random((clip.shape[1], 1)) < 0.1)
