"""Rotations as (..., 4) unit quaternions (x, y, z, w). Unlike SciPy's, they keep their signs."""

import numpy as np


def conjugate(turns: np.ndarray) -> np.ndarray:
    return turns * np.array([-1, -1, -1, 1], np.float32)


def product(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    a, b, c, d = np.moveaxis(first, -1, 0)
    x, y, z, w = np.moveaxis(second, -1, 0)
    parts = (
        d * x + a * w + b * z - c * y,
        d * y + b * w + c * x - a * z,
        d * z + c * w + a * y - b * x,
        d * w - a * x - b * y - c * z,
    )
    return np.stack(parts, axis=-1)


def rotated(turns: np.ndarray, vectors: np.ndarray) -> np.ndarray:
    twice = 2 * np.cross(turns[..., :3], vectors)
    return vectors + turns[..., 3:] * twice + np.cross(turns[..., :3], twice)


def exp(vectors: np.ndarray) -> np.ndarray:
    """From (..., 3) rotation vectors."""
    halves = np.linalg.norm(vectors, axis=-1, keepdims=True) / 2
    return np.concatenate([vectors / 2 * np.sinc(halves / np.pi), np.cos(halves)], axis=-1)


def log(turns: np.ndarray) -> np.ndarray:
    """(..., 3) rotation vectors, of up to a whole turn."""
    sines = np.linalg.norm(turns[..., :3], axis=-1, keepdims=True).clip(1e-12)
    return turns[..., :3] * (2 * np.arctan2(sines, turns[..., 3:]) / sines)
