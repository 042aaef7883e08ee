"""`shapekit differences`."""

from pathlib import Path
from typing import Annotated

import numpy as np
import typer

import shapekit
from shapekit.cli.common import (
    Json,
    OneBased,
    SavedMap,
    View,
    flag,
    option,
    output_option,
    progress,
    report,
    verdict,
    wrote,
)

from ..options import Plot, check_outputs, pair_or_map


def differences(
    source: Annotated[Path, typer.Argument(help="The mesh that the differences are shown on.")],
    target: Annotated[Path, typer.Argument(help="The mesh that it is compared with.")],
    output: Annotated[
        Path | None, output_option("FILE", "Write each vertex's two changes.")
    ] = None,
    eigenfunctions: Annotated[int, option("N", "More of them show finer detail.")] = 60,
    keep_size: Annotated[
        bool, flag("--keep-size", "Count a difference in total area too.")
    ] = False,
    saved: SavedMap = None,
    plot: Plot = None,
    view: View = False,
    one_based: OneBased = False,
    as_json: Json = False,
) -> None:
    """Show where TARGET differs from SOURCE in area and in angles, whatever their poses."""
    from .operators import shape_differences

    check_outputs(output, plot, view, [source, target, saved])
    with progress() as step:
        found = pair_or_map(source, target, saved, one_based)[0] if saved else None
        found = found or shapekit.match(source, target, progress=step)
        step("Comparing the shapes")
        result = shape_differences(found, None, eigenfunctions, keep_size)
    changes = {"area": result.area_change, "conformal": result.conformal_change}
    table = np.column_stack([*changes.values()])
    if output:
        shapekit.io.write_field(output, table, [*changes])
    if plot:
        result.plot(plot)
    facts, lines = {}, verdict(found)
    for name, values in changes.items():
        typical = np.average(np.abs(values), weights=result.source.vertex_areas)
        vertex = int(np.abs(values).argmax())
        facts[name] = {"mean": typical, "largest": values[vertex], "vertex": vertex}
        lines.append(
            f"The {name} difference is a factor of {2**typical:.2f} on average, and "
            f"{2 ** abs(values[vertex]):.2f} at its most, around vertex {vertex}."
        )
    report(as_json, facts | {"quality": found.quality}, lines + wrote(output, plot))
    if view:
        result.source.show(table)
