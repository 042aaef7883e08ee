"""Colours for maps and for numbers."""

from io import BytesIO
from typing import NamedTuple

import numpy as np

from .. import maps
from ..appearance import Material, with_grey
from ..shape import Shape

SQUARES = 32  # of the checker, across the whole picture
DARK = 115  # its dark squares


class Legend(NamedTuple):
    title: str
    low: float
    high: float
    colormap: str = "viridis"

    def colors(self, values: np.ndarray) -> np.ndarray:
        """(n, 3) uint8, grey for NaN."""
        from matplotlib import colormaps

        shares = (values - self.low) / (self.high - self.low or 1)
        return with_grey(
            255
            * np.where(np.isnan(shares)[:, None], np.nan, colormaps[self.colormap](shares)[:, :3])
        )

    @classmethod
    def fitting(cls, title: str, values: np.ndarray) -> "Legend":
        """A range that a few outliers do not spoil, centred on 0 if values lie well either side."""
        finite = values[np.isfinite(values)] if np.isfinite(values).any() else np.zeros(1)
        low, high = np.percentile(finite, [1, 99])
        if low == high:
            low, high = finite.min(), finite.max()
        if min(-low, high) > 0.1 * (high - low):
            return cls(title, -max(-low, high), max(-low, high), "coolwarm")
        return cls(title, low, high)


def smooth_colors(shape: Shape, values: np.ndarray | None = None) -> np.ndarray:
    """(n, 3) colours that change along the three principal axes of the vertices, or of values."""
    values = shape.vertices if values is None else values
    clean = values[shape.repair.original_vertex]
    along = (values - clean.mean(axis=0)) @ np.linalg.eigh(np.cov(clean.T))[1][:, -3:]
    along *= np.where(np.sum(along**3, axis=0) < 0, -1, 1)  # the same colours in any pose
    spread = along[shape.repair.kept].std(axis=0)
    shares = np.tanh(along / np.maximum(spread, 0.05 * spread.max()))[:, [1, 2, 0]] / 2 + 0.5
    shares += 0.5 * (1 - shares.max(axis=1, keepdims=True))  # shading would hide a dark colour
    return 45 + 210 * shares


def map_colors(found: maps.Correspondence) -> tuple[np.ndarray, np.ndarray]:
    """(n, 3) uint8 for the source and the target: alike where they match, else grey."""
    on_target = smooth_colors(found.shapes[1])
    on_source = found.pull(on_target)
    return with_grey(on_source), with_grey(
        np.where(found.reverse.matched[:, None], on_target, np.nan)
    )


def checker_at(uvs: np.ndarray) -> np.ndarray:
    """The (n, 1) brightness of `checker`, from 0 to 1, for points that take no texture."""
    squares = np.floor(np.nan_to_num(uvs) * SQUARES).sum(axis=1, keepdims=True)
    return np.where(squares % 2 == 0, DARK / 255, 1)


def checker() -> Material:
    from PIL import Image

    squares = np.indices((SQUARES, SQUARES)).sum(axis=0) % 2
    pixels = np.kron(np.where(squares, DARK, 255), np.ones((32, 32))).astype(np.uint8)
    Image.fromarray(pixels).convert("RGB").save(encoded := BytesIO(), "png")
    return Material("checker", texture=encoded.getvalue())
