"""The TOSCA formats: a MATLAB struct, or a .vert and a .tri file. Both count from 1."""

from pathlib import Path

import numpy as np

from ..errors import ShapekitError, blaming_the_file
from ..files import protected
from ..shape import Shape
from .text import Rows, read_ascii


def read_mat(path: Path) -> Shape:
    import scipy.io

    with blaming_the_file("a MATLAB file (save it with -v7)"):
        variables = scipy.io.loadmat(path, simplify_cells=True)
    meshes = {
        name: fields
        for name, fields in {"": variables, **variables}.items()
        if isinstance(fields, dict)
        and "TRIV" in fields
        and ("VERT" in fields or fields.keys() >= {"X", "Y", "Z"})
    }
    if len(meshes) != 1:
        found = f"several meshes ({', '.join(meshes)})" if meshes else "no mesh"
        raise ShapekitError(f"it holds {found}; save one struct with TRIV, and VERT or X, Y and Z")
    (mesh,) = meshes.values()
    with blaming_the_file("a MATLAB mesh"):
        vertices = mesh["VERT"] if "VERT" in mesh else np.column_stack([mesh[a] for a in "XYZ"])
        faces = np.atleast_2d(mesh["TRIV"]).astype(float) - 1
    return Shape(vertices, faces, path=path)


def read_vert_tri(path: Path) -> Shape:
    def table(suffix: str, what: str) -> np.ndarray:
        file = path.with_suffix(suffix.upper() if path.suffix.isupper() else suffix)
        return Rows.parse(read_ascii(protected(file))).columns(0, 3, what)

    return Shape(table(".vert", "vertices"), table(".tri", "faces") - 1, path=path)
