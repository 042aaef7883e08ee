"""Run a descriptor, and check what it returns."""

from typing import Any

import numpy as np

from ..errors import ShapekitError, blaming_the_plugin
from ..models import load_model
from ..options import name_of
from ..registry import plugins
from .loading import ShapeLike, load


def as_descriptor(descriptor: Any = None, default: str = "hks", /, **options: Any) -> Any:
    """The component of this name; or, with no name, the one that the model was trained as."""
    if (model := options.pop("model", None)) is not None:
        options["model"] = load_model(model) if descriptor is None else model
        default = getattr(options["model"], "name", default)
    return plugins().create("descriptor", default if descriptor is None else descriptor, **options)


def describe(shape: ShapeLike, descriptor: Any = None, **options: Any) -> np.ndarray:
    """(n, d) features for each vertex, from a descriptor's name or instance and its options.

    By default it is `hks`, or else the descriptor of the `model=` that is given.
    """
    compute = as_descriptor(descriptor, **options)
    shape = load(shape)
    count = len(shape.clean.vertices)
    with blaming_the_plugin(f"descriptor {name_of(compute)}"):
        values = np.asarray(compute(shape.clean))
    if values.ndim == 1:
        values = values[:, None]
    blame = f"descriptor {name_of(compute)} returned"
    if values.ndim != 2 or len(values) != count or not values.size:
        raise ShapekitError(f"{blame} an array of shape {values.shape}; it must be ({count}, d)")
    if values.dtype.kind not in "biuf" or not np.isfinite(values).all():
        raise ShapekitError(f"{blame} values on {shape.name} that are not all finite numbers")
    return shape.lift(values)
