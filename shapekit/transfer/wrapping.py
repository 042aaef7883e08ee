"""Lay the source's own mesh on the target's surface."""

from dataclasses import replace

import numpy as np

from .. import geometry, maps
from ..appearance import Polygons
from ..shape import Shape

DETAIL = 20_000  # vertices registered: enough for fingers, which a matcher's proxy blunts
SCHEDULE = ((5e-4, 20), (2e-4, 30), (5e-5, 40), (1e-5, 40), (2e-6, 30))
ROUNDS = 200
OPEN = 0.15  # the least share of a triangle's area that must face the way the surface does


def wrap(found: maps.Correspondence) -> Shape:
    """The source's polygons, UVs and vertex order, in the target's form.

    If the map is mirrored, each polygon is wound the other way, so that it still faces out.
    """
    source, target = found.shapes
    template, repair = source.clean, source.repair
    faces = template.faces[:, ::-1] if found.mirrored else template.faces
    finer = maps.lift(maps.register(maps.lower(found, DETAIL), SCHEDULE))
    growth = target.area / source.area
    rest_areas = growth * geometry.face_areas(template.vertices, faces)
    kept = repair.original_vertex
    points = _untangled(faces, rest_areas, target, finer.points[kept], finer.indices[kept])

    # What repair dropped rides along with its nearest vertex.
    offsets = source.vertices - source.lift(template.vertices)
    turn = geometry.closest_rotation(
        (points - points.mean(axis=0)).T @ template.vertices, found.mirrored
    )
    vertices = source.lift(points) + offsets @ turn.T * growth**0.5
    sizes, corners = source.polygons
    look = source.appearance.without_missing_textures()
    if not found.mirrored:
        return Shape(vertices, source.polygons, look)
    starts = np.repeat(np.cumsum(sizes) - sizes, sizes)
    lengths = np.repeat(sizes, sizes)
    backwards = starts + (starts - np.arange(len(corners))) % lengths
    look = replace(look, uvs=None if look.uvs is None else look.uvs[backwards])
    return Shape(vertices, Polygons(sizes, corners[backwards]), look)


def folded_share(wrapped: Shape, target: Shape) -> float:
    """The share of triangles that face against the target's surface at their closest place."""
    faces = wrapped.clean.faces
    normals = _normals_under(target, wrapped.clean.vertices[faces].mean(axis=1))
    facing = np.sum(geometry.area_vectors(wrapped.clean.vertices, faces) * normals, axis=1)
    return float(np.mean(facing < 0))


def _normals_under(shape: Shape, points: np.ndarray, near: np.ndarray | None = None) -> np.ndarray:
    triangles, weights = shape.closest_points(points, near)
    return geometry.normalised(geometry.interpolate(shape.normals, shape.faces[triangles], weights))


def _untangled(
    faces: np.ndarray, rest_areas: np.ndarray, target: Shape, points: np.ndarray, near: np.ndarray
) -> np.ndarray:
    """Slide the corners of each folded or crushed triangle along the surface until it opens."""
    moved = np.arange(len(points))
    for _ in range(ROUNDS):
        triangles, weights = target.closest_points(points[moved], near[moved])
        points[moved] = target.point_at(triangles, weights)
        near[moved] = geometry.heaviest_corner(target.faces[triangles], weights)

        is_moved = np.zeros(len(points), bool)
        is_moved[moved] = True
        changed = np.flatnonzero(is_moved[faces] @ np.ones(3, bool))
        up = _normals_under(target, points[faces[changed]].mean(axis=1), near[faces[changed, 0]])
        vectors = geometry.area_vectors(points, faces[changed])
        least = OPEN * np.maximum(rest_areas[changed], geometry.lengths(vectors))
        lack = least - np.sum(vectors * up, axis=1)
        bad, up, lack = faces[changed[lack > 0]], up[lack > 0], lack[lack > 0]
        if not len(bad):
            break
        # The smallest step that would supply the area that is lacking.
        slopes = np.cross(up[:, None], points[np.roll(bad, 1, 1)] - points[np.roll(bad, -1, 1)]) / 2
        steps = slopes * (lack / (np.sum(slopes**2, axis=(1, 2)) + 1e-300))[:, None, None]
        moved, inverse, counts = np.unique(bad, return_inverse=True, return_counts=True)
        np.add.at(points, bad, steps / np.sqrt(counts[inverse.reshape(bad.shape), None]))
    else:
        points[moved] = target.point_at(*target.closest_points(points[moved], near[moved]))
    return points
