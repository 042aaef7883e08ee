"""Matplotlib figures that are saved whole, and meshes drawn on their panels."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from ..errors import ShapekitError
from ..files import PathLike, check_output, writing
from ..shape import Shape
from . import picture
from .palette import Legend
from .posing import posed

SUFFIXES = ".png", ".pdf", ".svg", ".jpg"
PLAIN = tuple(round(255 * share) for share in picture.PLAIN)
DPI = 200


def check_plot(path: PathLike, inputs: Iterable[PathLike | None] = ()) -> None:
    check_output(path, inputs)
    if Path(path).suffix.lower() not in SUFFIXES:
        raise ShapekitError(f"{path}: name a plot with one of {', '.join(SUFFIXES)}")


@contextmanager
def panels(
    path: PathLike, rows: int, columns: int, each: tuple[float, float] = (3.6, 3.2)
) -> Iterator[np.ndarray]:
    """A (rows, columns) array of axes, `each` inches large, that is saved when the block ends."""
    import matplotlib
    from matplotlib.figure import Figure

    check_plot(path)
    with matplotlib.rc_context({"text.parse_math": False, "font.size": 9}):  # $ stays a dollar
        figure = Figure((each[0] * columns, each[1] * rows), dpi=DPI, layout="constrained")
        yield figure.subplots(rows, columns, squeeze=False)
        with writing(path) as file:
            figure.savefig(file, format=Path(path).suffix[1:].lower())


@contextmanager
def plot(path: PathLike, width: float, height: float) -> Iterator[Any]:
    """As `panels`, for a figure with only one."""
    with panels(path, 1, 1, (width, height)) as grid:
        yield grid.item()


def draw_mesh(
    axes: Any, points: np.ndarray, faces: np.ndarray, colors: Any = PLAIN, title: str = ""
) -> None:
    """Points that are about 1 across, seen from +z. The axes take their coordinates.

    With no faces, they are drawn as dots.
    """
    from .sketch import sketch

    dots = points[: 0 if len(faces) else None]
    image = sketch(points / 1.04, faces, colors, dots / 1.04, pixels=int(min(axes.bbox.size)))
    axes.imshow(image, extent=(-0.52, 0.52, -0.52, 0.52))
    axes.set(title=title, xticks=[], yticks=[], frame_on=False)


def draw_shape(axes: Any, shape: Shape, values: np.ndarray | None = None, title: str = "") -> None:
    """Upright, and coloured by a value for each vertex if there are any."""
    kept, colors = shape.repair.original_vertex, np.array(PLAIN)
    if values is not None:
        legend = Legend.fitting(title, values[kept])
        colors = legend.colors(values[kept])
        draw_legend(axes, legend)
    draw_mesh(axes, posed(shape)[kept], shape.clean.faces, colors, title)


def draw_legend(axes: Any, legend: Legend) -> Any:
    """A colour bar beside one panel, or an array of them."""
    from matplotlib.cm import ScalarMappable
    from matplotlib.colors import Normalize

    scale = ScalarMappable(Normalize(legend.low, legend.high), legend.colormap)
    return np.ravel(axes)[0].figure.colorbar(scale, ax=axes, shrink=0.6)
