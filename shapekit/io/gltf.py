"""glTF and GLB through trimesh, and trimesh's own objects."""

from io import BytesIO
from pathlib import Path
from typing import Any

import numpy as np

from .. import geometry
from ..appearance import Appearance, Material, as_bytes
from ..errors import ShapekitError, blaming_the_file
from ..files import writing
from ..shape import Shape
from .textures import open_texture


def read_gltf(path: Path) -> Shape:
    """The primitives' vertices in scene order, placed by their nodes' transforms."""
    import trimesh

    with blaming_the_file("glTF"):
        scene = trimesh.load_scene(path, process=False)
    return from_trimesh(scene, path)


def write_gltf(shape: Shape, path: Path) -> None:
    import trimesh

    write_scene(trimesh.Scene(to_trimeshes(shape)), path)


def write_scene(scene: Any, path: Path) -> None:
    """A trimesh scene as one self-contained `.glb` or `.gltf` file."""
    from trimesh.exchange import gltf

    with writing(path) as file:
        if path.suffix.lower() == ".glb":
            file.write(gltf.export_glb(scene))
        else:
            file.write(gltf.export_gltf(scene, embed_buffers=True, merge_buffers=True)["model.gltf"])


def split_at_seams(shape: Shape) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """A copy with one UV a vertex: each one's original vertex, their UVs, and the triangles."""
    corners, uvs = shape.polygons.corners, shape.appearance.uvs
    if uvs is None:
        return np.arange(len(shape.vertices)), np.zeros((len(shape.vertices), 2)), shape.faces
    firsts, numbers = geometry.distinct_rows(np.column_stack([corners, uvs]))
    order = np.argsort(corners[firsts], kind="stable")  # with no seams, the order is the file's
    return corners[firsts[order]], uvs[firsts[order]], np.argsort(order)[numbers][shape.polygons.fans()]


def to_trimeshes(shape: Shape) -> list[Any]:
    """A mesh for each material."""
    import trimesh

    look, (originals, uvs, faces) = shape.appearance, split_at_seams(shape)
    colors = None if look.colors is None else look.colors[originals]
    if look.uvs is None and not look.materials:
        return [trimesh.Trimesh(shape.vertices, faces, vertex_colors=colors, process=False)]
    numbers = shape.face_materials
    meshes = []
    for number in np.unique(numbers):
        material = look.materials[number] if number >= 0 else Material("plain")
        used, own = np.unique(faces[numbers == number], return_inverse=True)
        paint = trimesh.visual.material.PBRMaterial(
            material.name,
            baseColorFactor=[*np.clip(material.color or (1.0, 1.0, 1.0), 0.0, 1.0), 1.0],
            baseColorTexture=open_texture(material) if material.texture else None,
            metallicFactor=0.0,
        )
        visual = trimesh.visual.TextureVisuals(uvs[used], paint)
        if colors is not None:
            visual.vertex_attributes["color"] = trimesh.visual.color.to_rgba(colors[used])
        points = shape.vertices[originals[used]]
        meshes.append(trimesh.Trimesh(points, own.reshape(-1, 3), visual=visual, process=False))
    return meshes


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
