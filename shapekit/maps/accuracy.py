"""How far a map is from the truth."""

import numpy as np

from .. import geometry
from .correspondence import Correspondence
from .proxy import prepare

EXACT_VERTICES = 10_000  # a larger target is measured on a proxy of this size


def geodesic_errors(found: Correspondence, truth: Correspondence) -> np.ndarray:
    """For each source vertex, the distance on the target between its two matches.

    In hundredths of the root of the target's area; NaN where either map has no match.
    """
    target, both = found.shapes[1], found.matched & truth.matched
    proxy = prepare(target, EXACT_VERTICES)
    ends = np.array([found.indices[both], truth.indices[both]])
    starts, goals = proxy.home_of(ends)
    mesh = proxy.shape.vertices, proxy.shape.faces, proxy.shape.faces_around
    along = geometry.paired_distances(*mesh, starts, goals)
    # The proxy only says how far the way round is; the straight part is measured exactly.
    detour = along - geometry.lengths(mesh[0][starts] - mesh[0][goals])
    errors = np.full(len(both), np.nan)
    errors[both] = geometry.lengths(np.subtract(*target.vertices[ends])) + np.maximum(detour, 0)
    return 100 * errors / target.area**0.5
