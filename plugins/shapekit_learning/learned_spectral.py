"""Optimal spectral descriptors (Litman and Bronstein 2014)."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

import shapekit
from shapekit import maps
from shapekit.options import require_at_least

from .learned import Learned, Operators
from .lesson import Example, Lesson, matching_error
from .plan import Plan, Status

PAIRS, POINTS = 300, 500  # of shapes, and on each pair
NEAR = 0.02  # on a template of unit area: the farthest apart that a positive pair may be
TRADE_OFFS = 0.03, 0.1, 0.2, 0.35, 0.5  # the weight of negative pairs, chosen by validation


@dataclass(frozen=True)
class LearnedSpectral(Learned):
    """Spectral descriptor with transfer functions learned from pairs (Litman and Bronstein 2014).

    Each channel is a sum of squared eigenfunctions, weighted by a spline of `bands` pieces.
    """

    name = "learned-spectral"
    tasks = ("descriptor", "correspondence")
    eigenfunctions: int = 200
    bands: int = 40
    channels: int = 16

    def __post_init__(self) -> None:
        require_at_least(self, channels=1, bands=max(4, self.channels))
        super().__post_init__()

    def operators(self, proxy: maps.Proxy) -> Operators:
        from .operators.spectral import spline_bands

        geometry_vectors = proxy.basis**2 @ spline_bands(proxy.eigenvalues, self.bands)
        return {"inputs": geometry_vectors, "areas": proxy.areas}

    def outputs(self, operators: Operators) -> np.ndarray:
        return operators["inputs"] @ self.trained.arrays["responses"]

    def fit(self, lesson: Lesson, plan: Plan) -> shapekit.Model:
        """Minimise positive pairs' distances less negative pairs', with channels uncorrelated."""
        import scipy.linalg

        random, groups = np.random.default_rng(plan.seed), lesson.groups()
        sources = [lesson.training[i] for i in random.integers(len(lesson.training), size=PAIRS)]
        pairs = [(a, groups[a.group][random.integers(len(groups[a.group]))]) for a in sources]
        positive, negative = np.mean([_scatters(*pair, random) for pair in pairs], axis=0)
        whole = np.cov(np.vstack([e.operators["inputs"][::10] for e in lesson.training]).T)
        whole += 1e-6 * np.trace(whole) / len(whole) * np.eye(len(whole))

        tried = []
        for number, share in enumerate(TRADE_OFFS, 1):
            costs, responses = scipy.linalg.eigh((1 - share) * positive - share * negative, whole)
            kept = responses[:, : np.clip(np.sum(costs < 0), 1, self.channels)]
            # Unlike the paper's, channels are scaled so that positive pairs differ alike in each.
            kept = kept / np.sqrt(np.einsum("bc,bd,dc->c", kept, positive, kept) + 1e-6)
            errors = [
                matching_error(
                    [e.operators["inputs"] @ kept for e in pair], [e.answer for e in pair]
                )
                for pair in lesson.validation_pairs()
            ]
            tried.append((float(np.mean(errors)), kept))
            rounds = len(TRADE_OFFS)
            plan.progress(Status(number, rounds, number / rounds, costs[0], tried[-1][0]))
        error, responses = min(tried, key=lambda each: each[0])
        return self.as_model(lesson, {"responses": responses}, validation_error=error)


def _scatters(source: Example, target: Example, random: np.random.Generator) -> np.ndarray:
    """The covariances of differences between points that correspond, and between random ones."""
    from scipy.spatial import KDTree

    here, there = (np.flatnonzero(np.isfinite(each.answer[:, 0])) for each in (source, target))
    here = random.choice(here, POINTS)
    gaps, partners = KDTree(target.answer[there]).query(source.answer[here])
    inputs = source.operators["inputs"][here].astype(float)
    alike = (inputs - target.operators["inputs"][there[partners]])[gaps < NEAR]
    unlike = inputs - target.operators["inputs"][random.choice(there, POINTS)]
    return np.array([each.T @ each / max(len(each), 1) for each in (alike, unlike)])
