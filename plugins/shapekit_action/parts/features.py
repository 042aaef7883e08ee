"""Summaries of a (frames, channels) sequence as one vector."""

from functools import cache

import numpy as np

from .timing import at_times, resampled

TAPS, DILATIONS = 7, (1, 2, 4, 7)


def fourier_pyramid(frames: np.ndarray, kept: float = 0.25, levels: int = 3) -> np.ndarray:
    """The sizes of the lowest Fourier terms of the whole, its halves, its quarters..."""
    waves = _pyramid_waves(len(frames), kept, levels)
    real, imaginary = np.split(waves @ frames.reshape(len(frames), -1), 2)
    return np.sqrt(real * real + imaginary * imaginary).ravel()


def upper(matrix: np.ndarray) -> np.ndarray:
    return matrix[_upper_mask(len(matrix))]


def log_moments(frames: np.ndarray, floor: float) -> np.ndarray:
    """The matrix logarithm of the second moments, in which they compare as plain vectors.

    Directions with less than `floor` of the mean energy count for little.
    """
    scaled = frames / np.sqrt(floor * np.sum(frames**2) / frames.shape[1] + 1e-300)
    is_wide = scaled.shape[1] > len(scaled)
    values, axes = np.linalg.eigh(scaled @ scaled.T if is_wide else scaled.T @ scaled)
    values = np.maximum(values, 1e-6)
    axes = scaled.T @ axes / np.sqrt(values) if is_wide else axes
    return upper((axes * np.log1p(values)) @ axes.T)


def convolution_peaks(frames: np.ndarray, filters: int = 150) -> np.ndarray:
    """The highest and lowest responses to fixed random filters over a few channels each."""
    taps = np.array(DILATIONS)[:, None, None] * (np.arange(TAPS) - TAPS // 2)
    windows = np.clip(np.arange(len(frames))[:, None] + taps, 0, len(frames) - 1)
    stacked = frames.astype(np.float32)[windows].reshape(len(DILATIONS), len(frames), -1)
    responses = stacked @ _filters(frames.shape[1], filters)
    return np.concatenate([responses.max(axis=1), responses.min(axis=1)]).ravel()


def evenly_paced(frames: np.ndarray, count: int) -> np.ndarray:
    """Resampled by distance covered rather than by time, which shortens the pauses."""
    steps = np.linalg.norm(np.diff(frames, axis=0), axis=1) ** 0.7 + 1e-9
    along = np.append(0, np.cumsum(steps))
    return at_times(frames, np.interp(np.linspace(0, along[-1], count), along, range(len(frames))))


def root_velocities(frames: np.ndarray) -> np.ndarray:
    """Velocities over the root of their speed, along the last axis."""
    velocities = np.gradient(frames, axis=0)
    return velocities / np.sqrt(np.linalg.norm(velocities, axis=-1, keepdims=True) + 1e-6)


def smoothed(frames: np.ndarray, count: int | None = None) -> np.ndarray:
    """Without single wild frames or jitter, and resampled to `count` frames."""
    if len(frames) > 10:
        before, here, after = _with_neighbours(frames)
        frames = np.clip(here, np.minimum(before, after), np.maximum(before, after))
    for _ in range(max(round((len(frames) / (count or len(frames))) ** 2 / 2), 1)):
        before, here, after = _with_neighbours(frames)
        frames = (before + 2 * here + after) / 4
    return resampled(frames, count) if count else frames


def _with_neighbours(frames: np.ndarray) -> tuple[np.ndarray, ...]:
    padded = np.concatenate([frames[:1], frames, frames[-1:]])
    return padded[:-2], frames, padded[2:]


@cache
def _pyramid_waves(count: int, kept: float, levels: int) -> np.ndarray:
    """So few terms of so many channels come faster from one product than from FFTs."""
    parts = [part for level in range(levels) for part in np.array_split(np.eye(count), 2**level)]
    terms = np.vstack([np.fft.rfft(p, axis=0, norm="forward")[: int(kept * len(p))] for p in parts])
    return np.vstack([terms.real, terms.imag]).astype(np.float32)


@cache
def _upper_mask(size: int) -> np.ndarray:
    return np.triu(np.ones((size, size), bool))


@cache
def _filters(channels: int, count: int) -> np.ndarray:
    # Stored models depend on these, and only this generator's stream is promised never to change.
    random = np.random.RandomState(0)
    size = (len(DILATIONS), TAPS, channels, count)
    used = random.rand(size[0], 1, channels, count) < random.choice([2, 4, 12], count) / channels
    weights = random.normal(size=size) * used
    weights -= weights.mean(axis=1, keepdims=True) * (random.rand(count) < 0.7)
    weights = weights.reshape(size[0], -1, count)
    return (weights / (np.linalg.norm(weights, axis=1, keepdims=True) + 1e-9)).astype(np.float32)
