"""A picture as a 3D file or a web page, to send to someone. Needs no OpenGL."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from .. import io
from ..files import writing
from ..shape import Shape
from .picture import Picture

SUFFIXES = (".glb", ".gltf", ".html")


def export(picture: Picture, path: Path) -> None:
    if path.suffix.lower() == ".html":
        with writing(path) as file:
            file.write(as_html(picture).encode())
    else:
        io.write_scene(_as_scene(picture), path)


def as_html(picture: Picture) -> str:
    """A page that holds the scene and its viewer, and so works offline."""
    from trimesh.viewer.notebook import scene_to_html

    scene = _as_scene(picture)
    scene.set_camera(angles=(0, 0, 0), fov=(32, 24))
    return scene_to_html(scene)


def _as_scene(picture: Picture) -> Any:
    import trimesh

    spacing = 1.15 * max(np.ptp(panel.shape.vertices[:, 0]) for panel in picture.panels)
    step = np.array([spacing, 0, 0])
    parts = []
    for side, panel in enumerate(picture.panels):
        look = panel.shape.appearance
        if look.colors is not None:
            look = replace(look, colors=_linear(look.colors))
        placed = Shape(panel.shape.vertices + side * step, panel.shape.polygons, look)
        if len(placed.faces):
            parts += io.to_trimeshes(placed)
        else:
            parts.append(trimesh.PointCloud(placed.vertices, look.colors))
        for vertex, color in panel.markers:
            ball = trimesh.creation.icosphere(2, 0.011, vertex_colors=_linear(np.array(color)))
            parts.append(ball.apply_translation(placed.vertices[vertex]))
    for start, end, color in zip(*picture.links or ((), (), ()), strict=True):
        rod = trimesh.creation.cylinder(0.0012, segment=[start, end + step], sections=6)
        rod.visual.vertex_colors = _linear(color)
        parts.append(rod)
    return trimesh.Scene(parts)


def _linear(colors: np.ndarray) -> np.ndarray:
    """glTF's vertex colours are linear light, not sRGB."""
    return (255 * (colors / 255) ** 2.2).round().astype(np.uint8)
