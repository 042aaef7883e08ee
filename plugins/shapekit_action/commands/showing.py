"""`shapekit action view`, `track`, `shapes` and `geodesic`."""

from pathlib import Path
from typing import Annotated

import typer

import shapekit
import shapekit_action
from shapekit.cli.common import Json, flag, output_option, progress, report, wrote
from shapekit.files import check_output

from .recognizing import Fps, JointLayout

Plot = Annotated[Path, output_option("FILE.png", "The picture to write.")]


def view(
    given: Annotated[list[Path], typer.Argument(metavar="[MODEL] CLIP")],
    output: Annotated[Path | None, output_option("FILE.gif", "Write this, with no window.")] = None,
    layout: JointLayout = None,
    fps: Fps = None,
) -> None:
    """Play CLIP. With a MODEL, also its label, the joints that decided it and the nearest clip."""
    from ..explaining import explain
    from ..pictures.player import play
    from ..reader import Reader

    if len(given) > 2:
        raise shapekit.ShapekitError("give one clip, or a model and one clip")
    if output:
        check_output(output, given)
        if output.suffix.lower() != ".gif":
            raise shapekit.ShapekitError(f"{output}: name it with .gif")
    clip = shapekit_action.load_clip(given[-1], layout, fps)
    why = explain(shapekit_action.load_action_model(given[0]), clip) if given[1:] else None
    path = why.path if why else next(iter(Reader.of([clip], None).trajectories([clip])[0].values()))
    play(path, given[-1].name, len(clip) / clip.fps, why, output)
    if output:
        print(*wrote(output))


def track(
    frames: Annotated[Path, typer.Argument(help="A folder with a mesh a frame.")],
    output: Annotated[Path, output_option("FOLDER", "Where to write.")],
    fps: Fps = None,
    as_json: Json = False,
) -> None:
    """Follow the first mesh of FRAMES through the rest: its animation, flow, poses and joints."""
    from ..surfaces.saving import save_tracking

    if (sequence := shapekit_action.load_clip(frames, fps=fps).meshes) is None:
        raise shapekit.ShapekitError(f"{frames}: give a folder with a mesh a frame")
    with progress() as step:
        step(f"Tracking {len(sequence)} frames")
        files = save_tracking(sequence, output)
    lines = [f"Wrote {', '.join(files)} in {output}, for {len(sequence)} frames."]
    lines += ["It is not a person, so it has no skeleton."] * (not sequence.is_person)
    facts = {"output": output, "frames": len(sequence), "person": sequence.is_person}
    report(as_json, facts | {"files": files}, lines)


def shapes(
    model: Annotated[Path, typer.Argument(help="Of shape-dtw or shape-hmm.")], output: Plot
) -> None:
    """Draw each class's template, or its clusters of poses."""
    from shapekit.viewer.figures import check_plot

    from ..pictures.plots import plot_model

    check_plot(output, [model])
    plot_model(shapekit_action.load_action_model(model), output)
    print(*wrote(output))


def geodesic(
    start: Annotated[Path, typer.Argument(help="An image of a silhouette.")],
    end: Annotated[Path, typer.Argument(help="Another.")],
    output: Plot,
    rotation: Annotated[bool, flag("--rotation", "Let the shapes turn.")] = False,
    as_json: Json = False,
) -> None:
    """Draw the shortest path from one silhouette to another, and give its length."""
    from shapekit.viewer.figures import check_plot

    from ..pictures.plots import plot_rows
    from ..silhouettes.footage import read_outline

    check_plot(output, [start, end])
    space = shapekit_action.ClosedCurves(128, rotation, starts=None)
    ends = space.from_outlines([read_outline(start), read_outline(end)])
    distance = space.distances(ends[:1], ends[1:]).item()
    plot_rows(space, [("", space.geodesic(ends[0], ends[1], 9))], output)
    report(
        as_json,
        {"output": output, "distance": distance},
        [f"Wrote {output}. Distance: {distance:.3f}."],
    )
