"""`shapekit benchmark`."""

from pathlib import Path
from typing import Annotated, Any

import typer

import shapekit
from shapekit.cli.common import (
    Json,
    OneBased,
    Settings,
    flag,
    option,
    output_option,
    progress,
    report,
)
from shapekit.files import output_folder


def benchmark(
    dataset: Annotated[
        str, typer.Argument(help="faust, tosca, kids, topkids, shrec16, smal, or folder.")
    ],
    folder: Annotated[Path, typer.Argument(help="Where its files are.")],
    method: Annotated[list[str] | None, option("NAME", "A matcher to score.")] = None,
    descriptor: Annotated[
        list[str] | None, option("NAME", "A descriptor: for a method that takes one, or bare.")
    ] = None,
    model: Annotated[list[Path] | None, option("FILE", "A trained model, likewise.")] = None,
    maps: Annotated[
        list[Path] | None, option("FOLDER", "Another tool's maps, named SOURCE_TARGET.txt.")
    ] = None,
    detector: Annotated[
        list[str] | None, option("NAME", "A symmetry detector, such as self-match.")
    ] = None,
    output: Annotated[
        Path | None, output_option("FOLDER", "Where to write plots and tables.")
    ] = None,
    pairs: Annotated[
        str | None, option("N|FILE", "Score a random N of the pairs, or those that FILE lists.")
    ] = None,
    points: Annotated[int | None, option("N", "Score this many points of each pair.")] = None,
    seed: Annotated[int, option("N", "Another choice of pairs, rotations and orders.")] = 0,
    as_is: Annotated[bool, flag("--as-is", "Do not rotate, scale and shuffle the meshes.")] = False,
    forgive_flips: Annotated[
        bool, flag("--forgive-flips", "Count a point's mirror twin as right too.")
    ] = False,
    one_based: OneBased = False,
    settings: Settings = None,
    as_json: Json = False,
) -> None:
    """Score methods against the ground truth of a dataset. Each kind of entrant may repeat."""
    from .benchmarking import reporting, running
    from .dataset import load_dataset

    shapekit.plugins().configure(settings or [])
    found = load_dataset(dataset, folder)
    entrants = {"methods": method, "descriptors": descriptor, "models": model, "maps": maps}
    entrants["detectors"] = detector
    options: dict[str, Any] = {name: given or () for name, given in entrants.items()}
    options["pairs"] = int(pairs) if pairs and pairs.removeprefix("-").isdecimal() else pairs
    options |= {"points": points, "seed": seed, "disguise": not as_is}
    options |= {"forgive_flips": forgive_flips, "one_based": one_based}
    if output:
        output_folder(output)
    with progress() as step:
        results = running.benchmark(found, folder, progress=step, **options)
    written = reporting.write_report(results, folder.resolve().name, output) if output else []

    scored = f"Pairs scored: {len(results[0].pairs)} of {found.name}'s {len(found.pairs)}"
    if detector:
        scored = f"Shapes scored: {len(results[0].pairs)}"
    lines = [
        *reporting.as_lines(results),
        f"{scored}. One fails above an error of {found.failure:g}.",
    ]
    lines += [f"Wrote {', '.join(path.name for path in written)} in {output}."] * bool(written)
    facts = {"dataset": found.name, "folder": folder, "output": written}
    report(as_json, facts | {"results": [result.summary for result in results]}, lines)
