"""`shapekit symmetry`."""

from __future__ import annotations

from collections import Counter
from pathlib import Path
from typing import Annotated, Any

import numpy as np
import typer

import shapekit
from shapekit import io, transfer
from shapekit.api.loading import is_mesh
from shapekit.cli.common import (
    Json,
    OneBased,
    Settings,
    View,
    flag,
    option,
    output_option,
    progress,
    report,
    verdict,
    wrote,
)
from shapekit.files import check_output, reading, together


def symmetry(
    mesh: Annotated[Path, typer.Argument(help="The mesh whose symmetry is found.")],
    twin: Annotated[
        Path | None, typer.Argument(help="Compare it with this one: a right bone for a left.")
    ] = None,
    output: Annotated[
        Path | None, output_option("FILE", "map.txt: each vertex's twin. Or map.npz.")
    ] = None,
    sides: Annotated[Path | None, option("FILE", "Write each vertex's side, 0 or 1.")] = None,
    midline: Annotated[Path | None, option("FILE", "Write its points: curve, x, y, z.")] = None,
    asymmetry: Annotated[
        Path | None, option("FILE", "Write how far each vertex stands out from its twin.")
    ] = None,
    rigid: Annotated[bool, flag("--rigid", "Count bends and pose as asymmetry too.")] = False,
    points: Annotated[
        tuple[Path, Path] | None, option("IN OUT", "Read landmarks, and write their twins.")
    ] = None,
    labels: Annotated[
        tuple[Path, Path] | None, option("IN OUT", "Copy one side's labels to the other.")
    ] = None,
    from_side: Annotated[
        int | None, option("0|1", "The side that has the labels; by default the more marked.")
    ] = None,
    method: Annotated[str | None, option("NAME", "The detector; with TWIN, the matcher.")] = None,
    view: View = False,
    one_based: OneBased = False,
    settings: Settings = None,
    as_json: Json = False,
) -> None:
    """Find the symmetries of MESH in any pose, and measure its asymmetry."""
    tables = [sides, midline, asymmetry, *(each[1] for each in (points, labels) if each)]
    outputs = [path for path in (output, *tables) if path]
    _check_outputs(outputs, output, [mesh, twin, *(each[0] for each in (points, labels) if each)])
    if twin and (sides or midline or labels or points):
        raise shapekit.ShapekitError(
            "two meshes have no midline or sides; `shapekit transfer` moves points and labels"
        )
    shapekit.plugins().configure(settings or [])
    shape, methods = shapekit.load(mesh), [method] if method else []
    marks = io.read_landmarks(points[0]) if points else None
    field = io.read_field(labels[0], shape, labels=True) if labels else None
    if points and marks:
        with reading(points[0]):
            transfer.locate_landmarks(marks, shape, one_based)

    with progress() as step, together():
        if twin:
            found = shapekit.match(shape, twin, *methods, progress=step)
            facts: dict[str, Any] = {"twin": twin, "mirrored": found.mirrored}
            lines = verdict(found)
        else:
            mirror = shapekit.find_symmetry(shape, *methods, progress=step)
            found = mirror.map
            facts, lines = _described(mirror)
        step("Measuring asymmetry")
        if output:
            found.save(output, one_based)
        if twin or mirror.found:
            measured = shapekit.measure_asymmetry(found, rigid)
            facts["asymmetry"], peak = measured.overall, int(np.nanargmax(measured.values))
            lines.append(
                f"Asymmetry {measured.overall:.3g} (root mean square, in the file's units). "
                f"Vertex {peak + one_based} stands out most, by {measured.values[peak]:.3g}."
            )
        elif any(tables):
            raise shapekit.ShapekitError(f"{mesh}: it has no symmetry, so nothing was written")
        if asymmetry:
            io.write_field(asymmetry, measured.values)
        if sides:
            io.write_field(sides, mirror.sides)
        if midline:
            _write_curves(midline, mirror.midline)
        if labels and field:
            io.write_field(labels[1], mirror.mirror_labels(field.values, from_side), field.header)
        if points and marks:
            twins = transfer.carry_landmarks(found, marks, io.is_slicer(points[1]), one_based)
            io.write_landmarks(points[1], twins)
    lines += wrote(*outputs)
    report(as_json, {"mesh": mesh, "output": outputs, "quality": found.quality} | facts, lines)
    if view and twin:
        shape.show(measured.values)
    elif view:
        mirror.show(rigid=rigid)


def _write_curves(path: Path, curves: list[np.ndarray]) -> None:
    rows = [[number, *point] for number, curve in enumerate(curves) for point in curve.tolist()]
    table = np.array(rows, float if path.suffix.lower() == ".npy" else object)
    io.write_field(path, table, ["curve", "x", "y", "z"])


def _check_outputs(outputs: list[Path], map_file: Path | None, inputs: list[Any]) -> None:
    for path in outputs:
        check_output(path, inputs)
        if is_mesh(path) or (path is not map_file and path.suffix.lower() == ".npz"):
            raise shapekit.ShapekitError(f"{path}: this is a table; name it .txt, .csv or .npy")
        if sum(path.resolve() == other.resolve() for other in outputs) > 1:
            raise shapekit.ShapekitError(f"{path}: two outputs have this name; rename one")


def _described(found: shapekit.Symmetry) -> tuple[dict[str, Any], list[str]]:
    def about(each: shapekit.Symmetry) -> dict[str, Any]:
        lines = {"plane": each.plane, "axis": each.axis}
        places = {
            k: v and {"point": v[0].tolist(), "direction": v[1].tolist()} for k, v in lines.items()
        }
        return {"kind": each.kind, "order": each.order} | places

    facts = about(found) | {"found": found.found, "extent": found.extent}
    facts |= {"continuous": found.continuous} | {"others": [about(each) for each in found.others]}
    name = found.shape.name
    if not found.found:
        return facts, [f"No symmetry was found in {name}."]
    lines = [f"{name} has a {_title(found)}, of quality {found.quality:.2f}."]
    if found.continuous:
        about_what = "its axis" if found.continuous == "axis" else "its centre"
        lines = [f"{name} is continuously symmetric about {about_what}."]
        lines[0] += f" The map is one {found.kind} of many."
    if found.extent < 1:
        lines.append(f"It is partial: {found.extent:.0%} of the area has a twin.")
    for line, words in ((found.plane, "plane has the normal"), (found.axis, "axis runs along")):
        if line:
            direction = _numbers(line[1], 1)
            point = _numbers(line[0], found.shape.area**0.5)
            lines.append(f"Its {words} {direction}, through {point}.")
    if counts := Counter(map(_title, found.others)):
        lines.append(f"Further: {'; '.join(f'{n} x {title}' for title, n in counts.items())}.")
    return facts, lines


def _title(found: shapekit.Symmetry) -> str:
    return found.kind if found.kind == "reflection" else f"{found.kind} of order {found.order}"


def _numbers(values: np.ndarray, size: float) -> str:
    rounded = values.round(4 - int(np.log10(size))) + 0.0
    return f"({', '.join(f'{value:.10g}' for value in rounded)})"
