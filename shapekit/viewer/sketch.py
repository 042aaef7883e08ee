"""Shaded pictures of meshes, which need no OpenGL: a cluster's workers seldom have it."""

import numpy as np
from numpy.typing import ArrayLike
from PIL import Image, ImageDraw

from .. import geometry
from ..geometry.vectors import vector, weights_from_above

LIGHT = geometry.normalised(np.array([-0.35, 0.45, 1.0]))
OVERSAMPLING = 2
DOT_RADIUS = 0.012
PEEK = 0.02  # how far behind the surface a dot still shows


def sketch(
    points: np.ndarray,
    faces: np.ndarray,
    colors: ArrayLike,
    dots: ArrayLike = (),
    pixels: int = 200,
) -> Image.Image:
    """The square from -0.5 to 0.5 in x and y, seen from +z, with black dots at (d, 3) places.

    `colors` run from 0 to 255: one for the mesh, or one a vertex.
    """
    side = OVERSAMPLING * pixels
    canvas = np.full((side, side, 3), 255, np.uint8)
    depths = np.full((side, side), -np.inf)

    def on_canvas(places: ArrayLike) -> np.ndarray:
        return side * (np.reshape(places, (-1, 3)) * [1, -1, 1] + 0.5)

    if len(faces):
        light = 0.35 + 0.7 * np.abs(geometry.vertex_normals(points, faces) @ LIGHT)
        shades = np.minimum(np.asarray(colors) * light[:, None], 255)
        _fill(on_canvas(points), np.array(faces, np.int64), shades, canvas, depths)
    pen = ImageDraw.Draw(image := Image.fromarray(canvas))
    for x, y, z in on_canvas(dots):
        if 0 <= x < side and 0 <= y < side and z + side * PEEK > depths[int(y), int(x)]:
            radius = side * DOT_RADIUS
            pen.ellipse([x - radius, y - radius, x + radius, y + radius], "black")
    return image.reduce(OVERSAMPLING)


@geometry.kernel
def _fill(
    points: np.ndarray,
    faces: np.ndarray,
    shades: np.ndarray,
    canvas: np.ndarray,
    depths: np.ndarray,
) -> None:
    """Give each pixel the blended shade of the nearest triangle over it."""
    last = len(depths) - 1
    for face in range(len(faces)):
        i, j, k = faces[face, 0], faces[face, 1], faces[face, 2]
        a, b, c = vector(points, i), vector(points, j), vector(points, k)
        left, right = int(min(a[0], b[0], c[0])), int(max(a[0], b[0], c[0]))
        top, bottom = int(min(a[1], b[1], c[1])), int(max(a[1], b[1], c[1]))
        for y in range(max(top, 0), min(bottom, last) + 1):
            for x in range(max(left, 0), min(right, last) + 1):
                u, v, w = weights_from_above(a, b, c, float(x), float(y))
                depth = u * a[2] + v * b[2] + w * c[2]
                if u >= 0 and v >= 0 and w >= 0 and depth > depths[y, x]:
                    depths[y, x] = depth
                    for channel in range(3):
                        shade = u * shades[i, channel] + v * shades[j, channel]
                        canvas[y, x, channel] = shade + w * shades[k, channel]
