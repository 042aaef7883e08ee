"""Turn whatever a user has into a `Shape`, and write one back."""

import os
from pathlib import Path
from typing import Any

from .. import io
from ..errors import ShapekitError
from ..files import PathLike, reading, together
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


def save(shape: ShapeLike, path: PathLike) -> None:
    """Write a mesh in the format of its suffix, with whatever of its appearance that holds."""
    with together():
        writer(path).write(load(shape), Path(path))


def writer(path: PathLike, holding: str | None = None) -> Any:
    """The format that writes this path. `holding` asks for one with "colors" or "texture"."""
    able = {
        suffix: kind
        for suffix, kind in _by_suffix().items()
        if hasattr(kind, "write") and holding in (None, *getattr(kind, "holds", ()))
    }
    if chosen := _format_of(path, able):
        return chosen
    what = f"a mesh with {holding}" if holding else "a mesh"
    raise ShapekitError(f"{path}: {what} is not written in this format; use {', '.join(able)}")


def is_mesh(path: PathLike) -> bool:
    """Whether its suffix is a mesh format's."""
    return _format_of(path, _by_suffix()) is not None


def _read(source: PathLike) -> Shape:
    with reading(source) as path:
        if read := _format_of(path, _by_suffix()):
            return read(path)
        known = ", ".join(_by_suffix())
        raise ShapekitError(f"this kind of file is not read; convert it to one of {known}")


def _by_suffix() -> dict[str, Any]:
    formats = plugins().components("format").values()
    return {suffix: kind for kind in formats for suffix in kind.suffixes}


def _format_of(path: PathLike, choices: dict[str, Any]) -> Any:
    fitting = [suffix for suffix in choices if os.fspath(path).lower().endswith(suffix)]
    return plugins().create("format", choices[max(fitting, key=len)].name) if fitting else None
