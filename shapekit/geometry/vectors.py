"""Three-vectors as tuples, for kernels: unlike arrays, they cost no allocation."""

import numpy as np

from .jit import subroutine

Vector = tuple[float, float, float]


@subroutine
def vector(rows: np.ndarray, i: int) -> Vector:
    return rows[i, 0], rows[i, 1], rows[i, 2]


@subroutine
def minus(a: Vector, b: Vector) -> Vector:
    return a[0] - b[0], a[1] - b[1], a[2] - b[2]


@subroutine
def dot(a: Vector, b: Vector) -> float:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


@subroutine
def cross(a: Vector, b: Vector) -> Vector:
    return a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]


@subroutine
def area_from_above(a: Vector, b: Vector, c: Vector) -> float:
    """Twice the signed area of a triangle's shadow on the plane of x and y."""
    return (b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0])


@subroutine
def weights_from_above(a: Vector, b: Vector, c: Vector, x: float, y: float) -> Vector:
    """The corners' weights in the point of a triangle's plane at this x and y."""
    area = area_from_above(a, b, c)
    v = area_from_above(a, (x, y, 0.0), c) / area
    w = area_from_above(a, b, (x, y, 0.0)) / area
    return 1 - v - w, v, w
