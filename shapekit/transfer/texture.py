"""A texture with its UVs."""

from dataclasses import replace

import numpy as np

from .. import geometry, io, maps
from ..errors import ShapekitError
from ..shape import Shape
from .points import carry_places
from .values import stand_ins


def carry_texture(found: maps.Correspondence) -> Shape:
    """The target with the source's materials, and UVs that put the same picture on it.

    A polygon takes all its UVs from one side of any seam, the side under its middle. Its other
    corners stop at the seam, so that it never spans the image between two charts.
    """
    source, target = found.shapes
    back = found.reverse
    check_has_texture(source)
    check_takes_texture(target)
    sizes, corners = target.polygons
    corners = stand_ins(target)[corners]
    polygon_of = np.repeat(np.arange(len(sizes)), sizes)
    starts = np.cumsum(sizes) - sizes
    thirds = starts[:, None] + sizes[:, None] * np.arange(3) // 3
    middles = corners.take(thirds, mode="clip"), np.full((len(sizes), 3), 1 / 3)
    matched, middle_triangles, middle_weights = carry_places(back, *middles)

    anchors = np.zeros(len(sizes), int)
    anchor_points = np.zeros((len(sizes), 3))
    anchors[matched] = middle_triangles
    anchor_points[matched] = source.point_at(middle_triangles, middle_weights)
    goals = np.where(back.matched[corners, None], back.points[corners], anchor_points[polygon_of])

    vertices, uvs, faces = _cut_along_seams(source)
    near = np.zeros(len(sizes), int)
    near[matched] = geometry.heaviest_corner(faces[middle_triangles], middle_weights)
    around = geometry.faces_around(faces, len(vertices))
    triangles, weights = geometry.closest_points(goals, near[polygon_of], vertices, faces, around)
    carried = geometry.interpolate(uvs, faces[triangles], weights) * matched[polygon_of, None]

    materials = np.where(matched, source.face_materials[anchors], -1)
    look = replace(
        source.appearance, colors=None, uvs=carried.round(7), polygon_materials=materials
    )
    return Shape(target.vertices, target.polygons, look)


def check_has_texture(shape: Shape) -> None:
    """Refuse a shape with no UVs, or with an image that cannot be read."""
    if shape.appearance.uvs is None:
        raise ShapekitError(f"{shape.name}: it has no UVs; export it with them, or use --colors")
    io.check_textures(shape.appearance)


def check_takes_texture(shape: Shape) -> None:
    if shape.is_cloud:
        raise ShapekitError(f"{shape.name}: a point cloud has no faces to texture; use --colors")


def _cut_along_seams(shape: Shape) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Vertices, their UVs, and the shape's triangles, joined only where the picture is."""
    assert shape.appearance.uvs is not None
    uvs = shape.appearance.uvs[shape.polygons.fans().ravel()]
    corners = shape.faces.ravel()
    keys = [shape.repair.clean_vertex[corners], shape.repair.kept[corners], uvs]
    keys.append(np.repeat(shape.face_materials, 3))
    firsts, numbers = geometry.distinct_rows(np.column_stack(keys))
    return shape.vertices[corners[firsts]], uvs[firsts], numbers.reshape(-1, 3)
