"""The Object File Format, with its colour, normal and texture variants."""

import re
from pathlib import Path

import numpy as np

from ..appearance import Appearance, Polygons, as_bytes
from ..errors import ShapekitError
from ..files import writing
from ..shape import Shape
from .text import Rows, format_polygons, format_rows, read_ascii


def read_off(path: Path) -> Shape:
    text = re.sub(rb"#[^\r\n]*", b"", read_ascii(path))
    header = re.match(rb"\s*(?:(?:ST)?(C?)(N?)(C?)OFF)?\s*(\d+)\s+(\d+)[^\r\n]*", text, re.I)
    if not header:
        raise ShapekitError("it does not start with OFF and two counts; export it as text OFF")
    vertex_count, face_count = int(header[4]), int(header[5])
    rows = Rows.parse(text[header.end() :])
    vertices = rows.section(0, vertex_count, "vertices")
    faces = rows.section(vertex_count, face_count, "faces")
    sizes = faces.take(0, 1, "faces")
    polygons = Polygons(sizes, faces.take(1, sizes, "faces"))
    colors, color_column = None, 6 if header[2] else 3
    if (header[1] or header[3]) and np.all(vertices.sizes >= color_column + 3):
        colors = as_bytes(vertices.columns(color_column, 3, "vertices"))
    return Shape(vertices.columns(0, 3, "vertices"), polygons, Appearance(colors), path)


def write_off(shape: Shape, path: Path) -> None:
    (sizes, corners), colors = shape.polygons, shape.appearance.colors
    rows = shape.vertices
    if colors is not None:
        rows = np.hstack([rows, colors, np.full((len(rows), 1), 255)], dtype=object)
    text = f"{'' if colors is None else 'C'}OFF\n{len(rows)} {len(sizes)} 0\n" + format_rows(
        "", rows
    )
    text += format_polygons(sizes.tolist(), sizes, list(map(str, corners.tolist())))
    with writing(path) as file:
        file.write(text.encode())
