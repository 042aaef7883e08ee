"""Optimal spectral descriptors (Litman and Bronstein 2014)."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

import shapekit
from shapekit import maps
from shapekit.options import require_at_least

from .learned import Learned, Operators
from .lesson import Lesson, matching_error
from .plan import Plan, Status

EPOCHS = 10


@dataclass(frozen=True)
class LearnedSpectral(Learned):
    """Spectral descriptor with transfer functions learned from pairs (Litman and Bronstein 2014).

    Each channel is a sum of squared eigenfunctions, weighted by a spline of `bands` pieces.
    """

    name = "learned-spectral"
    tasks = ("descriptor", "correspondence")
    eigenfunctions: int = 200
    bands: int = 56
    channels: int = 40

    def __post_init__(self) -> None:
        require_at_least(self, channels=1, bands=max(4, self.channels))
        super().__post_init__()

    def operators(self, proxy: maps.Proxy) -> Operators:
        from .operators.spectral import spline_bands

        squares, values = proxy.basis**2, proxy.eigenvalues
        geometry_vectors = squares @ spline_bands(values, self.bands)
        return {
            "inputs": geometry_vectors,
            "areas": proxy.areas,
            "squares": squares,
            "values": values,
        }

    def outputs(self, operators: Operators) -> np.ndarray:
        return operators["inputs"] @ self.trained.arrays["responses"]

    def fit(self, lesson: Lesson, plan: Plan) -> shapekit.Model:
        from .metric import descend, discriminant

        random = np.random.default_rng(plan.seed)
        epochs = plan.epochs or EPOCHS
        start = discriminant(lesson, self.channels, random)
        for epoch, (responses, loss) in enumerate(descend(lesson, start, epochs, random), 1):
            errors = [
                matching_error(
                    [e.operators["inputs"] @ responses for e in p], [e.answer for e in p]
                )
                for p in lesson.validation_pairs()
            ]
            error = float(np.mean(errors))
            plan.progress(Status(epoch, epochs, epoch / epochs, loss, error))
        # The last epoch is kept: the error is mostly left-right flips, which are chance.
        facts = {"epochs": epochs, "seed": plan.seed, "validation_error": error}
        return self.as_model(lesson, {"responses": responses}, **facts)
