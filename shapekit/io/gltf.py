"""glTF and GLB through trimesh, and trimesh's own objects."""

from io import BytesIO
from pathlib import Path
from typing import Any

import numpy as np

from ..appearance import Appearance, Material, as_bytes
from ..errors import ShapekitError, blaming_the_file
from ..shape import Shape


def read_gltf(path: Path) -> Shape:
    """The primitives' vertices in scene order, placed by their nodes' transforms."""
    import trimesh

    with blaming_the_file("glTF"):
        scene = trimesh.load_scene(path, process=False)
    return from_trimesh(scene, path)


def from_trimesh(source: Any, path: Path | None = None) -> Shape:
    """A `Trimesh`, a `PointCloud` or a whole `Scene`."""
    parts = _placed_parts(source) if hasattr(source, "graph") else [source]
    if not parts:
        raise ShapekitError("the scene holds no mesh; export it again")
    vertices, faces, colors, uvs, numbers = [], [], [], [], []
    materials: dict[Material, int] = {}
    first = 0
    for part in parts:
        own = np.asarray(getattr(part, "faces", []), int).reshape(-1, 3)
        vertices.append(np.asarray(part.vertices))
        faces.append(own + first)
        first += len(part.vertices)
        visual = part.visual
        painted = getattr(visual, "vertex_attributes", {}).get("color")
        colors.append(visual.vertex_colors if visual.kind == "vertex" else painted)
        uv = getattr(visual, "uv", None)
        uvs.append(None if uv is None else uv[own.ravel()])
        material = _material(visual.material) if visual.kind == "texture" else None
        number = materials.setdefault(material, len(materials)) if material else -1
        numbers.append(np.full(len(own), number))
    colors = [None if each is None else as_bytes(np.asarray(each)) for each in colors]
    appearance = Appearance(
        _joined(colors, [np.full((len(each), 3), 255, np.uint8) for each in vertices]),
        _joined(uvs, [np.zeros((each.size, 2)) for each in faces]),
        tuple(materials),
        np.concatenate(numbers) if materials else None,
    )
    return Shape(np.vstack(vertices), np.vstack(faces), appearance, path)


def _placed_parts(scene: Any) -> list[Any]:
    parts, pending = [], [scene.graph.base_frame]
    while pending:
        node = pending.pop()
        transform, name = scene.graph[node]
        if hasattr(scene.geometry.get(name), "visual"):
            parts.append(scene.geometry[name].copy().apply_transform(transform))
        pending += reversed(scene.graph.transforms.children.get(node, []))
    return parts


def _material(material: Any) -> Material:
    image = getattr(material, "baseColorTexture", None) or getattr(material, "image", None)
    encoded = BytesIO()
    if image:
        image.convert("RGBA").save(encoded, "png", compress_level=1)
    color = tuple((material.main_color[:3] / 255).tolist())
    return Material(material.name or "material", color, encoded.getvalue() or None)


def _joined(parts: list[Any], blanks: list[np.ndarray]) -> np.ndarray | None:
    if all(part is None for part in parts):
        return None
    return np.vstack([b if part is None else part for part, b in zip(parts, blanks, strict=True)])
