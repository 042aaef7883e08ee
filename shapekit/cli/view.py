"""`shapekit view`."""

from pathlib import Path
from typing import Annotated, Any

import typer

import shapekit

from ..files import check_output
from .common import (
    Json,
    LandmarkPairs,
    ModelFile,
    OneBased,
    SavedMap,
    Settings,
    flag,
    option,
    output_option,
    report,
    wrote,
)


def view(
    mesh: Annotated[Path, typer.Argument(help="The mesh to show, or the source of a match.")],
    target: Annotated[Path | None, typer.Argument(help="A mesh to match it to.")] = None,
    map_file: SavedMap = None,
    symmetry: Annotated[
        bool, flag("--symmetry", "Show one mesh's symmetry and its midline.")
    ] = False,
    mode: Annotated[
        str | None,
        option("NAME", "colors, checker, lines, confidence, error, morph; sides, asymmetry."),
    ] = None,
    truth: Annotated[
        str | None, option("FILE", "The true map, or same-order, to show the error.")
    ] = None,
    morph: Annotated[float | None, option("SHARE", "Where the morph starts, from 0 to 1.")] = None,
    landmarks: LandmarkPairs = None,
    method: Annotated[str | None, option("NAME", "The matcher or detector.")] = None,
    output: Annotated[Path | None, output_option("FILE", "Where the s key saves the map.")] = None,
    descriptor: Annotated[
        str | None, option("NAME", "Colour one mesh by it; for two, compare clicked points by it.")
    ] = None,
    model: ModelFile = None,
    eigenfunctions: Annotated[
        int | None, option("COUNT", "Colour one mesh by its first eigenfunctions.")
    ] = None,
    values: Annotated[
        Path | None, option("FILE", "Colour one mesh by a row for each vertex.")
    ] = None,
    channel: Annotated[int | None, option("N", "The channel to start on, from 0.")] = None,
    screenshot: Annotated[
        Path | None, option("FILE", "Write a .png instead of opening a window.")
    ] = None,
    export: Annotated[Path | None, option("FILE", "Write .html, .glb or .gltf instead.")] = None,
    size: Annotated[
        tuple[int, int] | None, option("W H", "Pixels of the window or picture.")
    ] = None,
    up: Annotated[
        str | None, option("AXIS", "The file's axis that points up: x, y, z, -x, -y or -z.")
    ] = None,
    turn: Annotated[float, option("DEGREES", "Turn the shapes about that axis.")] = 0,
    one_based: OneBased = False,
    settings: Settings = None,
    as_json: Json = False,
) -> None:
    """Show MESH, or its match to TARGET."""
    written = [path for path in (screenshot, export) if path]
    for path in [*written, *filter(None, [output])]:
        check_output(path, [mesh, target, map_file, truth, landmarks, values, model])
    shapekit.plugins().configure(settings or [])
    options = {
        "map": map_file,
        "symmetry": symmetry or None,
        "mode": mode,
        "truth": truth,
        "morph": morph,
        "landmarks": landmarks,
        "method": method,
        "output": output,
        "one_based": one_based or None,
        "descriptor": descriptor,
        "model": model,
        "eigenfunctions": eigenfunctions,
        "values": values,
        "channel": channel,
    }
    given: dict[str, Any] = {name: value for name, value in options.items() if value is not None}
    shapekit.view(
        mesh, target, screenshot=screenshot, export=export, size=size, up=up, turn=turn, **given
    )
    if written:
        report(as_json, {"output": written}, wrote(*written))
