"""`shapekit info`."""

from pathlib import Path
from typing import Annotated, Any

import numpy as np
import typer

import shapekit

from .. import geometry
from .common import Json, report


def info(
    mesh: Annotated[Path, typer.Argument(help="The mesh to look at.")], as_json: Json = False
) -> None:
    """Say what MESH holds, and what is repaired before computing on it."""
    shape = shapekit.load(mesh)
    look = shape.appearance
    facts: dict[str, Any] = {
        "file": mesh,
        "vertices": len(shape.vertices),
        "faces": len(shape.faces),
        "polygons": len(shape.polygons.sizes),
        "size": np.ptp(shape.vertices, axis=0).tolist(),
        "colors": look.colors is not None,
        "uvs": look.uvs is not None,
        "materials": len(look.materials),
    }
    if len(shape.faces):
        clean, repair = shape.clean, shape.repair
        facts |= {
            "area": shape.area,
            "pieces": int(geometry.pieces(clean.faces, len(clean.vertices)).max()) + 1,
            "closed": not len(geometry.boundary_vertices(clean.faces)),
            "welded_vertices": int(repair.kept.sum()) - len(clean.vertices),
            "dropped_vertices": int(np.sum(~repair.kept)),
            "dropped_faces": len(shape.faces) - len(clean.faces),
            "reversed_faces": int(repair.flipped.sum()),
        }
    report(
        as_json,
        facts,
        [f"{name.replace('_', ' '):17}{_shown(value)}" for name, value in facts.items()],
    )


def _shown(value: Any) -> str:
    if isinstance(value, list):
        return " x ".join(map(_shown, value))
    if isinstance(value, bool):
        return "yes" if value else "no"
    return format(value, {int: ",", float: ".6g"}.get(type(value), ""))
