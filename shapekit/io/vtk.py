"""VTK's formats through PyVista, and PyVista's own objects."""

import logging
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from ..appearance import Appearance, Polygons, as_bytes
from ..errors import blaming_the_file
from ..files import writing
from ..shape import Shape


def read_vtk(path: Path) -> Shape:
    import pyvista

    # VTK only logs what it cannot read, and returns the rest.
    with blaming_the_file("VTK"), pyvista.VtkErrorCatcher(send_to_logging=False) as log:
        with pyvista.vtk_verbosity("off"), warnings.catch_warnings(action="ignore"), _unlogged():
            mesh = pyvista.read(path)
        if log.events:
            raise ValueError(log.events[0].alert)
        return from_pyvista(mesh, path)


@contextmanager
def _unlogged() -> Iterator[None]:
    """PyVista's readers repeat VTK's errors on the root logger."""
    root, quiet = logging.getLogger(), logging.NullHandler()
    root.addHandler(quiet)  # with none, logging would add one that prints
    try:
        yield
    finally:
        root.removeHandler(quiet)


def write_vtk(shape: Shape, path: Path) -> None:
    import pyvista
    from vtkmodules.vtkIOLegacy import vtkPolyDataWriter
    from vtkmodules.vtkIOXML import vtkXMLPolyDataWriter, vtkXMLUnstructuredGridWriter

    sizes, corners = shape.polygons
    mesh = pyvista.PolyData(shape.vertices, np.insert(corners, np.cumsum(sizes) - sizes, sizes))
    if shape.appearance.colors is not None:
        mesh["RGB"] = shape.appearance.colors
    # In memory, because VTK aborts the process when a disk fills.
    if (suffix := path.suffix.lower()) == ".vtk":
        writer = vtkPolyDataWriter()
        writer.SetFileTypeToBinary()
    else:
        writer = vtkXMLUnstructuredGridWriter() if suffix == ".vtu" else vtkXMLPolyDataWriter()
        writer.SetDataModeToBinary()
    writer.SetInputData(mesh.cast_to_unstructured_grid() if suffix == ".vtu" else mesh)
    writer.WriteToOutputStringOn()
    writer.Write()
    content = writer.GetOutputStdString() if suffix == ".vtk" else writer.GetOutputString()
    with writing(path) as file:
        file.write(content if isinstance(content, bytes) else content.encode())


def from_pyvista(mesh: Any, path: Path | None = None) -> Shape:
    """Any PyVista dataset. A volume gives its outer faces, among all of its points."""
    surface, point_ids = mesh, np.arange(mesh.n_points)
    if not hasattr(mesh, "strips"):
        surface = mesh.extract_surface(pass_pointid=True, algorithm="dataset_surface")
        point_ids = surface["vtkOriginalPointIds"]
    parts = _cells(surface.GetPolys()), _cells(surface.GetStrips()).unstripped()
    sizes, corners = (np.concatenate(column) for column in zip(*parts, strict=True))
    corners = point_ids[corners.astype(np.int64)]
    arrays = [mesh.point_data[name] for name in mesh.point_data]
    colors = [a for a in arrays if a.dtype == np.uint8 and a.shape[1:] in ((3,), (4,))]
    uvs = mesh.active_texture_coordinates
    appearance = Appearance(
        as_bytes(np.asarray(colors[0])) if colors else None,
        None if uvs is None else np.asarray(uvs, float)[corners, :2],
    )
    return Shape(mesh.points, Polygons(sizes, corners), appearance, path)


def _cells(cells: Any) -> Polygons:
    from vtkmodules.util.numpy_support import vtk_to_numpy

    offsets, corners = cells.GetOffsetsArray(), cells.GetConnectivityArray()
    return Polygons(np.diff(vtk_to_numpy(offsets)), vtk_to_numpy(corners))
