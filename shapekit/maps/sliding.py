"""Optical flow on a surface: slide each point to where the target faces and bulges as it does.

A cusp or a condyle is where the normal points one way, so this follows it when proportions differ.
"""

from collections.abc import Callable

import numpy as np

from .. import geometry
from ..geometry.vectors import cross, dot, minus, vector
from .pair import ProxyMap

TURN_BLUR = 0.03  # the time of heat flow over which the shapes differ by one rotation
BENT = 0.08  # one less the mean cosine between normals, at which they are half trusted
FLAT = 9.0  # the curvature below which normals say little about place
REACH = 0.04  # about the longest slide


def slider(found: ProxyMap, is_rough: bool) -> Callable[[np.ndarray, np.ndarray], np.ndarray]:
    """A function from the source's deformed points and their partners, to their (n, 3) slides.

    Relief alone moves a rough map, whose twists normals would preserve, and a guided one.
    """
    source, target = found.pair.source, found.pair.target
    form, trust = source.form, np.zeros(len(source))
    if not is_rough and found.guide is None:
        form, trust = _turned_form(found)
    form, *surface = geometry.read_only(form, target.points, target.form, target.form_slopes)
    return lambda points, partners: _slides(points, form, trust, partners, *surface)


def _turned_form(found: ProxyMap) -> tuple[np.ndarray, np.ndarray]:
    """The source's `form`, each neighbourhood turned to lie as its image does; and from 0 to 1,
    how well one rotation does that. Around a joint that bends, none does.
    """
    source, small = found.pair.source, found.pair.source.coarse
    normals = source.form[:, :3]
    products = found.pair.target.form[found.forward, :3, None] * normals[:, None]
    covariances = source.blur(products, TURN_BLUR)[small.origin]
    turns = geometry.closest_rotation(covariances, found.mirrored)
    misfits = 1 - np.sum(turns * covariances, axis=(1, 2), dtype=float)
    turned = np.einsum("nij,nj->ni", turns[small.home], normals)
    trust = 1 / (1 + (misfits / BENT) ** 2)
    return np.column_stack([turned, source.form[:, 3]]), trust[small.home]


@geometry.kernel
def _slides(
    points: np.ndarray,
    form: np.ndarray,
    trust: np.ndarray,
    partners: np.ndarray,
    target_points: np.ndarray,
    target_form: np.ndarray,
    slopes: np.ndarray,
) -> np.ndarray:
    """One damped Gauss-Newton step for each point."""
    slides, system = np.empty((len(points), 3)), np.empty((4, 3))
    for i, j in enumerate(partners):
        gap, total = minus(vector(target_points, j), vector(points, i)), 0.0
        system[:] = 0
        for channel in range(4):
            slope = slopes[j, channel, 0], slopes[j, channel, 1], slopes[j, channel, 2]
            mismatch = form[i, channel] - target_form[j, channel] + dot(gap, slope)
            weight = trust[i] if channel < 3 else 1 - 0.85 * trust[i]
            total += weight * mismatch**2
            for column in range(3):
                system[3, column] += weight * mismatch * slope[column]
                for row in range(3):
                    system[row, column] += weight * slope[row] * slope[column]
        for axis in range(3):
            system[axis, axis] += FLAT**2 + total / REACH**2
        a, b, c, right = vector(system, 0), vector(system, 1), vector(system, 2), vector(system, 3)
        volume = dot(a, cross(b, c))
        for axis, cofactors in enumerate((cross(b, c), cross(c, a), cross(a, b))):
            slides[i, axis] = dot(right, cofactors) / volume
    return slides
