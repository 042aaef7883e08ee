"""Run a global descriptor, and check what it returns."""

from typing import Any

import numpy as np
from scipy.spatial.distance import cdist

import shapekit
from shapekit.api.loading import ShapeLike
from shapekit.errors import blaming_the_plugin
from shapekit.options import name_of

KIND, DEFAULT = "global_descriptor", "spectra"


def as_global_descriptor(descriptor: Any = None, **options: Any) -> Any:
    return shapekit.plugins().create(KIND, DEFAULT if descriptor is None else descriptor, **options)


def describe_globally(shape: ShapeLike, descriptor: Any = None, **options: Any) -> np.ndarray:
    """A (d,) vector for the whole shape, from a global descriptor's name or instance."""
    compute = as_global_descriptor(descriptor, **options)
    shape = shapekit.load(shape).surface
    with blaming_the_plugin(blame := f"global descriptor {name_of(compute)}"):
        vector = np.atleast_1d(np.asarray(compute(shape.clean), float))
    if vector.ndim != 1 or not vector.size or not np.isfinite(vector).all():
        raise shapekit.ShapekitError(
            f"{blame} returned an array of shape {vector.shape} on {shape.name}; it must be "
            "(d,) finite numbers"
        )
    return vector


def distances_between(descriptor: Any, vectors: np.ndarray, others: np.ndarray) -> np.ndarray:
    with blaming_the_plugin(f"the metric of {name_of(descriptor)}"):
        return cdist(vectors, others, getattr(descriptor, "metric", "euclidean"))
