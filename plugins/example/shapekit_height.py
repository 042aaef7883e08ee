"""A descriptor for shapekit."""

from dataclasses import dataclass

import numpy as np

import shapekit


@dataclass(frozen=True)
class HeightDescriptor:
    """Height above the shape's lowest point."""

    name = "height"
    invariant_to = ()  # the test also checks "rigid motion" and "scale", if they are listed
    axis: int = 1

    def __call__(self, shape: shapekit.Shape) -> np.ndarray:
        heights = shape.vertices[:, [self.axis]]
        return heights - heights.min()


@shapekit.hookimpl
def shapekit_descriptors() -> list[type]:
    return [HeightDescriptor]
