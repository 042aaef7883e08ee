"""STL, text or binary. It has no indices, so vertex i is the i-th distinct position."""

import re
from pathlib import Path

import numpy as np

from .. import geometry
from ..errors import ShapekitError
from ..files import writing
from ..limits import check_counts
from ..shape import Shape
from .text import Rows, cut_short, overlong, read_start

_FACET = np.dtype([("normal", "<f4", 3), ("corners", "<f4", (3, 3)), ("attribute", "<u2")])
_DAMAGED = "it is cut short, or is not an STL file; save or copy it again"


def read_stl(path: Path) -> Shape:
    with path.open("rb") as file:
        field = file.read(84)[80:]
    count = int.from_bytes(field, "little")
    room, odd = divmod(max(path.stat().st_size - 84, 0), _FACET.itemsize)
    # A binary header may also start with "solid", but only a binary count has a zero byte.
    if b"\0" in field or (count, odd) == (room, 0):
        count = count or room  # a writer that streams may never fill it in
        if room < count:
            raise cut_short(count, "triangles")
        check_counts(faces=room)
        facets = np.fromfile(path, _FACET, room, offset=84)
        if not odd and facets[count:].tobytes().strip(b"\0"):
            raise overlong()
        corners = facets["corners"][:count].reshape(-1, 3)
    elif b"solid" not in read_start(path).lower():
        raise ShapekitError(_DAMAGED)
    else:
        text = path.read_bytes().lower()
        loops = text.count(b"endloop")
        lines = re.findall(rb"(?m)^[ \t]*vertex[ \t]([^\n]*)", text.replace(b"\r", b"\n"))
        corners = Rows.parse(b"\n".join(lines)).columns(0, 3, "vertices")
        if text.rfind(b"endsolid") <= text.rfind(b"endloop") or len(corners) != 3 * loops:
            raise ShapekitError(_DAMAGED)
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
