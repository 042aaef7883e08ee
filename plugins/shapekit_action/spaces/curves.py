"""The shape space of closed curves, in square-root-velocity form (Srivastava et al. 2011)."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from shapekit.parallel import in_parallel

from .space import Sphere

BAND = 0.18  # how far a warp may stray, as a share of the curve
STRAIGHTENING_STEPS = 30


@dataclass(frozen=True)
class ClosedCurves(Sphere):
    """A point holds the square-root velocities of `pieces` sides, as x, y, x, y...

    Place, size, start point and pace are factored out, and so is rotation if `rotation` is set.
    The `starts` start points that fit best before warping are tried; `None` tries them all,
    and lets warps stray any distance.
    """

    pieces: int = 64
    rotation: bool = False
    starts: int | None = 3

    def from_outlines(self, outlines: Iterable[np.ndarray]) -> np.ndarray:
        """The points of (p, 2) polygons, which may run either way round."""
        corners = np.array([evenly_spaced(outline, self.pieces) for outline in outlines]) @ [1, 1j]
        sides = np.roll(corners, -1, axis=1) - corners
        return _unit(sides / np.sqrt(abs(sides) + 1e-300)).view(float)

    def outlines(self, points: np.ndarray) -> np.ndarray:
        """(m, pieces, 2) centred polygons of unit length."""
        roots = _complex(points)
        corners = np.cumsum(roots * abs(roots), axis=1) - roots * abs(roots)
        return _pairs(corners - corners.mean(axis=1, keepdims=True))

    def closed(self, points: np.ndarray) -> np.ndarray:
        """The nearby points whose curves end where they start, by Newton's method."""
        for _ in range(20):
            roots = _complex(points)
            gaps = _pairs(np.sum(roots * abs(roots), axis=1))
            if abs(gaps).max() < 1e-9:
                break
            points = _unit(points - _least_change(_closure_gradients(points), gaps))
        return points

    def exp(self, base: np.ndarray, vectors: np.ndarray) -> np.ndarray:
        return self.closed(super().exp(base, vectors))

    def log(self, base: np.ndarray, points: np.ndarray) -> np.ndarray:
        vectors = super().log(base, points)
        gradients = _closure_gradients(base[None])
        return vectors - _least_change(gradients, vectors @ gradients[0].T)

    def geodesic(self, start: np.ndarray, end: np.ndarray, count: int = 7) -> np.ndarray:
        """By path straightening: each point moves between its neighbours, and closes again."""
        shares = np.linspace(0, 1, count)[:, None]
        path = self.closed(Sphere.exp(self, start, shares * Sphere.log(self, start, end[None])))
        for _ in range(STRAIGHTENING_STEPS * (count > 2)):
            path[1:-1] = self.closed(_unit(path[:-2] + path[1:-1] + path[2:]))
        return path

    def distances(self, these: np.ndarray, those: np.ndarray) -> np.ndarray:
        from .elastic import best_products

        def row(point: np.ndarray) -> np.ndarray:
            products = best_products(
                point.reshape(-1, 2), _pairs(self._tries(point, those)), self._band
            )
            return products.reshape(len(those), -1).max(axis=1)

        rows = in_parallel(row, these) if len(these) * len(those) > 5000 else list(map(row, these))
        return np.arccos(np.clip(rows, -1, 1))

    def aligned(self, base: np.ndarray, points: np.ndarray) -> np.ndarray:
        tries = self._warped(base, self._tries(base, points)).reshape(len(points), -1, self.pieces)
        best = (tries @ _complex(base).conj()).real.argmax(axis=1)
        return _unit(tries[np.arange(len(points)), best]).view(float)

    @property
    def _band(self) -> int:
        return round(BAND * self.pieces) if self.starts else self.pieces // 2

    def _tries(self, base: np.ndarray, points: np.ndarray) -> np.ndarray:
        """(points * starts, pieces) copies from the likeliest start points, turned to fit."""
        goal, roots = _complex(base), _complex(points).astype(np.complex64)
        shifts = np.arange(self.pieces)
        fits = roots @ goal[shifts[:, None] - shifts].conj().astype(np.complex64)
        fits = abs(fits) if self.rotation else fits.real
        if self.starts:
            is_peak = (fits >= np.roll(fits, 1, axis=1)) & (fits >= np.roll(fits, -1, axis=1))
            chosen = np.argsort(-fits - 2 * is_peak, axis=1)[:, : self.starts]
        else:
            chosen = shifts[None]
        rolled = np.lib.stride_tricks.sliding_window_view(np.hstack([roots, roots]), self.pieces, 1)
        tries = rolled[np.arange(len(roots))[:, None], chosen].reshape(-1, self.pieces)
        if self.rotation:
            tries = tries * _turns(tries, goal)
            tries = tries * _turns(self._warped(base, tries), goal)
        return tries

    def _warped(self, base: np.ndarray, tries: np.ndarray) -> np.ndarray:
        from .elastic import best_warps, warped

        warps = best_warps(base.reshape(-1, 2), _pairs(tries), self._band)
        return warped(_pairs(tries).astype(float), warps) @ [1, 1j]


def evenly_spaced(outline: np.ndarray, count: int) -> np.ndarray:
    """(count, 2) points along a closed polygon, anticlockwise from its top."""
    corners = np.asarray(outline, float) @ [1, 1j]
    if np.sum((corners.conj() * np.roll(corners, -1)).imag) < 0:
        corners = corners[::-1]
    corners = np.roll(corners, -corners.imag.argmax())
    corners = np.append(corners, corners[0])
    along = np.append(0, np.cumsum(abs(np.diff(corners))))
    return _pairs(np.interp(np.arange(count) * along[-1] / count, along, corners))


def _closure_gradients(points: np.ndarray) -> np.ndarray:
    """(m, 2, d) gradients of the gap's x and y, along the sphere."""
    roots = _complex(points)[:, None]
    axes = np.array([1, 1j])[:, None]
    gradients = (abs(roots) * axes + (roots / axes).real * roots / (abs(roots) + 1e-12)).view(float)
    return gradients - (gradients @ points[:, :, None]) * points[:, None]


def _least_change(gradients: np.ndarray, gaps: np.ndarray) -> np.ndarray:
    steps = np.linalg.solve(gradients @ gradients.swapaxes(1, 2), gaps[..., None])
    return np.sum(steps * gradients, axis=1)


def _turns(roots: np.ndarray, goal: np.ndarray) -> np.ndarray:
    return np.exp(1j * np.angle(roots.conj() @ goal))[:, None]


def _complex(points: np.ndarray) -> np.ndarray:
    return np.ascontiguousarray(points, float).view(complex)


def _pairs(numbers: np.ndarray) -> np.ndarray:
    return np.ascontiguousarray(numbers)[..., None].view(numbers.real.dtype)


def _unit(rows: np.ndarray) -> np.ndarray:
    return rows / np.linalg.norm(rows, axis=-1, keepdims=True)
