"""Small shaded pictures of meshes, which need no OpenGL: a cluster's workers seldom have it."""

import numpy as np
from numpy.typing import ArrayLike
from PIL import Image, ImageDraw

from shapekit import geometry

PLAIN = (199, 204, 214)
LIGHT = geometry.normalised(np.array([-0.35, 0.45, 1.0]))
OVERSAMPLING = 2
DOT_RADIUS = 0.012
PEEK = 0.02  # how far behind the surface a dot still shows


def sketch(
    points: np.ndarray,
    faces: np.ndarray,
    colors: ArrayLike = PLAIN,
    dots: ArrayLike = (),
    pixels: int = 200,
) -> Image.Image:
    """The square from -0.5 to 0.5 in x and y, seen from +z, with black dots at (d, 3) places.

    `colors` run from 0 to 255: one for the mesh, or one a vertex.
    """
    side, dots = OVERSAMPLING * pixels, np.reshape(dots, (-1, 3))
    normals = geometry.vertex_normals(points, faces) if len(faces) else points
    light = np.abs(normals @ LIGHT)
    shades = (np.asarray(colors) * (0.35 + 0.7 * light[:, None]))[faces].mean(axis=1)
    fills = [*map(tuple, shades.clip(0, 255).astype(int).tolist())]
    outlines, centres = (side * (0.5 + each[..., :2] * [1, -1]) for each in (points[faces], dots))
    corners = outlines.reshape(-1, 6).tolist()

    image = Image.new("RGB", (side, side), "white")
    pen, depths = ImageDraw.Draw(image), [points[faces, 2].mean(axis=1), dots[:, 2] + PEEK]
    for at in np.argsort(np.concatenate(depths)).tolist():  # far ones first
        if at < len(faces):
            pen.polygon(corners[at], fills[at])
        elif np.isfinite(centre := centres[at - len(faces)]).all():
            pen.ellipse([*centre - side * DOT_RADIUS, *centre + side * DOT_RADIUS], "black")
    return image.reduce(OVERSAMPLING)
