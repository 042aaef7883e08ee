"""`shapekit match`."""

from pathlib import Path
from typing import Annotated, Any

import typer

import shapekit

from ..api.loading import is_mesh
from ..appearance import Appearance
from ..errors import ShapekitError
from ..files import check_output, together
from .common import (
    Json,
    LandmarkPairs,
    MatcherDescriptor,
    Method,
    ModelFile,
    OneBased,
    Settings,
    View,
    output_option,
    progress,
    report,
    verdict,
    wrote,
)


def match(
    source: Annotated[Path, typer.Argument(help="The mesh whose vertices are matched.")],
    target: Annotated[Path, typer.Argument(help="The mesh that they are matched to.")],
    output: Annotated[
        list[Path] | None,
        output_option(
            "FILE",
            "map.txt: a target vertex a line. map.npz: everything, both ways. "
            "pair.ply: both meshes in matching colours. May be repeated.",
        ),
    ] = None,
    method: Method = "auto",
    descriptor: MatcherDescriptor = None,
    model: ModelFile = None,
    landmarks: LandmarkPairs = None,
    view: View = False,
    one_based: OneBased = False,
    settings: Settings = None,
    as_json: Json = False,
) -> None:
    """Find where each vertex of SOURCE lies on TARGET."""
    from ..api.matching import checked_landmarks
    from ..viewer.opengl import require_opengl

    outputs = output or []
    if not (outputs or view or as_json):
        raise ShapekitError("say what to do with the map: -o map.txt, or --view")
    written = [file for path in outputs for file in _files_of(path)]
    for path in written:
        check_output(path, [source, target, landmarks, model])
    shapekit.plugins().configure(settings or [])
    options = {k: v for k, v in (("descriptor", descriptor), ("model", model)) if v}
    matcher = shapekit.plugins().create("matcher", method, **options)
    shapes = shapekit.load(source), shapekit.load(target)
    pins = checked_landmarks(landmarks, *shapes, first=one_based)
    if view:
        require_opengl(on_screen=True)

    with progress() as step:
        found = shapekit.match(*shapes, matcher, landmarks=pins, progress=step)
    with together():
        for path in outputs:
            _write(found, path, one_based)

    count, matched = len(found.indices), int(found.matched.sum())
    lines = wrote(*written)
    lines.append(f"The map takes {matched:,} of the {count:,} vertices of {source} to {target}.")
    if any(path.suffix.lower() not in (".npz", ".ply") for path in outputs):
        lines[-1] += f" Row i is source vertex i's target vertex, counting from {int(one_based)}"
        lines[-1] += f", or {one_based - 1} for none." if matched < count else "."
    facts = {"source": source, "target": target, "output": written, "method": method}
    counts = {
        "vertices": count,
        "matched": matched,
        "quality": found.quality,
        "mirrored": found.mirrored,
    }
    report(as_json, facts | counts, lines + verdict(found))
    if view:
        found.show(landmarks=pins, method=matcher, descriptor=descriptor, model=model)


def _files_of(output: Path) -> list[Path]:
    if output.suffix.lower() == ".ply":
        return [output, output.with_suffix(f".target{output.suffix}")]
    if is_mesh(output):
        raise ShapekitError(
            f"{output}: a map is not written in this format; use .txt, .npz or .ply"
        )
    return [output]


def _write(found: Any, output: Path, one_based: bool) -> None:
    if output.suffix.lower() != ".ply":
        return found.save(output, one_based)
    from ..viewer import map_colors

    for shape, colors, path in zip(found.shapes, map_colors(found), _files_of(output), strict=True):
        shapekit.save(shapekit.Shape(shape.vertices, shape.polygons, Appearance(colors)), path)
    return None
