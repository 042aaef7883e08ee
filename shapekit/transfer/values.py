"""Per-vertex arrays, labels and colours."""

import numpy as np
from numpy.typing import ArrayLike

from .. import geometry, io, maps
from ..appearance import Appearance, with_grey
from ..errors import ShapekitError
from ..shape import Shape


def carry_values(found: maps.Correspondence, values: ArrayLike, labels: bool = False) -> np.ndarray:
    """(n, ...) values on the source, on the target. Labels are never interpolated."""
    target = found.shapes[1]
    return found.reverse.pull(values, labels)[stand_ins(target)]


def stand_ins(shape: Shape) -> np.ndarray:
    """Each vertex itself or, if repair dropped it, the nearest one that was kept."""
    repair = shape.repair
    return np.where(repair.kept, np.arange(len(repair.kept)), shape.lift(repair.original_vertex))


def carry_colors(found: maps.Correspondence) -> Shape:
    """The target with the source's vertex colours, or else with those of its texture."""
    source, target = found.shapes
    check_has_colors(source)
    if source.appearance.colors is None:
        colors = _sampled_texture(found.reverse)[stand_ins(target)]
    else:
        colors = carry_values(found, source.appearance.colors)
    colors = with_grey(colors)
    return Shape(target.vertices, target.polygons, Appearance(colors, target.appearance.uvs))


def check_has_colors(shape: Shape) -> None:
    if shape.appearance.colors is None and not shape.appearance.materials:
        raise ShapekitError(f"{shape.name}: it has no colours or texture; export it with them")
    if shape.appearance.colors is None:
        io.check_textures(shape.appearance)


def _sampled_texture(found: maps.Correspondence) -> np.ndarray:
    """The colour of the target's materials at each source vertex's match."""
    target = found.shapes[1]
    look, colors = target.appearance, np.full((len(found.indices), 3), np.nan)
    fans = target.polygons.fans()
    numbers = target.face_materials[found.triangles]
    for number, material in enumerate(look.materials):
        here = (found.triangles >= 0) & (numbers == number)
        colors[here] = 255 * np.clip(material.color or (1, 1, 1), 0, 1)
        if material.texture and look.uvs is not None:
            image = np.asarray(io.open_texture(material).convert("RGB"))
            u, v = geometry.interpolate(
                look.uvs, fans[found.triangles[here]], found.weights[here]
            ).T
            height, width = image.shape[:2]
            colors[here] = image[
                ((1 - v) % 1 * (height - 1)).round().astype(int),
                (u % 1 * (width - 1)).round().astype(int),
            ]
    return colors
