"""The built-in mesh formats, which register as any plugin's do."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from ..hooks import hookimpl
from ..shape import Shape
from .cloud import read_xyz
from .gltf import read_gltf
from .obj import read_obj
from .off import read_off
from .ply import read_ply
from .stl import read_stl
from .tosca import read_mat, read_vert_tri
from .vtk import read_vtk


def _format(name: str, suffixes: str, read: Callable[[Path], Shape], about: str) -> type:
    members = {"name": name, "suffixes": tuple(suffixes.split()), "__doc__": about}
    return dataclass(frozen=True)(type(name, (), members | {"__call__": staticmethod(read)}))


@hookimpl
def shapekit_formats() -> list[type]:
    return [
        _format("off", ".off", read_off, "Object File Format."),
        _format("obj", ".obj", read_obj, "Wavefront OBJ, with its materials."),
        _format("ply", ".ply", read_ply, "Stanford PLY, text or binary."),
        _format("stl", ".stl", read_stl, "STL, text or binary."),
        _format("gltf", ".glb .gltf", read_gltf, "glTF scenes."),
        _format("vtk", ".vtk .vtp .vtu", read_vtk, "VTK, legacy or XML."),
        _format("mat", ".mat", read_mat, "A MATLAB struct, as TOSCA has it."),
        _format("vert-tri", ".vert .tri", read_vert_tri, "TOSCA's pair of text files."),
        _format("xyz", ".xyz", read_xyz, "A point cloud as text."),
    ]
