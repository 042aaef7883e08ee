"""`shapekit transfer`."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

import numpy as np
import typer

import shapekit

from .. import io
from .. import transfer as carrying
from ..api.loading import is_mesh, writer
from ..errors import ShapekitError, naming
from ..files import check_output
from .common import (
    Json,
    LandmarkPairs,
    Method,
    OneBased,
    SavedMap,
    Settings,
    flag,
    option,
    output_option,
    progress,
    report,
    verdict,
)

# Checks its inputs at once, and returns the work to do with the map, which says what it wrote.
Job = Callable[["shapekit.Correspondence"], str]


def transfer(
    source: Annotated[Path, typer.Argument(metavar="FROM", help="The mesh that has the data.")],
    target: Annotated[Path, typer.Argument(metavar="TO", help="The mesh that gets it.")],
    output: Annotated[Path, output_option("FILE", "What to write.")],
    points: Annotated[
        Path | None, option("FILE", "Points or vertex numbers: text, CSV, .fcsv, .mrk.json.")
    ] = None,
    labels: Annotated[
        Path | None, option("FILE", "A label for each vertex; never blended.")
    ] = None,
    values: Annotated[Path | None, option("FILE", "A row of numbers for each vertex.")] = None,
    colors: Annotated[bool, flag("--colors", "Write TO with FROM's colours.")] = False,
    texture: Annotated[
        bool, flag("--texture", "Write TO with FROM's texture, and UVs for it.")
    ] = False,
    wrap: Annotated[bool, flag("--wrap", "Write FROM's own mesh, laid on TO's surface.")] = False,
    map_file: SavedMap = None,
    method: Method = "auto",
    landmarks: LandmarkPairs = None,
    one_based: OneBased = False,
    settings: Settings = None,
    as_json: Json = False,
) -> None:
    """Move points, labels, values, colours, a texture or the mesh itself from FROM to TO."""
    from ..api.matching import checked_landmarks

    if sum(map(bool, (points, labels, values, colors, texture, wrap))) != 1:
        raise ShapekitError(
            "choose one of --points, --labels, --values, --colors, --texture and --wrap"
        )
    if map_file and landmarks:
        raise ShapekitError("--landmarks guide a new match; leave out either them or --map")
    check_output(output, [source, target, points, labels, values, map_file, landmarks])
    if not (colors or texture or wrap) and (is_mesh(output) or output.suffix.lower() == ".npz"):
        raise ShapekitError(f"{output}: this is not written as a mesh; use .txt, .csv or .npy")
    shapekit.plugins().configure(settings or [])
    shapes = shapekit.load(source), shapekit.load(target)
    pins = checked_landmarks(landmarks, *shapes, first=one_based)

    with progress() as step:
        if points:
            job = _points(points, shapes[0], output, one_based)
        elif field := labels or values:
            job = _field(field, shapes[0], output, bool(labels))
        else:
            job = _mesh("wrap" if wrap else "texture" if texture else "colors", *shapes, output)
        if map_file:
            found = shapekit.load_map(map_file, *shapes, one_based=one_based)
        else:
            found = shapekit.match(*shapes, method, landmarks=pins, progress=step)
        step("Transferring")
        what = job(found)
    facts = {
        "from": source,
        "to": target,
        "output": output,
        "quality": found.quality,
        "mirrored": found.mirrored,
    }
    report(as_json, facts, [f"Wrote {output}: {what} of {source}, on {target}.", *verdict(found)])


def _points(path: Path, source: shapekit.Shape, output: Path, first: int) -> Job:
    landmarks = io.read_landmarks(path)
    with naming(path):
        carrying.locate_landmarks(landmarks, source, first)

    def job(found: Any) -> str:
        carried = carrying.carry_landmarks(found, landmarks, io.is_slicer(output), first)
        io.write_landmarks(output, carried)
        placed = np.isfinite(carried.values).all(axis=1)
        return f"{placed.sum()} of the {len(placed)} points"

    return job


def _field(path: Path, source: shapekit.Shape, output: Path, labels: bool) -> Job:
    field = io.read_field(path, source, labels)

    def job(found: Any) -> str:
        io.write_field(output, carrying.carry_values(found, field.values, labels), field.header)
        return "the labels" if labels else "the values"

    return job


def _mesh(kind: str, source: shapekit.Shape, target: shapekit.Shape, output: Path) -> Job:
    check, make, what = {
        "colors": (carrying.check_has_colors, carrying.carry_colors, "the colours"),
        "texture": (carrying.check_has_texture, carrying.carry_texture, "the texture"),
        "wrap": (id, carrying.wrap, "the mesh"),
    }[kind]
    writer(output, holding=None if kind == "wrap" else kind)
    check(source)
    if kind == "texture":
        carrying.check_takes_texture(target)

    def job(found: Any) -> str:
        shapekit.save(make(found), output)
        return what

    return job
