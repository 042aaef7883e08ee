"""To and from trimesh's objects."""

from io import BytesIO
from pathlib import Path
from typing import Any

import numpy as np

from .. import geometry
from ..appearance import Appearance, Material, as_bytes
from ..errors import ShapekitError
from ..shape import Shape
from .textures import open_texture


def split_at_seams(shape: Shape) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """A copy with one UV a vertex: each one's original vertex, their UVs, and the triangles."""
    corners, uvs = shape.polygons.corners, shape.appearance.uvs
    if uvs is None:
        return np.arange(len(shape.vertices)), np.zeros((len(shape.vertices), 2)), shape.faces
    firsts, numbers = geometry.distinct_rows(np.column_stack([corners, uvs]))
    order = np.argsort(corners[firsts], kind="stable")  # with no seams, the order is the file's
    return (
        corners[firsts[order]],
        uvs[firsts[order]],
        np.argsort(order)[numbers][shape.polygons.fans()],
    )


def to_trimeshes(shape: Shape) -> list[Any]:
    """A mesh for each material."""
    import trimesh

    look = shape.appearance
    originals, uvs, faces = split_at_seams(shape)
    colors = None if look.colors is None else look.colors[originals]
    if shape.is_cloud:
        return [trimesh.PointCloud(shape.vertices, colors)]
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
        visual = trimesh.visual.TextureVisuals(None if look.uvs is None else uvs[used], paint)
        if colors is not None:
            visual.vertex_attributes["color"] = trimesh.visual.color.to_rgba(colors[used])
        points = shape.vertices[originals[used]]
        meshes.append(trimesh.Trimesh(points, own.reshape(-1, 3), visual=visual, process=False))
    return meshes


def from_trimesh(source: Any) -> Shape:
    """A `Trimesh`, a `PointCloud` or a whole `Scene`."""
    return from_parts(source.dump() if hasattr(source, "graph") else [source])


def from_parts(parts: list[Any], path: Path | None = None) -> Shape:
    """Meshes and clouds, one after another."""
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
        has_own = visual.kind == "vertex" and len(visual.vertex_colors)  # a bare cloud's are empty
        colors.append(visual.vertex_colors if has_own else painted)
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


def _material(material: Any) -> Material:
    image = getattr(material, "baseColorTexture", None) or getattr(material, "image", None)
    encoded = BytesIO()
    if image:
        image.convert("RGBA").save(encoded, "png", compress_level=1)
    # Where a file gives no colour trimesh invents a grey, which would darken the image.
    has_color = not image or getattr(material, "baseColorFactor", None) is not None
    color = tuple((material.main_color[:3] / 255).tolist()) if has_color else None
    return Material(material.name or "material", color, encoded.getvalue() or None)


def _joined(parts: list[Any], blanks: list[np.ndarray]) -> np.ndarray | None:
    if all(part is None for part in parts):
        return None
    return np.vstack([b if part is None else part for part, b in zip(parts, blanks, strict=True)])
