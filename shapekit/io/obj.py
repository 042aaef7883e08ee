"""Wavefront OBJ. Vertex i is the i-th `v` line, whatever the seams, normals and groups."""

import os
import re
from pathlib import Path

import numpy as np

from .. import geometry
from ..appearance import Appearance, Material, Polygons, as_bytes
from ..errors import ShapekitError
from ..files import writing
from ..shape import Shape
from .text import Rows, format_polygons, format_rows, read_ascii
from .textures import write_texture


def read_obj(path: Path) -> Shape:
    vertex_lines: list[bytes] = []
    uv_lines: list[bytes] = []
    corners: list[bytes] = []
    faces = []  # its size and material, and the vertices and UVs before it
    names: dict[str, int] = {}
    library: dict[str, Material] = {}
    material = -1
    for line in re.sub(rb"\\\r?\n", b" ", read_ascii(path)).splitlines():
        match line.partition(b"#")[0].split(maxsplit=1):
            case b"v", rest:
                vertex_lines.append(rest)
            case b"f", rest:
                corners += (words := rest.split())
                faces.append((len(words), material, len(vertex_lines), len(uv_lines)))
            case b"vt", rest:
                uv_lines.append(rest + b" 0")  # v is optional
            case b"usemtl", rest:
                material = names.setdefault(_name(rest), len(names))
            case b"mtllib", rest:
                library |= _read_materials(sibling(path, rest))
            case [b"v" | b"f"]:
                raise ShapekitError(f"it has an empty {_name(line)!r} line; save or copy it again")

    sizes, materials, vertices_before, uvs_before = np.array(faces, int).reshape(-1, 4).T
    if len(sizes) and sizes[-1] < 3:
        raise ShapekitError("its last face is cut short; save or copy it again")
    vertices = Rows.parse(b"\n".join(vertex_lines))
    indices = Rows.parse(b"\n".join(corners).replace(b"//", b"/0/").replace(b"/", b" "))
    if len(indices.sizes) != len(corners):
        raise ShapekitError("a face has a corner with no vertex; export it again")
    vertex_ids = _from_zero(indices.take(0, 1, "corners"), np.repeat(vertices_before, sizes))

    uvs = colors = None
    if uv_lines:
        table = Rows.parse(b"\n".join(uv_lines)).columns(0, 2, "texture coordinates")
        given = indices.values.take(indices.starts + 1, mode="clip") * (indices.sizes > 1)
        uv_ids = _from_zero(given, np.repeat(uvs_before, sizes))
        known = (uv_ids >= 0) & (uv_ids < len(table))
        if known.any():
            uvs = table[np.where(known, uv_ids, 0).astype(int)] * known[:, None]
    if np.all(vertices.sizes >= 6):
        colors = as_bytes(vertices.columns(3, 3, "vertices"))
    used = tuple(library.get(name, Material(name)) for name in names)
    appearance = Appearance(colors, uvs, used, materials if used else None)
    return Shape(vertices.columns(0, 3, "vertices"), Polygons(sizes, vertex_ids), appearance, path)


def write_obj(shape: Shape, path: Path) -> None:
    """Materials go beside it, in `NAME.obj.mtl` and `NAME.obj.0.png`."""
    look, (sizes, vertex_ids) = shape.appearance, shape.polygons
    rows = shape.vertices
    if look.colors is not None:
        rows = np.hstack([rows, np.round(look.colors / 255, 4)])
    text, corners = format_rows("v ", rows), list(map(str, (vertex_ids + 1).tolist()))
    if look.uvs is not None:
        firsts, uv_ids = geometry.distinct_rows(look.uvs)
        text += format_rows("vt ", look.uvs[firsts])
        corners = [f"{v}/{uv}" for v, uv in zip(corners, (uv_ids + 1).tolist(), strict=True)]
    prefixes = ["f"] * len(sizes)
    if look.polygon_materials is not None:
        names = [*_write_materials(look.materials, path), "none"]
        text = f"mtllib {path.name}.mtl\n{text}"
        for change in np.flatnonzero(np.diff(look.polygon_materials, prepend=-1)):
            prefixes[change] = f"usemtl {names[look.polygon_materials[change]]}\nf"
    with writing(path) as file:
        file.write(os.fsencode(text + format_polygons(prefixes, sizes, corners)))


def _write_materials(materials: tuple[Material, ...], path: Path) -> list[str]:
    """Returns their names in the file, which are distinct and on one line."""
    names, text = [], ""
    for number, material in enumerate(materials):
        name = re.sub(r"[\s#\\]+", "_", material.name)
        names.append(f"{name}_{number}" if not name or name in names else name)
        text += f"newmtl {names[-1]}\nKd {' '.join(map(str, material.color or (1, 1, 1)))}\n"
        if material.texture:
            text += f"map_Kd {write_texture(material, path, number)}\n"
    with writing(path.with_name(f"{path.name}.mtl")) as file:
        file.write(os.fsencode(text))
    return names


def sibling(path: Path, name: bytes) -> Path:
    """The file that `path` refers to as `name`. A network share is looked for beside it."""
    relative = _name(name).strip('"').replace("\\", "/")
    return path.parent / (Path(relative).name if relative.startswith("//") else relative)


def _name(text: bytes) -> str:
    return os.fsdecode(text.strip().replace(b"\0", b""))


def _from_zero(indices: np.ndarray, defined_so_far: np.ndarray) -> np.ndarray:
    return np.where(indices < 0, indices + defined_so_far, indices - 1)


def _read_materials(path: Path) -> dict[str, Material]:
    """The diffuse colours and textures. Meshes often travel without their .mtl file."""
    materials = {}
    text = read_ascii(path) if path.is_file() else b""
    for block in re.split(rb"(?m)^[ \t]*newmtl[ \t]+", text)[1:]:
        name = _name(block.partition(b"\n")[0].partition(b"#")[0])
        color = re.search(rb"(?im)^\s*Kd((?:[ \t]+\d*\.?\d+(?:e-?\d+)?){3})", block)
        options = rb"(?:-[a-z]+(?:[ \t]+(?:on|off|[-\d.]+)(?=\s))+[ \t]+)*"
        image = re.search(rb"(?im)^\s*map_Kd[ \t]+" + options + rb"(\S.*)", block)
        materials[name] = Material(
            name,
            tuple(map(float, color[1].split())) if color else None,
            sibling(path, image[1]) if image else None,
        )
    return materials
