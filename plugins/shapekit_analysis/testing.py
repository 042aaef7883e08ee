"""The conformance check for authors of global descriptors."""

from dataclasses import is_dataclass, make_dataclass
from typing import Any

import numpy as np

import shapekit
from shapekit.testing import check_descriptor, sample_shape

from .retrieval.describing import as_global_descriptor, describe_globally, distances_between


def check_global_descriptor(descriptor: Any, tolerance: float = 0.01) -> None:
    """It gives as many finite values for any shape, and its `metric` tells two shapes apart.

    The values are the same each time, in any vertex order, and under each change in its
    `invariant_to`, to within `tolerance` of their length. Raises an `AssertionError` if not.
    """
    try:
        made = as_global_descriptor(descriptor)
        assert is_dataclass(made), f"{made} must be a dataclass, whose fields are its options"
        one, other = (describe_globally(sample_shape(each), made) for each in (False, True))
        assert len(one) == len(other), f"{made} changes its number of values with the shape"
        gap = distances_between(made, one[None], other[None]).item()
        assert gap > 0, f"{made} does not tell two shapes apart"
    except shapekit.ShapekitError as error:
        raise AssertionError(str(error)) from error

    def at_every_vertex(_: Any, shape: shapekit.Shape) -> np.ndarray:
        # Beside its length in every channel, so that a value near 0 is not judged by its own size.
        values = describe_globally(shape, made) - one + np.linalg.norm(one)
        return np.tile(values, (len(shape.vertices), 1))

    copied = {name: getattr(made, name) for name in ("name", "invariant_to") if hasattr(made, name)}
    members = copied | {"__doc__": made.__doc__, "__call__": at_every_vertex}
    check_descriptor(make_dataclass(type(made).__name__, [], namespace=members), tolerance)
