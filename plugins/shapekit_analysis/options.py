"""What this plugin's commands share."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any

import shapekit
from shapekit.cli.common import option
from shapekit.files import check_output

Plot = Annotated[Path | None, option("FILE", "Draw it: .png, .pdf or .svg.", "--plot")]
GlobalDescriptor = Annotated[
    str | None, option("NAME", "A global descriptor; `shapekit plugins` lists them.")
]


def check_outputs(
    output: Path | None = None,
    plot: Path | None = None,
    view: bool = False,
    inputs: Sequence[Path | None] = (),
) -> None:
    """Fail before the work, and not after it."""
    from shapekit.viewer.figures import check_plot
    from shapekit.viewer.opengl import require_opengl

    if output:
        check_output(output, inputs)
    if plot:
        check_plot(plot, inputs)
    if output and plot and output.resolve() == plot.resolve():
        raise shapekit.ShapekitError(f"{plot}: it is given for two outputs; rename one")
    if view:
        require_opengl(on_screen=True)


def pair_or_map(source: Path, target: Path, saved: Path | None, one_based: bool) -> tuple[Any, Any]:
    """The first two arguments of a function that takes two shapes, or else the map between them."""
    if saved is None:
        return source, target
    return shapekit.load_map(saved, source, target, one_based=one_based), None
