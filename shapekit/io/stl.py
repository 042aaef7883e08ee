"""STL, text or binary. It has no indices, so vertex i is the i-th distinct position."""

import re
from pathlib import Path

import numpy as np

from .. import geometry
from ..errors import ShapekitError
from ..files import writing
from ..shape import Shape
from .text import Rows, cut_short

_FACET = np.dtype([("normal", "<f4", 3), ("corners", "<f4", (3, 3)), ("attribute", "<u2")])


def read_stl(path: Path) -> Shape:
    data = path.read_bytes()
    # A binary header may also start with "solid", but only a binary count has a zero byte.
    if b"\0" in data[80:84]:
        count = int.from_bytes(data[80:84], "little")
        if len(data) < 84 + count * _FACET.itemsize:
            raise cut_short(count, "triangles")
        corners = np.frombuffer(data, _FACET, count, 84)["corners"].reshape(-1, 3)
    else:
        text = data.lower()
        lines = re.findall(rb"(?m)^[ \t]*vertex[ \t]([^\n]*)", text.replace(b"\r", b"\n"))
        if text.rfind(b"endsolid") <= text.rfind(b"endloop") or len(lines) % 3:
            raise ShapekitError("it is cut short, or is not an STL file; save or copy it again")
        corners = Rows.parse(b"\n".join(lines)).columns(0, 3, "vertices")
    firsts, numbers = geometry.distinct_rows(corners)
    return Shape(corners[firsts], numbers.reshape(-1, 3), path=path)


def write_stl(shape: Shape, path: Path) -> None:
    if not len(shape.faces):
        raise ShapekitError(f"{path}: STL cannot hold a point cloud; use .ply")
    facets = np.zeros(len(shape.faces), _FACET)
    facets["normal"] = geometry.normalised(geometry.area_vectors(shape.vertices, shape.faces))
    facets["corners"] = shape.vertices[shape.faces]
    with writing(path) as file:
        file.write(bytes(80) + len(facets).to_bytes(4, "little") + facets.tobytes())
