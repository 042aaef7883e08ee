"""`shapekit stats` and `shapekit interpolate`."""

from pathlib import Path
from typing import Annotated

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
    wrote,
)
from shapekit.files import check_output, output_folder

from ..options import Plot, check_outputs, pair_or_map

LISTED = 5


def stats(
    folder: Annotated[
        Path, typer.Argument(help="The output of match-all, or meshes in one vertex order.")
    ],
    output: Annotated[
        Path | None, output_option("FOLDER", "Where to write; by default OUT/stats.")
    ] = None,
    space: Annotated[
        str, option("NAME", "linear: PCA, for bones. pose: PGA, for shapes that bend.")
    ] = "linear",
    landmarks: Annotated[
        bool, flag("--landmarks", "Use only the landmarks of match-all --points.")
    ] = False,
    keep_size: Annotated[bool, flag("--keep-size", "Count size as variation too.")] = False,
    exclude: Annotated[
        list[str] | None, option("NAME", "Leave out a specimen. May be repeated.")
    ] = None,
    view: View = False,
    as_json: Json = False,
) -> None:
    """Align the specimens, and find their mean shape and its modes of variation."""
    from shapekit_correspondence.collection import load_collection
    from shapekit_correspondence.collection.jobs.work import HIDDEN

    from .model import shape_model

    matched = load_collection(folder) if (folder / HIDDEN).is_dir() else None
    if not matched and (not output or output.resolve().is_relative_to(folder.resolve())):
        raise shapekit.ShapekitError(
            f"{folder}: it is not the output of match-all; for meshes in one vertex order, give "
            "-o with a folder outside it"
        )
    check_outputs(view=view)
    with progress() as step:
        step("Building the model")
        model = shape_model(
            matched or folder,
            space,
            keep_size=keep_size,
            landmarks=landmarks,
            exclude=exclude or (),
        )
        step("Drawing")
        files = model.save(output or folder / "stats")

    specimens, measures = model.specimens, model.evaluation._asdict()
    poor = [name for name in (matched.poor if matched else ()) if name in model.names]
    lines = [
        f"{len(model.names)} specimens of {specimens.points.shape[1]:,} points, "
        f"{specimens.mirrored.sum()} of them reflected.",
        "modes  " + "  ".join(measures),
    ]
    for number, (share, error, gap) in enumerate([*zip(*measures.values(), strict=True)][:LISTED]):
        lines.append(f"{number + 1:5}  {share:11.1%}  {error:14.4g}  {gap:11.4g}")
    if specimens.missing:
        lines.append(f"{specimens.missing:.1%} of the points are left out: a specimen lacks them.")
    if poor:
        lines.append(f"These are poor matches; correct or --exclude them: {', '.join(poor)}.")
    lines.append(f"Wrote {', '.join(file.name for file in files)} in {files[0].parent}.")
    arrays = measures | {"explained": model.explained, "mirrored": specimens.mirrored}
    arrays |= {"centroid_sizes": model.alignment.centroid_sizes}
    facts = {"names": model.names, "space": space, "missing": specimens.missing, "poor": poor}
    report(as_json, facts | {k: v.tolist() for k, v in arrays.items()} | {"files": files}, lines)
    if view:
        model.show()


def interpolate(
    source: Annotated[Path, typer.Argument(help="The first pose, whose mesh every frame has.")],
    target: Annotated[Path, typer.Argument(help="The last pose.")],
    output: Annotated[
        Path | None, output_option("FOLDER", "Write frame_000.ply and so on.")
    ] = None,
    frames: Annotated[int, typer.Option(min=2, help="How many, with both ends.")] = 11,
    same_order: Annotated[
        bool, flag("--same-order", "The meshes share their vertex order.")
    ] = False,
    saved: SavedMap = None,
    plot: Plot = None,
    view: View = False,
    one_based: OneBased = False,
    as_json: Json = False,
) -> None:
    """Move SOURCE into the pose of TARGET, with limbs that keep their length."""
    from . import interpolation

    if not (output or plot or view):
        raise shapekit.ShapekitError("say what to do with the frames: -o FOLDER, --plot or --view")
    if saved and same_order:
        raise shapekit.ShapekitError("meshes in one order need no map; give --map or --same-order")
    check_outputs(plot=plot, view=view, inputs=[source, target, saved])
    files = [output_folder(output) / f"frame_{n:03}.ply" for n in range(frames)] if output else []
    for file in files:
        check_output(file, [source, target])
    with progress() as step:
        step("Finding the path")
        path = interpolation.interpolate(*pair_or_map(source, target, saved, one_based), same_order)
        for number, file in enumerate(files):
            shapekit.save(path(number / (frames - 1)), file)
        if plot:
            path.plot(plot)
    lines = [f"Wrote {frames} frames in {output}."] * bool(output) + wrote(plot)
    report(as_json, {"frames": files, "plot": plot}, lines)
    if view:
        path.show()
