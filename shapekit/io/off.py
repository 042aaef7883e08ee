"""The Object File Format, with its colour, normal and texture variants."""

import re
from pathlib import Path

import numpy as np

from ..appearance import Appearance, Polygons, as_bytes
from ..errors import ShapekitError
from ..files import writing
from ..limits import check_counts
from ..shape import Shape
from .text import (
    Rows,
    check_line_count,
    format_lines,
    overlong,
    read_ascii,
    read_start,
    without_comments,
)

_HEADER = re.compile(rb"\s*(?:(?:ST)?(C?)(N?)(C?)OFF)?\s*(\d{1,30})\s+(\d{1,30})[^\r\n]*", re.I)


def read_off(path: Path) -> Shape:
    header = _HEADER.match(without_comments(read_start(path)))
    if not header:
        raise ShapekitError("it does not start with OFF and two counts; export it as text OFF")
    vertex_count, face_count = int(header[4]), int(header[5])
    check_counts(vertex_count, face_count)
    check_line_count(path, vertex_count + face_count, "vertices and faces")
    rows = Rows.parse(without_comments(read_ascii(path))[header.end() :])
    if (
        len(rows.sizes) - vertex_count - face_count > 0
        and rows.sizes[vertex_count + face_count] > 3
    ):
        raise overlong()  # shorter rows are edges, which some files list last
    vertices = rows.section(0, vertex_count, "vertices")
    faces = rows.section(vertex_count, face_count, "faces")
    sizes = faces.take(0, 1, "faces")
    polygons = Polygons(sizes, faces.take(1, sizes, "faces"))
    colors, color_column = None, 6 if header[2] else 3
    if (header[1] or header[3]) and np.all(vertices.sizes >= color_column + 3):
        colors = as_bytes(vertices.columns(color_column, 3, "vertices"))
    return Shape(vertices.columns(0, 3, "vertices"), polygons, Appearance(colors), path)


def write_off(shape: Shape, path: Path) -> None:
    sizes, corners = shape.polygons
    rows, colors = shape.vertices, shape.appearance.colors
    header = f"{'' if colors is None else 'C'}OFF\n{len(rows)} {len(sizes)} 0\n".encode()
    if colors is None:
        vertices = format_lines(rows, 3)
    else:  # whole numbers, or readers would take them to run from 0 to 1
        vertices = format_lines(np.hstack([rows, colors]), 6).replace(b"\n", b" 255\n")
        vertices = vertices.replace(b".0 ", b" ")
    faces = format_lines(np.insert(corners, np.cumsum(sizes) - sizes, sizes), sizes + 1)
    with writing(path) as file:
        file.writelines([header, vertices, faces])
