"""Wavefront OBJ. Vertex i is the i-th `v` line, whatever the seams, normals and groups."""

import os
import re
from contextlib import suppress
from pathlib import Path

import numpy as np

from .. import geometry
from ..appearance import Appearance, Material, Polygons, as_bytes
from ..errors import ShapekitError
from ..files import sibling, writing
from ..limits import check_counts
from ..shape import Shape
from .text import Rows, format_lines, read_ascii, without_comments, word_counts
from .textures import write_texture

_CORNER_A_LINE = bytes.maketrans(b" \t/", b"\n\n ")


class _Lines:
    """Picks out the lines with a keyword, without a Python loop over them."""

    def __init__(self, text: bytes) -> None:
        self.characters = np.frombuffer(b"\n" + text + b"\n" + b" " * 8, np.uint8)
        self.breaks = np.flatnonzero(self.characters == ord("\n"))

    def numbers(self, keyword: bytes) -> np.ndarray:
        found = np.arange(len(self.breaks))
        for at, letter in enumerate(keyword, 1):
            found = found[self.characters[self.breaks[found] + at] == letter]
        return found[self.characters[self.breaks[found] + len(keyword) + 1] <= ord(" ")]

    def text(self, numbers: np.ndarray, keyword: bytes) -> bytes:
        """What follows the keyword on these lines, each after a line break."""
        if not len(numbers):
            return b""
        # Only the stretch that holds them is looked at, and most files keep each kind together.
        starts = np.append(self.breaks, len(self.characters))[numbers[0] : numbers[-1] + 2]
        is_chosen = np.zeros(len(starts) - 1, bool)
        is_chosen[numbers - numbers[0]] = True
        mask = np.repeat(is_chosen, np.diff(starts))
        mask[self.breaks[numbers, None] - starts[0] + 1 + np.arange(len(keyword))] = False
        return self.characters[starts[0] : starts[-1]][mask].tobytes()

    def names(self, keyword: bytes) -> list[bytes]:
        return self.text(self.numbers(keyword), keyword).split(b"\n")[1:]


def read_obj(path: Path) -> Shape:
    text = re.sub(rb"\\\r?\n", b" ", without_comments(read_ascii(path))).replace(b"\r", b"\n")
    if b"\n " in text or b"\t" in text:
        text = re.sub(rb"\n[ \t]+", b"\n", text)
    lines = _Lines(text.lstrip())
    del text
    vertex_lines, uv_lines, face_lines = map(lines.numbers, (b"v", b"vt", b"f"))
    check_counts(len(vertex_lines), len(face_lines))
    vertices = Rows.parse(lines.text(vertex_lines, b"v"))
    corners = lines.text(face_lines, b"f")
    sizes = word_counts(corners)[1:]
    if len(vertices.sizes) < len(vertex_lines) or not sizes.all():
        raise ShapekitError("it has an empty 'v' or 'f' line; save or copy it again")
    if len(sizes) and sizes[-1] < 3:
        raise ShapekitError("its last face is cut short; save or copy it again")
    indices = Rows.parse(corners.replace(b"//", b"/0/").translate(_CORNER_A_LINE))
    if len(indices.sizes) != sizes.sum():
        raise ShapekitError("a face has a corner with no vertex; export it again")

    def from_zero(given: np.ndarray, defining: np.ndarray) -> np.ndarray:
        if given.min(initial=0) >= 0:
            return given - 1
        so_far = np.repeat(np.searchsorted(defining, face_lines), sizes)
        return np.where(given < 0, given + so_far, given - 1)

    vertex_ids = from_zero(indices.values[indices.starts], vertex_lines)
    uvs = colors = None
    if len(uv_lines):
        padded = (lines.text(uv_lines, b"vt") + b"\n")[1:].replace(
            b"\n", b" 0 0\n"
        )  # v is optional
        table = Rows.parse(padded).columns(0, 2, "texture coordinates")
        given = indices.values.take(indices.starts + 1, mode="clip") * (indices.sizes > 1)
        uv_ids = from_zero(given, uv_lines)
        known = (uv_ids >= 0) & (uv_ids < len(table))
        if known.any():
            uvs = np.where(known[:, None], table[np.where(known, uv_ids, 0).astype(int)], 0)
    if np.all(vertices.sizes >= 6):
        colors = as_bytes(vertices.columns(3, 3, "vertices"))
    appearance = Appearance(colors, uvs, *_used_materials(lines, face_lines, path))
    return Shape(vertices.columns(0, 3, "vertices"), Polygons(sizes, vertex_ids), appearance, path)


def _used_materials(
    lines: _Lines, face_lines: np.ndarray, path: Path
) -> tuple[tuple[Material, ...], np.ndarray | None]:
    """The materials, and each face's number among them."""
    library: dict[str, Material] = {}
    for name in lines.names(b"mtllib"):
        library |= _read_materials(sibling(path, name))
    names: dict[str, int] = {}
    numbers = [names.setdefault(_name(name), len(names)) for name in lines.names(b"usemtl")]
    of_faces = np.array([-1, *numbers])[np.searchsorted(lines.numbers(b"usemtl"), face_lines)]
    return tuple(library.get(name, Material(name)) for name in names), of_faces if names else None


def write_obj(shape: Shape, path: Path) -> None:
    """Materials go beside it, in `NAME.obj.mtl` and `NAME.obj.0.png`."""
    sizes, vertex_ids = shape.polygons
    look, rows = shape.appearance, shape.vertices
    if look.colors is not None:
        rows = np.hstack([rows, np.round(look.colors / 255, 4)])
    parts = [format_lines(rows, rows.shape[1], b"v ")]
    corners, between = vertex_ids[:, None] + 1, b" "
    if look.uvs is not None:
        firsts, uv_ids = geometry.distinct_rows(look.uvs)
        parts.append(format_lines(look.uvs[firsts].astype(float), 2, b"vt "))
        corners, between = np.column_stack([corners, uv_ids + 1]), b"/ "
    faces = format_lines(corners, sizes * corners.shape[1], b"f ", between)
    if look.polygon_materials is None:
        parts.append(faces)
    else:
        names = [*_write_materials(look.materials, path), "none"]
        numbers, lines = look.polygon_materials[sizes > 0], faces.splitlines(keepends=True)
        for change in np.flatnonzero(np.diff(numbers, prepend=-1)):
            lines[change] = os.fsencode(f"usemtl {names[numbers[change]]}\n") + lines[change]
        parts = [os.fsencode(f"mtllib {path.name}.mtl\n"), *parts, *lines]
    with writing(path) as file:
        file.writelines(parts)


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


def _name(text: bytes) -> str:
    return os.fsdecode(text.strip().replace(b"\0", b""))


def _read_materials(path: Path) -> dict[str, Material]:
    """The diffuse colours and textures. Meshes often travel without their .mtl file."""
    materials = {}
    text = b""
    with suppress(OSError):  # as for a name that is too long to be a file's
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
