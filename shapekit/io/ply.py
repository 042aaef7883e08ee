"""The Stanford polygon format: text or binary, with polygons or triangle strips."""

import os
import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from ..appearance import Appearance, Material, Polygons, as_bytes
from ..errors import ShapekitError
from ..files import sibling, writing
from ..limits import check_counts
from ..shape import Shape
from .text import Rows, check_line_count, cut_short, overlong, read_ascii, read_start, runs
from .textures import write_texture

_TYPES = {"char": "i1", "uchar": "u1", "short": "i2", "ushort": "u2", "int": "i4", "uint": "u4"}
_TYPES |= {"float": "f4", "double": "f8"}

Columns = dict[str, np.ndarray]  # a list property's sizes are under its name and " sizes"


@dataclass
class _Element:
    name: str
    count: int
    properties: list[tuple[str, np.dtype, np.dtype | None]] = field(default_factory=list)

    @property
    def least_bytes(self) -> int:
        return self.count * sum((size or item).itemsize for _, item, size in self.properties)


def read_ply(path: Path) -> Shape:
    start = read_start(path)
    end = re.search(rb"(?m)(?<=[\r\n])end_header[ \t]*(\r\n?|\n)", start)
    if not end or start[:3].lower() != b"ply":
        raise ShapekitError("its PLY header is missing or cut short; save or copy it again")
    header = start[: end.start()]
    elements = _parse_header(header)
    is_binary = re.search(rb"[\r\n]\s*format\s+binary", header)
    counts = {element.name: element.count for element in elements}
    check_counts(counts.get("vertex", 0), counts.get("face", 0))
    if not is_binary:
        check_line_count(path, sum(counts.values()), "entries")
    elif sum(element.least_bytes for element in elements) > path.stat().st_size:
        raise cut_short(sum(counts.values()), "entries")
    tables = (_read_binary if is_binary else _read_text)(elements, read_ascii(path)[end.end() :])

    vertex = tables.get("vertex", {})
    face = tables.get("face") or tables.get("tristrips", {})
    points = _stack(vertex, "x y z")
    if points is None:
        raise ShapekitError("it has no vertices with x, y and z; export it again")
    polygons = Polygons.regular(np.empty((0, 3), int))
    for key in face.keys() & {"vertex_indices", "vertex_index"}:
        polygons = Polygons(face.get(f"{key} sizes", np.ones(len(face[key]))), face[key])
    if face and not len(polygons.sizes):
        raise ShapekitError("its faces have no vertex_indices; export it again")
    if face is tables.get("tristrips"):
        polygons = polygons.unstripped()
    with np.errstate(invalid="ignore"):  # Shape refuses corners that are no vertex numbers
        return Shape(points, polygons, _appearance(polygons, vertex, face, header, path), path)


def _parse_header(header: bytes) -> list[_Element]:
    is_big = re.search(rb"[\r\n]\s*format\s+binary_big", header)

    def dtype(name: str) -> np.dtype:
        if name not in _TYPES and not re.fullmatch(r"u?int(8|16|32|64)|float(32|64)", name):
            raise ShapekitError(f"its header has the unknown type {name!r}; export it again")
        return np.dtype(_TYPES.get(name, name)).newbyteorder(">" if is_big else "<")

    elements: list[_Element] = []
    for line in header.splitlines():
        match line.decode("ascii", "replace").lower().split():
            case "element", name, count if count.isdigit() and len(count) < 30:
                elements.append(_Element(name, int(count)))
            case "property", "list", size, item, name if elements and dtype(size).kind != "f":
                elements[-1].properties.append((name, dtype(item), dtype(size)))
            case "property", item, name if elements:
                elements[-1].properties.append((name, dtype(item), None))
            case "element" | "property", *words:
                raise ShapekitError(
                    f"its header is damaged at {' '.join(words)!r}; export it again"
                )
    return [element for element in elements if element.count and element.properties]


def _read_text(elements: list[_Element], body: bytes) -> dict[str, Columns]:
    all_rows, first = Rows.parse(body), 0
    tables: dict[str, Columns] = {}
    for element in elements:
        what = f"{element.name} entries"
        rows = all_rows.section(first, element.count, what)
        first += element.count
        columns = tables.setdefault(element.name, {})
        skip = np.zeros(element.count, int)
        for name, _, size_type in element.properties:
            sizes = np.ones(element.count)
            if size_type:
                sizes = columns[f"{name} sizes"] = rows.take(skip, 1, what)
                skip += 1
            columns[name] = rows.take(skip, sizes, what)
            skip += sizes.astype(int)
    if first < len(all_rows.sizes):
        raise overlong()
    return tables


def _read_binary(elements: list[_Element], body: bytes) -> dict[str, Columns]:
    tables, offset = {}, 0
    for element in elements:
        # Rows whose lists are as long as the first one's are read together: usually all of them.
        batches, left, window = [], element.count, element.count
        while left:
            layout = _row_layout(element, body, offset)
            count = min(left, window, (len(body) - offset) // layout.itemsize)
            rows = np.frombuffer(body, layout, count, offset)
            for name, _, size_type in element.properties:
                if size_type:
                    sizes = rows[f"{name} sizes"]
                    rows = rows[: (sizes != sizes[0]).argmax() or None]
            batches.append(rows)
            left -= len(rows)
            offset += rows.nbytes
            window = 4 * len(rows)
        tables[element.name] = {
            name: np.concatenate([rows[name].ravel() for rows in batches])
            for name in layout.names or ()
        }
    if body[offset:].strip(b"\0\x1a \t\r\n"):
        raise overlong()
    return tables


def _row_layout(element: _Element, body: bytes, offset: int) -> np.dtype:
    fields = {}
    for name, item_type, size_type in element.properties:
        size = 1
        if name in fields:
            raise ShapekitError(f"its header names the property {name!r} twice; export it again")
        if size_type:
            order = "big" if size_type.str[0] == ">" else "little"
            size = int.from_bytes(body[offset : offset + size_type.itemsize], order)  # type: ignore[arg-type]
            fields[f"{name} sizes"], offset = (size_type, 1), offset + size_type.itemsize
        fields[name], offset = (item_type, size), offset + size * item_type.itemsize
        if offset > len(body):
            raise cut_short(element.count, f"{element.name} entries")
    return np.dtype([(name, kind, (size,)) for name, (kind, size) in fields.items()])


def _stack(columns: Columns, *choices: str) -> np.ndarray | None:
    for names in map(str.split, choices):
        if all(name in columns and f"{name} sizes" not in columns for name in names):
            return np.column_stack([columns[name] for name in names])
    return None


def _appearance(
    polygons: Polygons, vertex: Columns, face: Columns, header: bytes, path: Path
) -> Appearance:
    colors = _stack(vertex, "red green blue", "diffuse_red diffuse_green diffuse_blue", "r g b")
    uvs = _stack(vertex, "s t", "u v", "texture_u texture_v")
    if np.array_equal(face.get("texcoord sizes", 0), 2 * polygons.sizes):
        uvs = face["texcoord"].reshape(-1, 2).astype(float)
    elif uvs is not None:
        uvs = uvs.take(polygons.corners.astype(int), axis=0, mode="clip").astype(float)
    images = [sibling(path, name) for name in re.findall(rb"(?i)comment TextureFile(.*)", header)]
    numbers = face.get("texnumber", np.zeros(0))
    numbers = numbers if len(numbers) == len(polygons.sizes) else np.zeros(len(polygons.sizes))
    return Appearance(
        None if colors is None else as_bytes(colors),
        uvs,
        tuple(Material(image.stem, texture=image) for image in images),
        np.where(numbers < len(images), numbers.astype(int), -1).clip(-1) if images else None,
    )


def write_ply(shape: Shape, path: Path) -> None:
    """Binary, with UVs and textures as MeshLab has them."""
    look = shape.appearance
    sizes, corners = shape.polygons
    textured = [i for i, material in enumerate(look.materials) if material.texture]
    header = ["ply", "format binary_little_endian 1.0"]
    header += [f"comment TextureFile {write_texture(look.materials[i], path, i)}" for i in textured]

    exact = np.array_equal(shape.vertices, shape.vertices.astype(np.float32))
    real = "float" if exact else "double"
    header += [f"element vertex {len(shape.vertices)}", *(f"property {real} {a}" for a in "xyz")]
    vertex = [shape.vertices.astype(f"<{_TYPES[real]}").view(np.uint8)]
    if look.colors is not None:
        header += [f"property uchar {name}" for name in ("red", "green", "blue")]
        vertex.append(look.colors)

    size = "uchar" if sizes.max(initial=0) < 128 else "int"
    header += [f"element face {len(sizes)}", f"property list {size} int vertex_indices"]
    face = [(sizes, size, 1), (corners, "int", sizes)]
    if look.uvs is not None:
        header.append(f"property list {size} float texcoord")
        face += [(2 * sizes, size, 1), (look.uvs, "float", 2 * sizes)]
    if len(look.materials) > 1 and textured and look.polygon_materials is not None:
        numbers = np.full(len(look.materials) + 1, -1)
        numbers[textured] = np.arange(len(textured))
        header.append("property int texnumber")
        face.append((numbers[look.polygon_materials], "int", 1))
    with writing(path) as file:
        file.write(os.fsencode("\n".join([*header, "end_header\n"])))
        file.write(np.hstack(vertex).tobytes() + _interleave(face, len(sizes)))


def _interleave(properties: list[tuple[np.ndarray, str, Any]], count: int) -> bytes:
    """`count` rows, from each property's values, their type, and how many each row takes."""
    arrays = [
        values.astype(f"<{_TYPES[kind]}", order="C").ravel() for values, kind, _ in properties
    ]
    # Rows of one width are the usual case, and quicker.
    if count and not any(np.ptp(taken) for _, _, taken in properties):
        return np.hstack([array.view(np.uint8).reshape(count, -1) for array in arrays]).tobytes()
    widths = np.array(
        [np.full(count, p[2]) * a.itemsize for p, a in zip(properties, arrays, strict=True)]
    )
    starts = (np.cumsum(widths.T) - widths.T.ravel()).reshape(count, len(arrays)).T
    body = np.empty(widths.sum(), np.uint8)
    for array, start, width in zip(arrays, starts, widths, strict=True):
        body[runs(start, width)] = array.view(np.uint8)
    return body.tobytes()
