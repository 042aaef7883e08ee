"""Turn whatever a user has into a `Shape`."""

import os
from typing import Any

from .. import io
from ..errors import ShapekitError
from ..files import reading
from ..registry import plugins
from ..shape import Shape

ShapeLike = Any  # a path, a Shape, a trimesh or PyVista mesh, or (vertices, faces)


def load(source: ShapeLike) -> Shape:
    """A `Shape` from a path, a trimesh or PyVista mesh, or `(vertices, faces)`."""
    if isinstance(source, Shape):
        return source
    if isinstance(source, str | os.PathLike):
        return _read(source)
    if isinstance(source, tuple | list) and len(source) == 2:
        return Shape(*source)
    libraries = {kind.__module__.partition(".")[0] for kind in type(source).__mro__}
    if "trimesh" in libraries:
        return io.from_trimesh(source)
    if "pyvista" in libraries and hasattr(source, "points"):
        return io.from_pyvista(source)
    raise ShapekitError(
        f"a {type(source).__name__} is not a shape; give a path, a Shape, "
        "a trimesh or PyVista mesh, or (vertices, faces)"
    )


def _read(source: str | os.PathLike[str]) -> Shape:
    formats = plugins().components("format").items()
    readers = {suffix: name for name, reader in formats for suffix in reader.suffixes}
    with reading(source) as path:
        for suffix in sorted(readers, key=len, reverse=True):
            if path.name.lower().endswith(suffix):
                return plugins().create("format", readers[suffix])(path)
        raise ShapekitError(f"this kind of file is not read; convert it to {', '.join(readers)}")
