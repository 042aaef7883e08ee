"""A picture as a 3D file or a web page, to send to someone. Needs no OpenGL."""

import html
from dataclasses import replace
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np

from .. import io
from ..appearance import Appearance, Material
from ..files import writing
from ..shape import Shape
from .picture import CURVE_RADIUS, MARKER_RADIUS, PLAIN, Picture

SUFFIXES = (".glb", ".gltf", ".html")


def export(picture: Picture, path: Path) -> None:
    if path.suffix.lower() == ".html":
        with writing(path) as file:
            file.write(as_html(picture).encode())
    else:
        io.write_scene(_as_scene(picture, gamma=2.2), path)  # glTF's vertex colours are linear


def as_html(picture: Picture) -> str:
    """A page that holds the scene and its viewer, and so works offline."""
    from trimesh.viewer.notebook import scene_to_html

    scene = _as_scene(picture, gamma=1, brightness=0.62)  # that viewer's light is strong
    scene.set_camera(angles=(0, 0, 0), fov=(32, 24))
    page, end, rest = scene_to_html(scene).rpartition("</body>")
    return page + _caption(picture) + end + rest


def _caption(picture: Picture) -> str:
    text = html.escape(" to ".join(panel.title for panel in picture.panels))
    if legend := picture.legend:
        stops = ",".join(
            f"rgb{tuple(c)}"
            for c in legend.colors(np.linspace(legend.low, legend.high, 9)).tolist()
        )
        bar = f'<span style="padding:0 5em;background:linear-gradient(90deg,{stops})"></span>'
        text += f"<br>{html.escape(legend.title)}: {legend.low:.3g} {bar} {legend.high:.3g}"
    text = text.encode("ascii", "xmlcharrefreplace").decode()
    return (
        f'<div style="position:fixed;top:1em;left:1em;font:14px sans-serif;color:#000">{text}</div>'
    )


def _as_scene(picture: Picture, gamma: float, brightness: float = 1) -> Any:
    import trimesh

    def meshes(shape: Shape, shift: np.ndarray) -> list[Any]:
        look = shape.appearance
        if look.colors is not None:
            look = replace(
                look, colors=(255 * brightness * (look.colors / 255) ** gamma).astype(np.uint8)
            )
        if not look.materials:  # with none, glTF would make it metal
            matt = Material("matt", PLAIN if look.colors is None else None)
            look = replace(look, materials=(matt,), polygon_materials=0 * shape.polygons.sizes)
        return io.to_trimeshes(Shape(shape.vertices + shift, shape.polygons, look))

    def solid(mesh: Any, color: Any) -> Shape:
        colors = np.full((len(mesh.vertices), 3), color, np.uint8)
        return Shape(mesh.vertices, mesh.faces, Appearance(colors))

    def rod(start: np.ndarray, end: np.ndarray, radius: float) -> Any:
        return trimesh.creation.cylinder(radius, segment=[start, end], sections=6)

    step = np.array([1.15, 0, 0]) * max(
        np.ptp(panel.shape.vertices[:, 0]) for panel in picture.panels
    )
    parts = []
    for side, panel in enumerate(picture.panels):
        parts += meshes(panel.shape, side * step)
        for curve in panel.curves:
            few = curve[np.unique(np.linspace(0, len(curve) - 1, 200).astype(int))]
            rods = [
                rod(*ends, CURVE_RADIUS) for ends in pairwise(few) if np.any(ends[0] != ends[1])
            ]
            parts += meshes(solid(trimesh.util.concatenate(rods), 0), side * step) if rods else []
        for vertex, color in panel.markers:
            ball = solid(trimesh.creation.icosphere(2, MARKER_RADIUS), color)
            parts += meshes(ball, panel.shape.vertices[vertex] + side * step)
    for start, end, color in zip(*picture.links or ((), (), ()), strict=True):
        parts += meshes(solid(rod(start, end + step, 0.0012), color), np.zeros(3))
    return trimesh.Scene(parts)
