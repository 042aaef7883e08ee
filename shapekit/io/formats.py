"""The built-in mesh formats, which register as any plugin's do."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from ..hooks import hookimpl
from ..shape import Shape
from .cloud import read_xyz
from .gltf import read_gltf, write_gltf
from .obj import read_obj, write_obj
from .off import read_off, write_off
from .ply import read_ply, write_ply
from .stl import read_stl, write_stl
from .tosca import read_mat, read_vert_tri
from .vtk import read_vtk, write_vtk


def _format(
    name: str,
    suffixes: str,
    about: str,
    read: Callable[[Path], Shape],
    write: Callable[[Shape, Path], None] | None = None,
    holds: tuple[str, ...] = (),
) -> type:
    members: dict[str, object] = {
        "name": name,
        "suffixes": tuple(suffixes.split()),
        "__doc__": about,
        "holds": holds,
    }
    members |= {"__call__": staticmethod(read)} | ({"write": staticmethod(write)} if write else {})
    return dataclass(frozen=True)(type(name, (), members))


@hookimpl
def shapekit_formats() -> list[type]:
    both = ("colors", "texture")
    return [
        _format("off", ".off", "Object File Format.", read_off, write_off, ("colors",)),
        _format("obj", ".obj", "Wavefront OBJ, with its materials.", read_obj, write_obj, both),
        _format("ply", ".ply", "Stanford PLY, text or binary.", read_ply, write_ply, both),
        _format("stl", ".stl", "STL, text or binary.", read_stl, write_stl),
        _format("gltf", ".glb .gltf", "glTF scenes.", read_gltf, write_gltf, both),
        _format("vtk", ".vtk .vtp .vtu", "VTK, legacy or XML.", read_vtk, write_vtk, ("colors",)),
        _format("mat", ".mat", "A MATLAB struct, as TOSCA has it.", read_mat),
        _format("vert-tri", ".vert .tri", "TOSCA's pair of text files.", read_vert_tri),
        _format("xyz", ".xyz", "A point cloud as text.", read_xyz),
    ]
