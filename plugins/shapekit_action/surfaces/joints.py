"""Where a person's joints lie in a mesh, carried over from a synthetic template."""

from functools import cache
from pathlib import Path

import numpy as np

import shapekit

TEMPLATE, LAYOUT = Path(__file__).with_name("person.model"), "kinect-v1"
HUMAN = 0.8  # the least quality of a match with the template


@cache
def template() -> tuple[shapekit.Shape, np.ndarray]:
    """The mesh, and the (joints, vertices) weights that give its joints in any pose and build."""
    arrays = shapekit.load_model(TEMPLATE).arrays
    return shapekit.Shape(arrays["vertices"], arrays["faces"]), arrays["weights"].astype(float)


def carried(weights: np.ndarray, found: shapekit.Correspondence, frames: np.ndarray) -> np.ndarray:
    """(frames, points, 3) mixes of the source's vertices, on (frames, n, 3) poses of the target.

    A point is NaN if much of what it is mixed from has no match.
    """
    corners = found.shapes[1].faces[found.triangles[found.matched]]
    weights = weights[:, found.matched]
    totals = weights.sum(axis=1, keepdims=True)
    weights = weights / np.where(totals > 0.8 * np.abs(totals).max(), totals, np.nan)
    places = found.weights[found.matched]
    return np.array(
        [weights @ shapekit.geometry.interpolate(each, corners, places) for each in frames]
    )
